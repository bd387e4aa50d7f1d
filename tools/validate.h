#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace underpass::tools {

// What SPIRV-Tools finds wrong with a module for Vulkan; empty if it is valid. Block layouts depend
// on device features, so the most lenient rules apply.
std::string validate(const std::vector<uint32_t>& words);

}  // namespace underpass::tools
