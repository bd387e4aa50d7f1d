#pragma once

#include <map>
#include <mutex>

#include "layer/capabilities.h"
#include "layer/debug/dump_folder.h"
#include "layer/log.h"
#include "layer/vulkan/dispatch.h"

namespace underpass::layer {

class Instance {
 public:
  explicit Instance(Settings parsed)
      : settings(std::move(parsed)), log(settings.log, settings.logFile) {
    if (!settings.dumpFolder.empty()) dump.emplace(settings.dumpFolder, log);
  }

  const Capabilities& capabilities(VkPhysicalDevice physicalDevice);

  const Settings settings;
  Log log;
  std::optional<DumpFolder> dump;
  std::string applicationName;
  VkInstance handle = VK_NULL_HANDLE;
  uint32_t apiVersion = VK_API_VERSION_1_0;
  PFN_vkGetInstanceProcAddr nextProcAddr = nullptr;
  PFN_vkGetInstanceProcAddr nextPhysicalDeviceProcAddr = nullptr;
  InstanceDispatch next{};

 private:
  std::mutex mutex_;
  std::map<VkPhysicalDevice, Capabilities> capabilities_;
};

}  // namespace underpass::layer
