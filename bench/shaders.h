#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "examples/common/vector.h"

namespace underpass::bench {

using Code = std::span<const uint32_t>;

// A skinned mesh under four lights, without and with a clip distance.
extern const Code kSkinnedVertex, kClippedVertex, kLitFragment;
// The least that clips and draws.
extern const Code kTinyVertex, kFlatFragment;
// One colour a vertex, under a matrix in push constants. Each geometry shader fits between them.
extern const Code kPlainVertex, kTintedFragment, kCopyGeometry, kSpriteGeometry, kLoopGeometry;
// The same vertex shader with a capture of 28 bytes, and a copy for each of four viewports.
extern const Code kCapturedVertex, kViewsGeometry;
// Hills on patches of four, between the same two. The uniform buffer holds the level.
extern const Code kGroundControl, kGroundEvaluation;

inline constexpr float kIdentity[4][4]{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};

// Mirrors shaders/scene.glsl. The defaults move nothing, and cut away the screen's left tenth.
struct Scene {
  Scene();

  examples::Plane plane{{1, 0.05F, 0}, 0.8F};
  float lights[4][4]{{1, 1, -1, 2}, {-1, 1, -1, 1}, {1, -1, -2, 3}, {0, 0, -1, 1}};
  float matrices[5][4][4]{};
};

// A copy that no cache has seen: it has its own value of kSalt.
std::vector<uint32_t> neverSeen(Code code);

}  // namespace underpass::bench
