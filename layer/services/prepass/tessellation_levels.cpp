#include "layer/services/prepass/tessellation_levels.h"

#include <algorithm>
#include <cmath>

namespace underpass::layer {
namespace {

using namespace passes::prepass;

constexpr uint32_t kOne = 65536;

// Exact, whatever the thread's rounding mode.
uint32_t levelOf(float given, Spacing spacing) {
  const float level = std::clamp(given > 0 ? given : 1, spacing == Spacing::Even ? 2.0F : 1.0F,
                                 spacing == Spacing::Odd ? 63.0F : 64.0F);
  if (spacing == Spacing::Equal) return static_cast<uint32_t>(std::ceil(level)) * kOne;
  const float scaled = level * kOne;
  const auto whole = static_cast<uint32_t>(scaled);
  const float rest = scaled - static_cast<float>(whole);
  return whole + (rest > 0.5F || (rest == 0.5F && whole % 2 == 1));
}

uint32_t segmentsOf(uint32_t level, Spacing spacing) {
  const uint32_t whole = (level + kOne - 1) / kOne;
  return spacing == Spacing::Odd ? whole | 1 : spacing == Spacing::Even ? whole + whole % 2 : whole;
}

}  // namespace

RoundedPatch roundPatch(const TessellationPlan& plan, const std::array<float, 6>& levels) {
  const uint32_t sides = plan.domain == kQuadDomain ? 4 : plan.domain == kTriangleDomain ? 3 : 2;
  RoundedPatch patch{};
  std::array<uint32_t, 4> segments{};
  uint32_t rim = 0;
  for (uint32_t i = 0; i < sides; ++i) {
    if (!(levels[i] > 0)) return {};
    const Spacing spacing = sides == 2 && i == 0 ? Spacing::Equal : plan.spacing;
    const uint32_t level = levelOf(levels[i], spacing);
    rim += segments[i] = segmentsOf(level, spacing);
    patch.row.outer[i] = level | segments[i] << kLevelBits;
  }
  const std::array inner{levelOf(levels[4], plan.spacing),
                         levelOf(levels[sides == 4 ? 5 : 4], plan.spacing)};
  if (sides == 2) {
    patch.primitives = segments[0] * segments[1];
    patch.vertices = patch.primitives + segments[0];
  } else {
    uint32_t inside = 0;
    if (rim > sides || inner != std::array{kOne, kOne}) {
      for (uint32_t i = 0; i < 2; ++i) {
        const uint32_t level = std::max(inner[i], kOne + 1);
        segments[i] = segmentsOf(level, plan.spacing);
        patch.row.inner[i] = level | segments[i] << kLevelBits;
      }
      const uint32_t n = segments[0];
      inside = sides == 4 ? (n - 1) * (segments[1] - 1) : 3 * (n / 2) * (n - n / 2 - 1) + 1 - n % 2;
    }
    patch.vertices = rim + inside;
    patch.primitives = rim + 2 * inside - 2;  // Of any triangulation of these vertices.
  }
  if (plan.output.corners == 1) patch.primitives = patch.vertices;
  return patch;
}

}  // namespace underpass::layer
