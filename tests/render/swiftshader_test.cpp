// SwiftShader offers both features, with two faults that forced emulation cures.

#include <gtest/gtest.h>

#include "tests/support/compare.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace underpass::test {
namespace {

Stack forced() {
  return {.driver = Driver::SwiftShader, .hide = "", .emulate = "clip_distance,cull_distance"};
}

void expectFaultIsCured(const Scene& scene) {
  const Picture reference = renderReference(scene);
  const Stack bare{.driver = Driver::SwiftShader, .layer = false, .hide = ""};
  EXPECT_NE(difference(reference, renderOn(bare, scene)), "") << "SwiftShader has been fixed";
  expectSame(reference, renderOn(forced(), scene));
}

TEST(SwiftShader, ClipsWithoutAFragmentShader) {
  expectFaultIsCured({.draws = {drawWith({.fragment = ""}, rectangle({.planes = {kDiagonal}}))}});
}

TEST(SwiftShader, CullsByEachDistanceAlone) {
  // Every vertex of the first triangle is outside, but not all by the same distance.
  expectFaultIsCured({.draws = {drawWith({.clip = 0, .cull = 2},
                                         {vertexAt(4, 4, {-1, 1}), vertexAt(28, 4, {1, -1}),
                                          vertexAt(4, 52, {-1, -1}), vertexAt(36, 4, {1, -1}),
                                          vertexAt(60, 4, {1, -1}), vertexAt(36, 52, {-1, -1})})}});
}

TEST(SwiftShader, ClipsPerSample) {
  expectAsNative(
      {.draws = {drawWith({.clip = 8}, rectangle({.planes = octagon(), .perspective = true}))},
       .samples = VK_SAMPLE_COUNT_4_BIT},
      forced());
}

}  // namespace
}  // namespace underpass::test
