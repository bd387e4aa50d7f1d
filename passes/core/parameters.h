#pragma once

#include <array>

#include "ir/builder.h"
#include "passes/core/draw_inputs.h"

namespace underpass::passes {

inline constexpr ir::Word kValueWords = sizeof(DrawValues) / sizeof(ir::Word);
inline constexpr ir::Word kBaseWords = sizeof(DrawBases) / sizeof(ir::Word);

// The words of DrawValues and then those of DrawBases, in order.
enum class Parameter {
  PlaneTableLow,
  PlaneTableHigh,
  PatchVertices,
  DrawIndex,
  BaseVertex,
  BaseInstance,
};

// The per-draw values that one stage asks for. A pass loads them without knowing where they come
// from; the pass `draw_values` binds them afterwards.
class Parameters {
 public:
  // A uint.
  ir::Instruction* load(ir::Builder& b, Parameter which);
  // The Private variable that stands for it; null if nothing asked.
  ir::Instruction* variable(Parameter which) const {
    return variables_[static_cast<size_t>(which)];
  }
  bool usesValues() const;
  bool usesBases() const;

 private:
  std::array<ir::Instruction*, 6> variables_{};
};

}  // namespace underpass::passes
