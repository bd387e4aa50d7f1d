#pragma once

#include "passes/edit/guard.h"
#include "passes/robustness/places.h"

namespace underpass::passes {

// Keeps instructions from null images, and from the texels outside images and texel buffers.
class ImageChecks {
 public:
  ImageChecks(Places& places, const RangeChecks& checks, bool hasNulls)
      : places_(places), checks_(checks), hasNulls_(hasNulls) {}

  void check(ir::Instruction* it, std::vector<Guard>& guards);

 private:
  Places& places_;
  RangeChecks checks_;
  bool hasNulls_;
};

}  // namespace underpass::passes
