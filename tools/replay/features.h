#pragma once

#include "tools/replay/gpu.h"

namespace underpass::tools::replay {

// Turns off the features that the GPU lacks, and names them. What `info` points to is written.
std::vector<std::string> dropMissingFeatures(const Gpu& gpu, VkDeviceCreateInfo& info);

}  // namespace underpass::tools::replay
