#pragma once

#include <set>

#include "layer/core/bound_state.h"

namespace underpass::layer {

// All of a pass's captures in compute come before all of the driver's draws. This finds a capture
// that would overwrite what one of those draws is yet to read. The last two throw ir::Error.
class CaptureReaders {
 public:
  // At a dependency after which other stages may read what was captured.
  void expose() { exposed_ = captured_; }
  void noteDriversDraw(const Command& draw);
  void begin(const cmd::BeginTransformFeedbackEXT& command, std::span<const BoundBuffer> targets);
  void end(const cmd::EndTransformFeedbackEXT& command);

 private:
  using Place = std::pair<VkBuffer, VkDeviceSize>;

  void overwrite(const Place& place) const;

  std::set<Place> captured_;
  std::set<Place> exposed_;  // Since the driver's last draw.
  std::set<Place> read_;
};

}  // namespace underpass::layer
