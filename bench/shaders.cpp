#include "bench/shaders.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace underpass::bench {
namespace {

constexpr uint32_t kSalt = std::bit_cast<uint32_t>(0.0123F);

constexpr uint32_t kSkinnedVertexWords[] = {
#include "bench/shaders/skinned.vert.inc"
};
constexpr uint32_t kClippedVertexWords[] = {
#include "bench/shaders/clipped.vert.inc"
};
constexpr uint32_t kLitFragmentWords[] = {
#include "bench/shaders/lit.frag.inc"
};
constexpr uint32_t kTinyVertexWords[] = {
#include "bench/shaders/tiny.vert.inc"
};
constexpr uint32_t kFlatFragmentWords[] = {
#include "bench/shaders/flat.frag.inc"
};
constexpr uint32_t kPlainVertexWords[] = {
#include "bench/shaders/plain.vert.inc"
};
constexpr uint32_t kTintedFragmentWords[] = {
#include "bench/shaders/tinted.frag.inc"
};
constexpr uint32_t kCopyGeometryWords[] = {
#include "bench/shaders/copy.geom.inc"
};
constexpr uint32_t kSpriteGeometryWords[] = {
#include "bench/shaders/sprite.geom.inc"
};
constexpr uint32_t kCapturedVertexWords[] = {
#include "bench/shaders/captured.vert.inc"
};
constexpr uint32_t kViewsGeometryWords[] = {
#include "bench/shaders/views.geom.inc"
};
constexpr uint32_t kLoopGeometryWords[] = {
#include "bench/shaders/loop.geom.inc"
};
constexpr uint32_t kGroundControlWords[] = {
#include "bench/shaders/ground.tesc.inc"
};
constexpr uint32_t kGroundEvaluationWords[] = {
#include "bench/shaders/ground.tese.inc"
};

}  // namespace

const Code kSkinnedVertex = kSkinnedVertexWords;
const Code kClippedVertex = kClippedVertexWords;
const Code kLitFragment = kLitFragmentWords;
const Code kTinyVertex = kTinyVertexWords;
const Code kFlatFragment = kFlatFragmentWords;
const Code kPlainVertex = kPlainVertexWords;
const Code kTintedFragment = kTintedFragmentWords;
const Code kCopyGeometry = kCopyGeometryWords;
const Code kSpriteGeometry = kSpriteGeometryWords;
const Code kCapturedVertex = kCapturedVertexWords;
const Code kViewsGeometry = kViewsGeometryWords;
const Code kLoopGeometry = kLoopGeometryWords;
const Code kGroundControl = kGroundControlWords;
const Code kGroundEvaluation = kGroundEvaluationWords;

Scene::Scene() {
  for (auto& matrix : matrices) {
    for (int i = 0; i < 4; ++i) matrix[i][i] = 1;
  }
}

std::vector<uint32_t> neverSeen(Code code) {
  static uint32_t copies = 0;
  std::vector<uint32_t> copy(code.begin(), code.end());
  const auto salt = std::ranges::find(copy, kSalt);
  if (salt == copy.end()) throw std::runtime_error("a shader does not use kSalt");
  *salt += ++copies;
  return copy;
}

}  // namespace underpass::bench
