#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace underpass::tools {

// Ends the command with this message and exit status 1.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// "-" is standard input or output.
std::vector<uint32_t> readWords(const std::string& path);
void writeFile(const std::string& path, std::string_view bytes);

}  // namespace underpass::tools
