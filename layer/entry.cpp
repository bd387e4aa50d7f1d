// The loader's way in: the one exported function, and the lookups that it hands out.

#include <vulkan/vk_layer.h>

#include <string_view>

#include "layer/hooks/hook.h"
#include "layer/vulkan/registry.h"

namespace underpass::layer {
namespace {

const Hook* findHook(std::string_view name, std::initializer_list<std::span<const Hook>> areas) {
  for (const std::span<const Hook> area : areas) {
    for (const Hook& hook : area) {
      if (hook.name == name) return &hook;
    }
  }
  return nullptr;
}

const Hook* findDeviceHook(std::string_view name) {
  return findHook(
      name, {deviceHooks(), shaderHooks(), pipelineHooks(), commandBufferHooks(), drawHooks(),
             indirectReadHooks(), recipeHooks(), shaderObjectHooks(), generatedCommandHooks()});
}

// A command that the next layer lacks is not enabled, and stays null.
PFN_vkVoidFunction choose(const Hook* hook, PFN_vkVoidFunction next) {
  return hook && (next || hook->isOurOwn) ? hook->function : next;
}

template <class Function>
PFN_vkVoidFunction erased(Function function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL getDeviceProcAddr(VkDevice handle, const char* name) {
  if (name == std::string_view("vkGetDeviceProcAddr")) return erased(getDeviceProcAddr);
  const Device* device = DispatchMap<Device>::global().find(handle);
  if (!device) return nullptr;
  const Hook* hook = findDeviceHook(name);
  const bool isActive = hook && (!hook->isActive || (device->*hook->isActive)());
  const PFN_vkVoidFunction ours = device->stages ? findEntry(device->next, name) : nullptr;
  return choose(isActive ? hook : nullptr, ours ? ours : device->nextProcAddr(handle, name));
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL getPhysicalDeviceProcAddr(VkInstance handle,
                                                                   const char* name) {
  const Instance* instance = DispatchMap<Instance>::global().find(handle);
  if (!instance || !instance->nextPhysicalDeviceProcAddr) return nullptr;
  return choose(findHook(name, {physicalDeviceHooks()}),
                instance->nextPhysicalDeviceProcAddr(handle, name));
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL getInstanceProcAddr(VkInstance handle, const char* name) {
  const std::string_view wanted = name;
  if (wanted == "vkGetInstanceProcAddr") return erased(getInstanceProcAddr);
  if (wanted == "vkGetDeviceProcAddr") return erased(getDeviceProcAddr);
  if (wanted == "vk_layerGetPhysicalDeviceProcAddr") return erased(getPhysicalDeviceProcAddr);
  if (wanted == "vkCreateInstance") return erased(createInstance);
  // Some layers ask for vkCreateDevice without an instance.
  if (const Hook* always = findHook(name, {instanceHooks()})) return always->function;

  const Instance* instance = DispatchMap<Instance>::global().find(handle);
  if (!instance) return nullptr;
  const Hook* hook = findHook(name, {messengerHooks(), physicalDeviceHooks()});
  return choose(hook ? hook : findDeviceHook(name), instance->nextProcAddr(handle, name));
}

}  // namespace
}  // namespace underpass::layer

extern "C" [[gnu::visibility("default")]] VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
  constexpr uint32_t kVersion = 2;
  if (pVersionStruct->loaderLayerInterfaceVersion < kVersion) return VK_ERROR_INITIALIZATION_FAILED;
  pVersionStruct->loaderLayerInterfaceVersion = kVersion;
  pVersionStruct->pfnGetInstanceProcAddr = underpass::layer::getInstanceProcAddr;
  pVersionStruct->pfnGetDeviceProcAddr = underpass::layer::getDeviceProcAddr;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = underpass::layer::getPhysicalDeviceProcAddr;
  return VK_SUCCESS;
}
