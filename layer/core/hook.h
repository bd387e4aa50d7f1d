#pragma once

#include <stdexcept>

#include "layer/core/command_buffer_lookup.h"
#include "layer/core/device.h"
#include "layer/core/dispatch_map.h"
#include "layer/core/implementation.h"

namespace underpass::layer {

// No exception may reach the application. This turns the one that is being handled into a result.
VkResult resultOfException() noexcept;
// For hooks of commands, which return nothing: see CommandBuffer.
void failRecording(CommandBuffer& buffer) noexcept;

template <class Work>
auto shielded(Work work) noexcept -> decltype(work()) {
  try {
    return work();
  } catch (...) {
    [[maybe_unused]] const VkResult result = resultOfException();
    if constexpr (std::is_same_v<decltype(work()), VkResult>) return result;
  }
  return decltype(work())();
}

// Turns a hook into the command whose PFN type is `Command`. In place of the command's first
// parameter, the hook takes a CommandBuffer&, a Device& or an Instance&. After the last two it also
// gets a queue or a physical device.
template <auto Function, class Command>
struct Thunk;

template <auto Function, class Result, class Handle, class... Parameters>
struct Thunk<Function, Result(VKAPI_PTR*)(Handle, Parameters...)> {
  static VKAPI_ATTR Result VKAPI_CALL call(Handle handle, Parameters... parameters) {
    constexpr bool kHasInstance =
        std::is_same_v<Handle, VkInstance> || std::is_same_v<Handle, VkPhysicalDevice>;
    if constexpr (std::is_same_v<Handle, VkCommandBuffer> && std::is_void_v<Result>) {
      CommandBuffer& buffer = commandBufferOf(handle);
      try {
        Function(buffer, parameters...);
      } catch (...) {
        failRecording(buffer);
      }
    } else if constexpr (std::is_same_v<Handle, VkCommandBuffer>) {
      return shielded([&] { return Function(commandBufferOf(handle), parameters...); });
    } else {
      using Owner = std::conditional_t<kHasInstance, Instance, Device>;
      Owner* owner = DispatchMap<Owner>::global().find(handle);
      // Destroying a null instance or device is legal, and does nothing.
      if (!owner) return Result();
      if constexpr (std::is_same_v<Handle, VkInstance> || std::is_same_v<Handle, VkDevice>) {
        return shielded([&] { return Function(*owner, parameters...); });
      } else {
        return shielded([&] { return Function(*owner, handle, parameters...); });
      }
    }
  }
};

template <class Function>
PFN_vkVoidFunction erased(Function function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

// Intercepts a command, under all its names. A command has at most one hook.
template <auto Entry, auto Function>
void hook(Device& device) {
  auto& entry = device.hooks.entries.*Entry;
  const auto thunk = Thunk<Function, std::remove_reference_t<decltype(entry)>>::call;
  if (!device.hooks.claimed.insert(&entry).second && entry != thunk) {
    throw std::logic_error("a command has two hooks");
  }
  entry = thunk;
}

// An Implementation::findCommand for intercepted commands of an emulated extension.
template <auto... Entries>
PFN_vkVoidFunction findAmong(const DeviceDispatch& hooks, std::string_view name) {
  DeviceDispatch some{};
  ((some.*Entries = hooks.*Entries), ...);
  return findEntry(some, name);
}

template <auto Destroy, class Record>
struct Destruction {
  template <class Handle>
  void operator()(Device& device, Handle object, const VkAllocationCallbacks* allocator) const {
    device.objects.release<Record>(object);
    (device.driver.*Destroy)(device.handle, object, allocator);
  }
};

// Has this command drop the object's record.
template <auto Destroy, class Record>
void hookDestruction(Device& device) {
  hook<Destroy, Destruction<Destroy, Record>{}>(device);
}

}  // namespace underpass::layer
