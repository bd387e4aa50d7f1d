#pragma once

#include <span>

#include "ir/builder.h"
#include "ir/entry_point.h"
#include "passes/draw/draw_inputs.h"

namespace underpass::passes {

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
// from; `bindParameters` must run after the last such pass.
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

struct ParameterUser {
  ir::EntryPoint entry;
  const Parameters* parameters;
};

struct BoundParameters {
  DrawInputs inputs;
  // Where each changed stage, from the first on, receives DrawValues or DrawBases.
  std::vector<ir::Word> locations;
};

// Feeds the parameters from free vertex attributes, and hands them on in a free varying to the
// later stages that ask. `stages` are those before the rasterizer, in order. If the first is not a
// vertex shader, it takes them from a free input.
BoundParameters bindParameters(std::span<const ParameterUser> stages, const Target& target);

}  // namespace underpass::passes
