// VK_LAYER_UNDERPASS_test_driver sits just above a real driver and plays a poorer one: it hides
// what that one lacks, and reports any call that uses it. This file talks to the loader.

#include <dlfcn.h>
#include <execinfo.h>
#include <vulkan/vk_layer.h>

#include <array>

#include "tests/support/test_driver/divisors.h"
#include "tests/support/test_driver/lax_access.h"
#include "tests/support/test_driver/state.h"

namespace underpass::test::driver {
namespace {

template <typename T>
class Registry {
 public:
  T& operator[](const void* dispatchable) {
    const std::lock_guard lock(mutex_);
    return entries_[key(dispatchable)];
  }
  void erase(const void* dispatchable) {
    const std::lock_guard lock(mutex_);
    entries_.erase(key(dispatchable));
  }

 private:
  static void* key(const void* dispatchable) { return *static_cast<void* const*>(dispatchable); }

  std::mutex mutex_;
  std::map<void*, T> entries_;
};

// Never destroyed: applications also close their devices from exit handlers.
Registry<Instance>& instances = *new Registry<Instance>;
Registry<Device>& devices = *new Registry<Device>;

// The stack shows the order in which the loader really chained the layers.
std::vector<std::string> callers() {
  std::array<void*, 128> frames{};
  std::vector<std::string> binaries;
  for (int i = backtrace(frames.data(), frames.size()); i-- > 0;) {
    Dl_info info{};
    if (dladdr(frames[i], &info)) binaries.emplace_back(info.dli_fname);
  }
  return binaries;
}

// Returns this layer's link, and leaves the next layer's in its place.
template <typename LayerInfo>
auto* takeLink(const void* chain, VkStructureType type) {
  auto* info = findInChain<LayerInfo>(chain, type);
  while (info->function != VK_LAYER_LINK_INFO) info = findInChain<LayerInfo>(info->pNext, type);
  auto* link = info->u.pLayerInfo;
  info->u.pLayerInfo = link->pNext;
  return link;
}

PFN_vkVoidFunction findHook(std::span<const Hook> hooks, std::string_view name) {
  for (const Hook& hook : hooks) {
    if (name == hook.name) return hook.function;
  }
  return nullptr;
}

PFN_vkVoidFunction nextCommand(VkDevice handle, const char* name) {
  const Device& device = devices[handle];
  // As a real driver does, so that a caller falls back on another name, or crashes.
  if (device.played.lacks(name)) return nullptr;
  const PFN_vkVoidFunction next = device.nextProcAddr(handle, name);
  const PFN_vkVoidFunction hook = findHook(failureHooks(), name);
  return next && hook ? hook : next;
}

const std::vector<Hook>& instanceHooks();
const std::vector<Hook>& deviceHooks();

VKAPI_ATTR VkResult VKAPI_CALL createInstance(const VkInstanceCreateInfo* info,
                                              const VkAllocationCallbacks* allocator,
                                              VkInstance* handle) {
  const std::optional<Played> played = Played::fromEnvironment();
  if (!played) return VK_ERROR_INITIALIZATION_FAILED;
  if (failsNow("vkCreateInstance")) return kInjectedError;
  const auto* link = takeLink<VkLayerInstanceCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  record([&](Journal& to) { to.instances.push_back({callers(), link->pNext == nullptr}); });

  const PFN_vkGetInstanceProcAddr next = link->pfnNextGetInstanceProcAddr;
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(next(nullptr, "vkCreateInstance"));
  if (const VkResult result = create(info, allocator, handle)) return result;

  countLive("Instance", 1);
  Instance& instance = instances[*handle];
  instance = {.handle = *handle, .nextProcAddr = next, .played = *played};
  if (info->pApplicationInfo) instance.apiVersion = info->pApplicationInfo->apiVersion;
  for (const Hook& hook : instanceHooks()) instance.next[hook.name] = next(*handle, hook.name);
  return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL destroyInstance(VkInstance handle,
                                           const VkAllocationCallbacks* allocator) {
  const auto destroy = UNDERPASS_NEXT(instances[handle], vkDestroyInstance);
  countLive("Instance", -1);
  instances.erase(handle);
  destroy(handle, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL createDevice(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info,
                                            const VkAllocationCallbacks* allocator,
                                            VkDevice* handle) {
  const Instance& instance = instances[gpu];
  if (!acceptDevice(instance.played, *info)) return VK_ERROR_FEATURE_NOT_PRESENT;
  if (failsNow("vkCreateDevice")) return kInjectedError;
  const auto* link =
      takeLink<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      link->pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));
  const PFN_vkGetDeviceProcAddr next = link->pfnNextGetDeviceProcAddr;
  std::vector extensions(info->ppEnabledExtensionNames,
                         info->ppEnabledExtensionNames + info->enabledExtensionCount);
  std::erase(extensions, kFutureExtensionName);
  restoreDivisorExtension(instance.played, extensions);
  if (instance.played.plays(kEmptyDispatches)) {
    extensions.push_back(VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME);
  }
  VkDeviceCreateInfo real = *info;
  VkDeviceQueueCreateInfo oneQueue = info->pQueueCreateInfos[0];
  oneQueue.queueCount = 1;
  if (instance.played.plays(kTwoQueues)) real.pQueueCreateInfos = &oneQueue;
  real.enabledExtensionCount = extensions.size();
  real.ppEnabledExtensionNames = extensions.data();
  if (const VkResult result = create(gpu, &real, allocator, handle)) return result;

  countLive("Device", 1);
  Device& device = devices[*handle];
  device.nextProcAddr = next;
  device.played = instance.played;
  device.beginPredicate = reinterpret_cast<PFN_vkCmdBeginConditionalRenderingEXT>(
      next(*handle, "vkCmdBeginConditionalRenderingEXT"));
  device.endPredicate = reinterpret_cast<PFN_vkCmdEndConditionalRenderingEXT>(
      next(*handle, "vkCmdEndConditionalRenderingEXT"));
  device.lax = laxnessOf(device.played, *info);
  device.limits = limitsOf(gpu, *info);
  for (const Hook& hook : deviceHooks()) {
    PFN_vkVoidFunction& command = device.next[hook.name] = nextCommand(*handle, hook.name);
    for (const char* alias : aliasesOf(hook.name)) {
      if (!command) command = nextCommand(*handle, alias);
    }
  }
  for (const Hook& hook : failureHooks())
    device.belowFailures[hook.name] = next(*handle, hook.name);
  return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL destroyDevice(VkDevice handle, const VkAllocationCallbacks* allocator) {
  const auto destroy = UNDERPASS_NEXT(devices[handle], vkDestroyDevice);
  countLive("Device", -1);
  devices.erase(handle);
  destroy(handle, allocator);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL getDeviceProcAddr(VkDevice handle, const char* name) {
  const PFN_vkVoidFunction next = nextCommand(handle, name);
  const PFN_vkVoidFunction hook = findHook(deviceHooks(), name);
  return next && hook ? hook : next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL getInstanceProcAddr(VkInstance handle, const char* name) {
  if (const PFN_vkVoidFunction hook = findHook(instanceHooks(), name)) return hook;
  if (const PFN_vkVoidFunction hook = findHook(deviceHooks(), name)) return hook;
  return handle ? instances[handle].nextProcAddr(handle, name) : nullptr;
}

std::vector<Hook>& joined(std::initializer_list<Hook> own,
                          std::initializer_list<std::span<const Hook>> others) {
  auto& hooks = *new std::vector<Hook>(own);
  for (const std::span<const Hook> more : others)
    hooks.insert(hooks.end(), more.begin(), more.end());
  return hooks;
}

// A hook serves every name of its command, and calls whichever the next link has.
std::vector<Hook>& withAliases(std::vector<Hook>& hooks) {
  for (const Hook& hook : std::vector(hooks)) {
    for (const char* alias : aliasesOf(hook.name)) hooks.push_back({alias, hook.function});
  }
  return hooks;
}

const std::vector<Hook>& instanceHooks() {
  static const auto& hooks = joined({UNDERPASS_HOOK(vkGetInstanceProcAddr, getInstanceProcAddr),
                                     UNDERPASS_HOOK(vkCreateInstance, createInstance),
                                     UNDERPASS_HOOK(vkDestroyInstance, destroyInstance),
                                     UNDERPASS_HOOK(vkCreateDevice, createDevice)},
                                    {queryHooks(), formatHooks(), familyHooks()});
  return hooks;
}

const std::vector<Hook>& deviceHooks() {
  static const auto& hooks =
      withAliases(joined({UNDERPASS_HOOK(vkGetDeviceProcAddr, getDeviceProcAddr),
                          UNDERPASS_HOOK(vkDestroyDevice, destroyDevice)},
                         {shaderHooks(), commandHooks(), resourceHooks(), layoutHooks(),
                          descriptorHooks(), memoryHooks(), queueHooks()}));
  return hooks;
}

}  // namespace

Instance& instanceOf(const void* dispatchable) { return instances[dispatchable]; }
Device& deviceOf(const void* dispatchable) { return devices[dispatchable]; }

}  // namespace underpass::test::driver

extern "C" [[gnu::visibility("default")]] VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* interface) {
  interface->loaderLayerInterfaceVersion = 2;
  interface->pfnGetInstanceProcAddr = underpass::test::driver::getInstanceProcAddr;
  interface->pfnGetDeviceProcAddr = underpass::test::driver::getDeviceProcAddr;
  interface->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
