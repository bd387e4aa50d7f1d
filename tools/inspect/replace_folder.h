#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace underpass::tools {

// The GLSL and assembly files in a replace folder, by "<hash>.<stage>" in lower case.
std::map<std::string, std::vector<std::filesystem::path>> findEdits(
    const std::filesystem::path& replaceFolder);

inline constexpr std::string_view kStampExtension = ".compiled";

// The hidden file that marks `output` as compiled from an edit.
std::filesystem::path stampFileOf(const std::filesystem::path& output);

}  // namespace underpass::tools
