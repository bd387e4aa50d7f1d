#pragma once

#include <filesystem>
#include <map>

#include "layer/base/log.h"
#include "layer/base/ownership.h"
#include "layer/core/format_promises.h"
#include "layer/core/offer.h"

namespace underpass::layer {

class Instance {
 public:
  explicit Instance(Settings parsed);

  const Offer& offer(VkPhysicalDevice physicalDevice) const;

  const Settings settings;
  Log log;
  std::filesystem::path workingFolder;  // At its creation. The application may change it later.
  std::string applicationName;
  VkInstance handle = VK_NULL_HANDLE;
  uint32_t apiVersion = VK_API_VERSION_1_0;
  PFN_vkGetInstanceProcAddr nextProcAddr = nullptr;
  PFN_vkGetInstanceProcAddr nextPhysicalDeviceProcAddr = nullptr;
  InstanceDispatch driver{};
  FormatPromises formatPromises;

 private:
  OnceMap<VkPhysicalDevice, Offer> offers_;
};

}  // namespace underpass::layer
