#pragma once

#include <mutex>
#include <set>

#include "common/settings/settings.h"
#include "layer/services/pipelines/replace_folder.h"

namespace underpass::layer {

// Finds the filters and replacements that never applied. Otherwise a picture that does not change
// would seem to clear a shader that was never touched. Safe to use from any thread.
class UnmetRequests {
 public:
  UnmetRequests(const Settings& settings, const ReplaceFolder& replacements);

  // `request` is a setting's key, or a shader's hash. Others are ignored.
  void meet(std::string_view request);
  // At the device's end. One that made no pipeline was only a probe.
  void warn(const Log& log) const;

 private:
  bool hasRequests_ = false;
  std::mutex mutex_;
  std::set<std::string, std::less<>> settings_;
  std::set<std::string, std::less<>> hashes_;
  bool hasPipelines_ = false;
};

}  // namespace underpass::layer
