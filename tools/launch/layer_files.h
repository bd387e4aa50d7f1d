#pragma once

#include <filesystem>

namespace underpass::tools {

// The library that the manifest names. Fails with the reason if the loader could not use the two.
std::filesystem::path checkLayerFiles(const std::filesystem::path& manifest);

// The layer is never unloaded, so this tells whether any instance in this process has had it.
bool wasLoaded(const std::filesystem::path& library);

}  // namespace underpass::tools
