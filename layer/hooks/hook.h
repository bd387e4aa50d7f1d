#pragma once

#include <new>
#include <span>
#include <type_traits>

#include "layer/state/device.h"
#include "layer/state/dispatch_map.h"
#include "layer/state/instance.h"
#include "layer/vulkan/driver_failure.h"

namespace underpass::layer {

// A command that the layer intercepts.
struct Hook {
  const char* name;
  PFN_vkVoidFunction function;
  // Device commands only. While it is false the application gets the next layer's own pointer.
  bool (Device::*isActive)() const = nullptr;
  bool isOurOwn = false;  // So the next layer does not have it.
};

// Each is defined by the file of that area.
std::span<const Hook> instanceHooks();
std::span<const Hook> messengerHooks();
std::span<const Hook> physicalDeviceHooks();
std::span<const Hook> deviceHooks();
std::span<const Hook> shaderHooks();
std::span<const Hook> pipelineHooks();
std::span<const Hook> commandBufferHooks();
std::span<const Hook> drawHooks();
std::span<const Hook> indirectReadHooks();
std::span<const Hook> recipeHooks();
std::span<const Hook> shaderObjectHooks();
std::span<const Hook> generatedCommandHooks();

VKAPI_ATTR VkResult VKAPI_CALL createInstance(const VkInstanceCreateInfo* info,
                                              const VkAllocationCallbacks* allocator,
                                              VkInstance* handle);
VkResult createDevice(Instance& instance, VkPhysicalDevice physicalDevice,
                      const VkDeviceCreateInfo* info, const VkAllocationCallbacks* allocator,
                      VkDevice* handle);

// No exception may reach the application.
template <class Work>
auto shielded(Work work) noexcept -> decltype(work()) {
  constexpr bool kHasResult = std::is_same_v<decltype(work()), VkResult>;
  try {
    return work();
  } catch (const DriverFailure& failure) {
    if constexpr (kHasResult) return failure.result;
  } catch (const std::bad_alloc&) {
    if constexpr (kHasResult) return VK_ERROR_OUT_OF_HOST_MEMORY;
  } catch (...) {
    std::fputs("underpass: error: internal error: an unexpected exception\n", stderr);
    if constexpr (kHasResult) return VK_ERROR_UNKNOWN;
  }
  if constexpr (!kHasResult) return decltype(work())();
}

// Turns `f(Instance& or Device&, the command's parameters...)` into the command.
template <auto Function>
struct Adapter;

template <class Result, class State, class Handle, class... Parameters,
          Result (*Function)(State&, Handle, Parameters...)>
struct Adapter<Function> {
  static VKAPI_ATTR Result VKAPI_CALL call(Handle handle, Parameters... parameters) {
    return shielded([&] {
      State* state = DispatchMap<State>::global().find(handle);
      // Destroying a null instance or device is legal, and does nothing.
      if constexpr (std::is_void_v<Result>) {
        if (!state) return;
      }
      return Function(*state, handle, parameters...);
    });
  }
};

// `Command` is the PFN type, so that a hook with the wrong parameters does not compile.
template <class Command, auto Function>
PFN_vkVoidFunction adapt() {
  const Command command = Adapter<Function>::call;
  return reinterpret_cast<PFN_vkVoidFunction>(command);
}

#define UNDERPASS_HOOK(command, function) #command, (adapt <PFN_##command, function>())
// For a device command with aliases: `function` is a template over the next layer's entry.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define UNDERPASS_FORWARDING_HOOK(command, function) \
  UNDERPASS_HOOK(vk##command, function<&DeviceDispatch::command>)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace underpass::layer
