#pragma once

#include "layer/core/hook.h"

namespace underpass::layer {

// A command of an instance or a physical device that the layer intercepts.
struct InstanceHook {
  std::string_view name;
  PFN_vkVoidFunction function;
};

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define UNDERPASS_HOOK(command, ...) \
  { #command, erased(Thunk <__VA_ARGS__, PFN_##command>::call) }

std::span<const InstanceHook> messengerHooks();
std::span<const InstanceHook> physicalDeviceHooks();
std::span<const InstanceHook> formatHooks();

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL getInstanceProcAddr(VkInstance handle, const char* name);
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL getPhysicalDeviceProcAddr(VkInstance handle,
                                                                   const char* name);
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL getDeviceProcAddr(VkDevice handle, const char* name);
// Android's loader does not, and its links end before pfnNextGetPhysicalDeviceProcAddr.
inline std::atomic<bool> hasLoaderNegotiated = false;

VKAPI_ATTR VkResult VKAPI_CALL createInstance(const VkInstanceCreateInfo* info,
                                              const VkAllocationCallbacks* allocator,
                                              VkInstance* handle);
void destroyInstance(Instance& instance, const VkAllocationCallbacks* allocator);
VkResult createDevice(Instance& instance, VkPhysicalDevice physicalDevice,
                      const VkDeviceCreateInfo* info, const VkAllocationCallbacks* allocator,
                      VkDevice* handle);

const Implementation& implementationOf(const Description& description);
// Turns the driver's answer to a query into the application's.
void advertise(const Offer& offer, void* answer);

}  // namespace underpass::layer
