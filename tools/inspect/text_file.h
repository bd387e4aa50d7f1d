#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace underpass::tools {

std::string readBytes(const std::filesystem::path& file);

// A file as an editor saved it, without its BOM and with plain line ends.
std::string readSource(const std::filesystem::path& file);

// Another process sees the old file or the new one, and never a part.
void replaceFile(const std::filesystem::path& file, std::string_view bytes);

}  // namespace underpass::tools
