#pragma once

#include <vulkan/vulkan_core.h>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace underpass::tools {

// A GPU as an application sees it.
struct GpuView {
  std::string name;
  std::string driver;
  std::string apiVersion;
  // All the names of the catalogue's descriptions that hold for it.
  std::set<std::string, std::less<>> facts;
  std::set<std::string> extensions;
  std::map<std::string, uint32_t, std::less<>> values;  // Of each feature and property that it has.
  std::map<VkFormat, VkFormatProperties> formats;       // Those of Vulkan 1.0.
  bool isSoftware = false;
};

struct Probe {
  std::vector<GpuView> gpus;
  std::string failure;  // Why there are none.
};

// Asks the loader, with the layers that the environment enables.
Probe probeGpus();

}  // namespace underpass::tools
