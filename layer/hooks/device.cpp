#include <underpass/clip_planes.h>

#include "layer/device_request.h"
#include "layer/hooks/hook.h"
#include "layer/hooks/link_info.h"
#include "layer/stages/patch_features.h"
#include "layer/stages/stages.h"
#include "layer/vulkan/registry.h"

namespace underpass::layer {
namespace {

VkPhysicalDeviceFeatures enabledFeatures(const VkDeviceCreateInfo& info) {
  const auto* chained = findInChain<VkPhysicalDeviceFeatures2>(
      info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
  VkPhysicalDeviceFeatures features{};
  if (chained) features = chained->features;
  if (!chained && info.pEnabledFeatures) features = *info.pEnabledFeatures;
  // Only the emulation can answer for these.
  stages::forEachPatchFeature([&]<typename T>(const char*, VkStructureType type, VkBool32 T::*bit) {
    if (const T* found = findInChain<T>(info.pNext, type))
      features.tessellationShader |= found->*bit;
  });
  return features;
}

// Why the device cannot have these extensions; empty if it can.
std::string refusal(const ExtensionList& extensions, const Capabilities& capabilities) {
  const bool hasPlanes = capabilities.hasPlanesExtension();
  if (hasPlanes && capabilities.ownExtensions().empty()) {
    return VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME
        " needs bufferDeviceAddress, and clip distances that are native or emulated";
  }
  for (const std::string_view name : extensions.names()) {
    // This one cannot be enabled beside the newer form of it, which we use.
    const bool clashes =
        capabilities.usesDeviceAddresses() && name == VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME;
    // A name that the driver lacks may belong to another layer.
    if (clashes ||
        (capabilities.hidesExtension(name) && capabilities.driver().hasExtension(name))) {
      return std::string(name) + " is not available " +
             (hasPlanes ? "together with " VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME
                        : "while shaders are rewritten");
    }
  }
  return {};
}

// While the device can still be found, since some objects go through the layer's own entries.
void destroyDevice(Device& device, VkDevice handle, const VkAllocationCallbacks* allocator) {
  device.unmet.warn();
  if (device.stages) device.stages->close();
  device.libraries.clear();
  device.shaderObjects.clear();
  device.scratch.destroy();
  DispatchMap<Device>::global().take(handle)->next.DestroyDevice(handle, allocator);
}

}  // namespace

VkResult createDevice(Instance& instance, VkPhysicalDevice physicalDevice,
                      const VkDeviceCreateInfo* info, const VkAllocationCallbacks* allocator,
                      VkDevice* handle) {
  const VkLayerDeviceLink* link =
      takeLink<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  if (!link) return VK_ERROR_INITIALIZATION_FAILED;
  const ExtensionList extensions(*info);
  Capabilities capabilities =
      instance.capabilities(physicalDevice).forDevice(enabledFeatures(*info));
  if (extensions.contains(VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME)) {
    capabilities = capabilities.withPlanesExtension();
  }
  if (const std::string reason = refusal(extensions, capabilities); !reason.empty()) {
    instance.log.error(reason);
    return VK_ERROR_EXTENSION_NOT_PRESENT;
  }

  const DeviceRequest request(*info, capabilities);
  warnOfLeftOut(request.chain(), instance.log);
  auto device = std::make_unique<Device>(instance, capabilities);
  if (capabilities.rewritesShaders()) {
    device->usesLibraries = extensions.contains(VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME);
    device->usesShaderObjects = extensions.contains(VK_EXT_SHADER_OBJECT_EXTENSION_NAME);
    device->usesSampleLocations = extensions.contains(VK_EXT_SAMPLE_LOCATIONS_EXTENSION_NAME);
    device->usesLooseCoverage =
        extensions.contains(VK_KHR_FRAGMENT_SHADING_RATE_EXTENSION_NAME) ||
        extensions.contains(VK_EXT_CONSERVATIVE_RASTERIZATION_EXTENSION_NAME);
  }
  if (device->followsObjects()) {
    device->recipes.noteDevice(request.info(),
                               std::max(instance.apiVersion, capabilities.driver().usableVersion));
  }
  device->nextProcAddr = link->pfnNextGetDeviceProcAddr;
  const auto nextCreate = reinterpret_cast<PFN_vkCreateDevice>(
      link->pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));
  const VkResult result = nextCreate(physicalDevice, &request.info(), allocator, handle);
  if (result != VK_SUCCESS) return result;

  device->handle = *handle;
  device->next = loadDispatch(*handle, device->nextProcAddr);
  if (capabilities.holdsPasses()) device->stages = std::make_shared<stages::Stages>(*device);
  DispatchMap<Device>::global().add(*handle, std::move(device));
  instance.log.info(std::string(capabilities.driver().properties.deviceName) + ": " +
                    capabilities.describe());
  return VK_SUCCESS;
}

std::span<const Hook> deviceHooks() {
  static const Hook hooks[] = {{UNDERPASS_HOOK(vkDestroyDevice, destroyDevice)}};
  return hooks;
}

}  // namespace underpass::layer
