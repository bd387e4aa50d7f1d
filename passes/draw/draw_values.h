#pragma once

#include <span>

#include "ir/entry_point.h"
#include "passes/core/parameters.h"

namespace underpass::passes {

inline constexpr std::string_view kDrawValuesPass = "draw_values";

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
