#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace underpass::tools {

struct Suspect {
  std::string hash;
  std::string stage;  // As a dump's file names spell it, if no pipeline uses the module.
  std::string name;
  size_t pipelines = 0;
  std::set<std::string> partners;  // The hashes of the other shaders in those pipelines.
  bool wasCompiling = false;       // The driver never returned from one of them.
  size_t placeByHash = 0;
};

// A dump's shaders, in the order in which to blame them. Curing a shared vertex shader's pipelines
// cures whatever is wrong in any of them, so the most shared shaders come last. Those that the
// driver crashed on come first.
std::vector<Suspect> readSuspects(const std::filesystem::path& dump);

// Chooses these and no other suspects. It stays short for any stretch of readSuspects' list.
std::string filterFor(std::span<const Suspect> suspects);

}  // namespace underpass::tools
