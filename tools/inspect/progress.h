#pragma once

#include <chrono>

#include "tools/printable.h"

namespace underpass::tools {

// Counts on standard error, once the work has taken long enough for a person to wonder.
class Progress {
 public:
  Progress(std::string work, size_t total) : work_(std::move(work)), total_(total) {}

  void advance() {
    ++done_;
    if (Clock::now() - lastTold_ < std::chrono::seconds(2)) return;
    lastTold_ = Clock::now();
    tell(work_ + ": " + std::to_string(done_) + " of " + std::to_string(total_));
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::string work_;
  size_t total_;
  size_t done_ = 0;
  Clock::time_point lastTold_ = Clock::now();
};

}  // namespace underpass::tools
