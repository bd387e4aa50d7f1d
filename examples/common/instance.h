#pragma once

#include <vulkan/vulkan.h>

#include <optional>
#include <string>
#include <vector>

namespace underpass::examples {

struct Gpu {
  VkPhysicalDevice handle;
  std::string name;
};

enum class Route { kNative, kThroughLayer };

// Says whether a device's features will do.
using Needs = bool (*)(const VkPhysicalDeviceFeatures&);
bool hasDistances(const VkPhysicalDeviceFeatures& features);

class Instance {
 public:
  explicit Instance(Route route);
  ~Instance();
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  // The fastest kind of device that meets the needs; software comes last.
  std::optional<Gpu> bestGpu(Needs needs = hasDistances) const;

  // What the layer has logged at the info level. Warnings and errors go to standard error.
  const std::vector<std::string>& layerNotes() const { return layerNotes_; }

 private:
  VkInstance instance_ = VK_NULL_HANDLE;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
  std::vector<std::string> layerNotes_;
};

}  // namespace underpass::examples
