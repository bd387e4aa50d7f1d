#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace underpass::bench {

using Words = std::vector<uint32_t>;

// A vertex shader of about this size, which writes a clip distance.
Words generateBytes(size_t bytes);
// Every .spv file below it.
std::vector<Words> readFolder(const std::string& folder);

}  // namespace underpass::bench
