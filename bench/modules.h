#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace underpass::bench {

using Words = std::vector<uint32_t>;

// A vertex shader of about this size, which writes a clip distance.
// With `hidesSign`, asking whether its distance can be negative takes a simplified copy of it.
Words generateBytes(size_t bytes, bool hidesSign = false);
// Every .spv file below it.
std::vector<Words> readFolder(const std::string& folder);

}  // namespace underpass::bench
