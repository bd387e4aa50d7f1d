#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace underpass::tools {

struct ReplayOptions {
  std::string dump;
  std::string pipeline;
  bool all = false;
  std::optional<uint32_t> gpu;
  bool dropMissing = false;
  bool keepLayer = false;
  std::optional<std::string> exportFolder;
};

void runReplay(const ReplayOptions& options);

}  // namespace underpass::tools
