#include "layer/services/pipelines/unmet_requests.h"

namespace underpass::layer {

UnmetRequests::UnmetRequests(const Settings& settings, const ReplaceFolder& replacements) {
  for (size_t i = 0; i < settings.treated.size(); ++i) {
    if (!settings.treated[i].isEmpty()) settings_.emplace(passes::kTreatmentNames[i]);
  }
  if (!settings.lowerFilter.isEmpty()) settings_.emplace("lower_filter");
  if (!settings.clipPlanesFilter.isEmpty()) settings_.emplace("clip_planes_filter");
  if (!settings.dumpVertices.isEmpty()) settings_.emplace("dump_vertices");
  for (const auto& [hash, files] : replacements.files()) hashes_.insert(hash);
  hasRequests_ = !settings_.empty() || !hashes_.empty();
}

void UnmetRequests::meet(std::string_view request) {
  if (!hasRequests_) return;
  const std::lock_guard lock(mutex_);
  hasPipelines_ = true;
  for (auto* requests : {&settings_, &hashes_}) {
    if (const auto found = requests->find(request); found != requests->end())
      requests->erase(found);
  }
}

void UnmetRequests::warn(const Log& log) const {
  if (!hasPipelines_) return;
  for (const std::string& key : settings_) {
    log.warning("the setting " + key +
                " chose no shader; filters take the hashes and names of shaders, not of pipelines");
  }
  if (hashes_.empty()) return;
  log.warning("no pipeline used a shader " + *hashes_.begin() +
              ", which replace_dir has a file for" +
              (hashes_.size() > 1 ? "; nor " + std::to_string(hashes_.size() - 1) + " more" : ""));
}

}  // namespace underpass::layer
