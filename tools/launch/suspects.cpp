#include "tools/launch/suspects.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "tools/dump.h"
#include "tools/files.h"

namespace underpass::tools {
namespace {

// Each shader that leaves the order of hashes adds a term to filters, which must fit a variable.
constexpr size_t kMaxMovedToBack = 128;
// A crash in a large batch of pipelines points at none of them.
constexpr size_t kMaxMovedToFront = 16;

void addPipeline(std::map<std::string, Suspect>& byHash, const nlohmann::json& pipeline) {
  std::set<std::string> hashes;
  for (const nlohmann::json& stage : pipeline.at("stages")) {
    if (stage.at("hash").is_null()) continue;
    const auto found = byHash.find(stage.at("hash").get<std::string>());
    if (found == byHash.end()) continue;
    Suspect& suspect = found->second;
    suspect.stage = stage.at("stage").get<std::string>();
    if (suspect.name.empty()) suspect.name = stage.at("name").get<std::string>();
    hashes.insert(suspect.hash);
  }
  for (const std::string& hash : hashes) {
    Suspect& suspect = byHash[hash];
    ++suspect.pipelines;
    suspect.wasCompiling |= wasLeftCompiling(pipeline);
    suspect.partners.insert(hashes.begin(), hashes.end());
    suspect.partners.erase(hash);
  }
}

void orderForBlame(std::vector<Suspect>& suspects) {
  if (std::ranges::count_if(suspects, &Suspect::wasCompiling) > std::ptrdiff_t{kMaxMovedToFront}) {
    for (Suspect& suspect : suspects) suspect.wasCompiling = false;
  }
  // A crash hides the later pipelines that share a shader, and a fragment shader is shared least.
  std::ranges::sort(suspects, {}, [](const Suspect& suspect) {
    return std::tuple(!suspect.wasCompiling, suspect.pipelines, suspect.stage != "fragment",
                      suspect.placeByHash);
  });
  const auto begin = std::ranges::find(suspects, false, &Suspect::wasCompiling);
  auto end = suspects.end();
  for (size_t moved = 0; moved < kMaxMovedToBack && end != begin && end[-1].pipelines > 1;
       ++moved) {
    --end;
  }
  std::ranges::sort(begin, end, {}, &Suspect::placeByHash);
}

}  // namespace

std::vector<Suspect> readSuspects(const std::filesystem::path& folder) {
  const Dump dump(folder);
  std::map<std::string, Suspect> byHash;
  for (const DumpedShader& shader : dump.shaders()) {
    byHash.insert({shader.hash, {.hash = shader.hash, .stage = shader.suffix}});
  }
  for (const std::string& id : dump.pipelineIds()) {
    try {
      addPipeline(byHash, dump.pipeline(id));
    } catch (const nlohmann::json::exception& error) {
      throw Failure("pipeline " + id + " in " + folder.string() + " is damaged: " + error.what());
    }
  }
  std::vector<Suspect> suspects;
  for (auto& [hash, suspect] : byHash) {
    suspect.placeByHash = suspects.size();
    suspects.push_back(std::move(suspect));
  }
  orderForBlame(suspects);
  return suspects;
}

std::string filterFor(std::span<const Suspect> suspects) {
  std::map<size_t, std::string> hashes;
  for (const Suspect& suspect : suspects) hashes[suspect.placeByHash] = suspect.hash;
  std::string filter;
  for (const auto& [place, hash] : hashes) {
    if (!hashes.contains(place - 1)) {
      filter.append(filter.empty() ? "" : ",").append(hash);
    } else if (!hashes.contains(place + 1)) {
      filter.append("..").append(hash);
    }
  }
  return filter;
}

}  // namespace underpass::tools
