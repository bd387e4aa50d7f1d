#pragma once

#include <cstddef>

#include "ir/error.h"

namespace underpass::passes::geometry {

// Bounds the time and memory of an analysis. A unit is about one instruction or 32 bytes.
class WorkBudget {
 public:
  explicit WorkBudget(size_t limit) : limit_(limit) {}

  size_t limit() const { return limit_; }
  size_t spent() const { return spent_; }
  void spend(size_t units) {
    spent_ += units;
    if (spent_ > limit_) ir::unsupported("the analysis would take too long");
  }

 private:
  size_t limit_;
  size_t spent_ = 0;
};

}  // namespace underpass::passes::geometry
