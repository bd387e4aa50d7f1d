// What the library exports. Khronos's loader reads the manifest, and calls only the first function.
// Android's has no manifest, and calls only the others.

#include <underpass/clip_planes.h>
#include <vulkan/vk_layer.h>

#include "common/identity.h"
#include "common/vk/enumerate.h"
#include "layer/entry/entry.h"

namespace underpass::layer {
namespace {

VkResult listLayers(uint32_t* count, VkLayerProperties* out) {
  VkLayerProperties own{.specVersion = VK_HEADER_VERSION_COMPLETE, .implementationVersion = 1};
  std::snprintf(own.layerName, sizeof own.layerName, "%s", kLayerName);
  std::snprintf(own.description, sizeof own.description,
                "%s: rewrites shaders to provide what the driver lacks", kProductName);
  return shielded([&] { return handOut({own}, count, out); });
}

bool isOwnName(const char* layer) { return layer && layer == std::string_view(kLayerName); }

}  // namespace
}  // namespace underpass::layer

using namespace underpass;
using namespace underpass::layer;

#pragma GCC visibility push(default)
extern "C" {

[[gnu::visibility("default")]] VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
  constexpr uint32_t kVersion = 2;
  if (pVersionStruct->loaderLayerInterfaceVersion < kVersion) return VK_ERROR_INITIALIZATION_FAILED;
  hasLoaderNegotiated = true;
  pVersionStruct->loaderLayerInterfaceVersion = kVersion;
  pVersionStruct->pfnGetInstanceProcAddr = getInstanceProcAddr;
  pVersionStruct->pfnGetDeviceProcAddr = getDeviceProcAddr;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = getPhysicalDeviceProcAddr;
  return VK_SUCCESS;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vkGetInstanceProcAddr(VkInstance instance,
                                                               const char* name) {
  return getInstanceProcAddr(instance, name);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vkGetDeviceProcAddr(VkDevice device, const char* name) {
  return getDeviceProcAddr(device, name);
}

VKAPI_ATTR VkResult VKAPI_CALL vkEnumerateInstanceLayerProperties(uint32_t* count,
                                                                  VkLayerProperties* out) {
  return listLayers(count, out);
}

// A layer joins the chain of a device only if both lists describe it alike.
VKAPI_ATTR VkResult VKAPI_CALL vkEnumerateDeviceLayerProperties(VkPhysicalDevice, uint32_t* count,
                                                                VkLayerProperties* out) {
  return listLayers(count, out);
}

VKAPI_ATTR VkResult VKAPI_CALL vkEnumerateInstanceExtensionProperties(const char* layer,
                                                                      uint32_t* count,
                                                                      VkExtensionProperties* out) {
  if (!isOwnName(layer)) return VK_ERROR_LAYER_NOT_PRESENT;
  const VkExtensionProperties settings{VK_EXT_LAYER_SETTINGS_EXTENSION_NAME,
                                       VK_EXT_LAYER_SETTINGS_SPEC_VERSION};
  return shielded([&] { return handOut({settings}, count, out); });
}

// It is asked before there is a physical device. What is emulated is listed for each, in the chain.
VKAPI_ATTR VkResult VKAPI_CALL vkEnumerateDeviceExtensionProperties(VkPhysicalDevice,
                                                                    const char* layer,
                                                                    uint32_t* count,
                                                                    VkExtensionProperties* out) {
  if (!isOwnName(layer)) return VK_ERROR_LAYER_NOT_PRESENT;
  const VkExtensionProperties planes{VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME,
                                     VK_UNDERPASS_CLIP_PLANES_SPEC_VERSION};
  return shielded([&] { return handOut({planes}, count, out); });
}
}
#pragma GCC visibility pop
