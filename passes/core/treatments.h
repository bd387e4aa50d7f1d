#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace underpass::passes {

// What can be done to chosen shaders while debugging.
enum Treatment : uint8_t {
  kPaint,
  kSkip,
  kShowNan,
  kShowClipped,
  kZeroVariables,
  kDropRelaxedPrecision,
  kInvariantPosition,
  kFoldSpecConstants,
};
// As settings and the command spell them.
inline constexpr std::array<std::string_view, 8> kTreatmentNames{"paint",
                                                                 "skip",
                                                                 "show_nan",
                                                                 "show_clipped",
                                                                 "zero_variables",
                                                                 "drop_relaxed_precision",
                                                                 "invariant_position",
                                                                 "fold_spec_constants"};
template <class T>
using PerTreatment = std::array<T, kTreatmentNames.size()>;

// A workaround is for the chosen shader alone; the others are for its whole pipeline.
constexpr bool isWorkaround(Treatment treatment) { return treatment >= kZeroVariables; }

// Red, green, blue and alpha.
using Colour = std::array<float, 4>;
inline constexpr Colour kMagenta{1, 0, 1, 1};

}  // namespace underpass::passes
