#pragma once

#include <mutex>
#include <set>
#include <string>

namespace underpass::layer {

struct Device;

// Finds the filters and replacements that never applied. Otherwise a picture that does not change
// would seem to clear a shader that was never touched. Safe to use from any thread.
class UnmetRequests {
 public:
  explicit UnmetRequests(const Device& device);

  // `request` is a setting's key, or a shader's hash. Others are ignored.
  void meet(std::string_view request) const;
  // At the device's end. One that made no pipeline was only a probe.
  void warn() const;

 private:
  const Device& device_;
  bool hasRequests_ = false;
  mutable std::mutex mutex_;
  mutable std::set<std::string, std::less<>> settings_;
  mutable std::set<std::string, std::less<>> hashes_;
  mutable bool hasPipelines_ = false;
};

}  // namespace underpass::layer
