#include "layer/entry/entry.h"
#include "layer/entry/link_info.h"
#include "layer/vk/extension_list.h"

namespace underpass::layer {
namespace {

// Messengers in the create info's chain listen only during the call.
void reportSettings(Instance& instance, const void* chain) {
  while (const auto* messenger = find<VkDebugUtilsMessengerCreateInfoEXT>(chain)) {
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
  if (hasLoaderNegotiated)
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
  instance->driver = loadDispatch(*handle, instance->nextProcAddr);
  reportSettings(*instance, info.pNext);
  DispatchMap<Instance>::global().add(*handle, std::move(instance));
  return VK_SUCCESS;
}

VkResult createMessenger(Instance& instance, const VkDebugUtilsMessengerCreateInfoEXT* info,
                         const VkAllocationCallbacks* allocator,
                         VkDebugUtilsMessengerEXT* messenger) {
  const VkResult result =
      instance.driver.CreateDebugUtilsMessengerEXT(instance.handle, info, allocator, messenger);
  if (result == VK_SUCCESS) instance.log.addMessenger(*messenger, *info);
  return result;
}

void destroyMessenger(Instance& instance, VkDebugUtilsMessengerEXT messenger,
                      const VkAllocationCallbacks* allocator) {
  instance.log.removeMessenger(messenger);
  instance.driver.DestroyDebugUtilsMessengerEXT(instance.handle, messenger, allocator);
}

}  // namespace

VKAPI_ATTR VkResult VKAPI_CALL createInstance(const VkInstanceCreateInfo* info,
                                              const VkAllocationCallbacks* allocator,
                                              VkInstance* handle) {
  return shielded([&] { return create(*info, allocator, handle); });
}

void destroyInstance(Instance& instance, const VkAllocationCallbacks* allocator) {
  const auto taken = DispatchMap<Instance>::global().take(instance.handle);
  taken->driver.DestroyInstance(taken->handle, allocator);
}

std::span<const InstanceHook> messengerHooks() {
  static const InstanceHook hooks[] = {
      UNDERPASS_HOOK(vkCreateDebugUtilsMessengerEXT, createMessenger),
      UNDERPASS_HOOK(vkDestroyDebugUtilsMessengerEXT, destroyMessenger),
  };
  return hooks;
}

}  // namespace underpass::layer
