#pragma once

#include "layer/capabilities.h"
#include "layer/vulkan/chain.h"
#include "layer/vulkan/extension_list.h"

namespace underpass::layer {

// The application's create info as the driver should get it: without what we provide, and with what
// that uses.
class DeviceRequest {
 public:
  DeviceRequest(const VkDeviceCreateInfo& original, const Capabilities& capabilities);

  const VkDeviceCreateInfo& info() const { return info_; }
  const ChainCopy& chain() const { return chain_; }

 private:
  template <class Features>
  struct Bit {
    VkStructureType type;
    VkBool32 Features::*member;
  };

  VkPhysicalDeviceFeatures& coreFeatures();
  template <class Version, class Own>
  void set(Bit<Version> inVersion, Bit<Own> inOwnStruct, bool enabled);
  void requestDistances();
  void requestDrawParameters();
  void requestStages();
  void dropStagePointSize();
  void requestDeviceAddresses();

  const Capabilities& capabilities_;
  VkDeviceCreateInfo info_;
  ChainCopy chain_;
  ExtensionList extensions_;
  VkPhysicalDeviceFeatures features_{};
};

}  // namespace underpass::layer
