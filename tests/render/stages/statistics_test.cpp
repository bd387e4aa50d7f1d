// Pipeline statistics count the application's stages, and nothing of the layer's.

#include "tests/render/stages/patches.h"

namespace underpass::test {
namespace {

// In the order of their bits. The clipper's output and the fragments are for the driver to count.
struct Counts {
  uint64_t vertices, primitives, vertexShaders, geometryShaders, emitted, clipped;
  uint64_t patches, evaluations, computeShaders;

  std::vector<uint64_t> times(uint64_t n) const {
    return {n * vertices, n * primitives, n * vertexShaders, n * geometryShaders, n * emitted,
            n * clipped,  n * patches,    n * evaluations,   n * computeShaders};
  }
};
constexpr VkFlags kCounted = 0x7ff & ~(VK_QUERY_PIPELINE_STATISTIC_CLIPPING_PRIMITIVES_BIT |
                                       VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT);

// Twelve vertices are drawn, in one instance and in so many that the pass is split.
void expectCounts(const Recipe& recipe, const Counts& counts,
                  Platform platform = Platform::PoorLavapipe) {
  Stack stack = stackOf(platform);
  stack.settings["SCRATCH_MIB"] = "1";
  perform(stack, [&](Studio& s) {
    for (const uint32_t instances : {1, 2000}) {
      for (const bool isInside : {false, true}) {
        VkQueryPool pool = s.queries(VK_QUERY_TYPE_PIPELINE_STATISTICS, 1, kCounted);
        s.use(recipe);
        // Lavapipe 22.3 crashes in a query that begins without both kinds of pipeline.
        vkCmdBindPipeline(s.commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                          s.computePipeline("void main() {}"));
        if (isInside) s.beginPass();
        vkCmdBeginQuery(s.commands, pool, 0, 0);
        if (!isInside) s.beginPass();
        s.draw(12, instances);
        if (!isInside) s.endPass();
        vkCmdEndQuery(s.commands, pool, 0);
        if (isInside) s.endPass();
        EXPECT_EQ(s.resultsOf(pool, 9), counts.times(instances)) << "inside: " << isInside;
      }
    }
  });
}

TEST(Statistics, OfAGeometryShader) {
  expectCounts({.geometry = ledger("triangles, invocations = 2"),
                .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
               {12, 4, 12, 8, 24, 24, 0, 0, 0});
}

TEST(Statistics, OfAWireframe) {
  expectCounts(
      {.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, .polygonMode = VK_POLYGON_MODE_LINE},
      {12, 4, 12, 0, 0, 4, 0, 0, 0}, Platform::OwnStages);
}

TEST(Statistics, OfTessellation) {
  expectCounts(tiles("quads", "2"), {12, 4, 12, 0, 0, 32, 4, 36, 0});
}

TEST(Statistics, OfBoth) {
  Recipe recipe = tiles("quads", "2");
  recipe.geometry = ledger("triangles");
  expectCounts(recipe, {12, 4, 12, 32, 96, 96, 4, 36, 0});
}

TEST(Statistics, OfFragmentsAreTheDriversOwn) {
  const Script script = [](Studio& s) {
    VkQueryPool pool = s.queries(VK_QUERY_TYPE_PIPELINE_STATISTICS, 1,
                                 VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT |
                                     VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT);
    s.use({});
    vkCmdBeginQuery(s.commands, pool, 0, 0);
    drawingPatches({})(s);
    drawingPatches({.geometry = ledger("points")})(s);
    vkCmdEndQuery(s.commands, pool, 0);
    const std::vector<uint64_t> results = s.resultsOf(pool, 2);
    s.note({results.begin(), results.end()});
  };
  expectSameOutcome(performNatively(script), perform(stackOf(Platform::PoorLavapipe), script));
}

}  // namespace
}  // namespace underpass::test
