#include "layer/hooks/hook.h"
#include "layer/hooks/link_info.h"
#include "layer/vulkan/extension_list.h"
#include "layer/vulkan/registry.h"

namespace underpass::layer {
namespace {

// The application's create info as the driver should get it.
class DeviceRequest {
 public:
  DeviceRequest(const VkDeviceCreateInfo& original, const Capabilities& capabilities)
      : info_(original), chain_(original.pNext), extensions_(original) {
    if (!capabilities.emulatesAnything()) return;
    capabilities.request(coreFeatures());
    if (capabilities.driver().demote) enableDemote(capabilities.driver());
    info_.pNext = chain_.head();
    extensions_.applyTo(info_);
  }

  const VkDeviceCreateInfo& info() const { return info_; }
  const ChainCopy& chain() const { return chain_; }

 private:
  VkPhysicalDeviceFeatures& coreFeatures() {
    if (auto* chained =
            chain_.edit<VkPhysicalDeviceFeatures2>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2)) {
      return chained->features;
    }
    if (info_.pEnabledFeatures) features_ = *info_.pEnabledFeatures;
    info_.pEnabledFeatures = &features_;
    return features_;
  }

  void enableDemote(const DriverFacts& driver) {
    if (driver.usableVersion < VK_API_VERSION_1_3) {
      extensions_.add(VK_EXT_SHADER_DEMOTE_TO_HELPER_INVOCATION_EXTENSION_NAME);
    }
    // A version's struct and an extension's struct for the same feature may not both be there.
    if (auto* core = chain_.edit<VkPhysicalDeviceVulkan13Features>(
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES)) {
      core->shaderDemoteToHelperInvocation = VK_TRUE;
      return;
    }
    chain_
        .editOrAdd<VkPhysicalDeviceShaderDemoteToHelperInvocationFeatures>(
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DEMOTE_TO_HELPER_INVOCATION_FEATURES)
        .shaderDemoteToHelperInvocation = VK_TRUE;
  }

  VkDeviceCreateInfo info_;
  ChainCopy chain_;
  ExtensionList extensions_;
  VkPhysicalDeviceFeatures features_{};
};

void destroyDevice(Device&, VkDevice handle, const VkAllocationCallbacks* allocator) {
  const std::unique_ptr<Device> device = DispatchMap<Device>::global().take(handle);
  device->next.DestroyDevice(handle, allocator);
}

}  // namespace

VkResult createDevice(Instance& instance, VkPhysicalDevice physicalDevice,
                      const VkDeviceCreateInfo* info, const VkAllocationCallbacks* allocator,
                      VkDevice* handle) {
  const VkLayerDeviceLink* link =
      takeLink<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  if (!link) return VK_ERROR_INITIALIZATION_FAILED;
  const Capabilities& capabilities = instance.capabilities(physicalDevice);
  const ExtensionList extensions(*info);
  for (const char* name : extensions.names()) {
    // A name that the driver lacks may belong to another layer.
    if (!capabilities.hidesExtension(name) || !capabilities.driver().hasExtension(name)) continue;
    instance.log.error(std::string(name) + " is not available while features are emulated");
    return VK_ERROR_EXTENSION_NOT_PRESENT;
  }

  const DeviceRequest request(*info, capabilities);
  warnOfLeftOut(request.chain(), instance.log);
  auto device = std::make_unique<Device>(instance.log, capabilities);
  device->nextProcAddr = link->pfnNextGetDeviceProcAddr;
  const auto nextCreate = reinterpret_cast<PFN_vkCreateDevice>(
      link->pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));
  const VkResult result = nextCreate(physicalDevice, &request.info(), allocator, handle);
  if (result != VK_SUCCESS) return result;

  device->handle = *handle;
  device->next = loadDispatch(*handle, device->nextProcAddr);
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
