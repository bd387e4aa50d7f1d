#include "layer/hooks/hook.h"
#include "layer/hooks/link_info.h"
#include "layer/vulkan/extension_list.h"
#include "layer/vulkan/registry.h"

namespace underpass::layer {
namespace {

// Messengers in the create info's chain listen only during the call.
void reportSettings(Instance& instance, const void* chain) {
  while (const auto* messenger = findInChain<VkDebugUtilsMessengerCreateInfoEXT>(
             chain, VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT)) {
    instance.log.addMessenger(VK_NULL_HANDLE, *messenger);
    chain = messenger->pNext;
  }
  for (const std::string& problem : instance.settings.problems) instance.log.error(problem);
  instance.log.removeMessenger(VK_NULL_HANDLE);
}

VkResult create(VkInstanceCreateInfo info, const VkAllocationCallbacks* allocator,
                VkInstance* handle) {
  const VkLayerInstanceLink* link = takeLink<VkLayerInstanceCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  if (!link) return VK_ERROR_INITIALIZATION_FAILED;
  auto instance = std::make_unique<Instance>(parseSettings(collectSettings(info.pNext)));
  instance->nextProcAddr = link->pfnNextGetInstanceProcAddr;
  instance->nextPhysicalDeviceProcAddr = link->pfnNextGetPhysicalDeviceProcAddr;
  if (info.pApplicationInfo) {
    instance->apiVersion = std::max(info.pApplicationInfo->apiVersion, instance->apiVersion);
    if (const char* name = info.pApplicationInfo->pApplicationName)
      instance->applicationName = name;
  }

  ExtensionList extensions(info);
  if (instance->apiVersion < VK_API_VERSION_1_1) {
    // The device extensions for demoting and for addresses depend on these. The loader has them.
    extensions.add(VK_KHR_DEVICE_GROUP_CREATION_EXTENSION_NAME);
    extensions.add(VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME);
  }
  extensions.applyTo(info);
  VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
  if (instance->apiVersion < kLeastInstanceVersion) {
    if (info.pApplicationInfo) application = *info.pApplicationInfo;
    application.apiVersion = kLeastInstanceVersion;
    info.pApplicationInfo = &application;
  }
  const auto nextCreate = reinterpret_cast<PFN_vkCreateInstance>(
      instance->nextProcAddr(VK_NULL_HANDLE, "vkCreateInstance"));
  if (const VkResult result = nextCreate(&info, allocator, handle); result != VK_SUCCESS) {
    return result;
  }

  instance->handle = *handle;
  instance->next = loadDispatch(*handle, instance->nextProcAddr);
  reportSettings(*instance, info.pNext);
  DispatchMap<Instance>::global().add(*handle, std::move(instance));
  return VK_SUCCESS;
}

void destroyInstance(Instance&, VkInstance handle, const VkAllocationCallbacks* allocator) {
  const std::unique_ptr<Instance> instance = DispatchMap<Instance>::global().take(handle);
  instance->next.DestroyInstance(handle, allocator);
}

VkResult createMessenger(Instance& instance, VkInstance handle,
                         const VkDebugUtilsMessengerCreateInfoEXT* info,
                         const VkAllocationCallbacks* allocator,
                         VkDebugUtilsMessengerEXT* messenger) {
  const VkResult result =
      instance.next.CreateDebugUtilsMessengerEXT(handle, info, allocator, messenger);
  if (result == VK_SUCCESS) instance.log.addMessenger(*messenger, *info);
  return result;
}

void destroyMessenger(Instance& instance, VkInstance handle, VkDebugUtilsMessengerEXT messenger,
                      const VkAllocationCallbacks* allocator) {
  instance.log.removeMessenger(messenger);
  instance.next.DestroyDebugUtilsMessengerEXT(handle, messenger, allocator);
}

}  // namespace

VKAPI_ATTR VkResult VKAPI_CALL createInstance(const VkInstanceCreateInfo* info,
                                              const VkAllocationCallbacks* allocator,
                                              VkInstance* handle) {
  return shielded([&] { return create(*info, allocator, handle); });
}

std::span<const Hook> instanceHooks() {
  static const Hook hooks[] = {
      {UNDERPASS_HOOK(vkDestroyInstance, destroyInstance)},
      {UNDERPASS_HOOK(vkCreateDevice, createDevice)},
  };
  return hooks;
}

std::span<const Hook> messengerHooks() {
  static const Hook hooks[] = {
      {UNDERPASS_HOOK(vkCreateDebugUtilsMessengerEXT, createMessenger)},
      {UNDERPASS_HOOK(vkDestroyDebugUtilsMessengerEXT, destroyMessenger)},
  };
  return hooks;
}

}  // namespace underpass::layer
