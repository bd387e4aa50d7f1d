// What `lowerPipeline` assumes of the list of passes, and what follows from its rows.

#include <gtest/gtest.h>

#include "passes/distances/lower_distances.h"
#include "passes/pipeline/inspect_module.h"
#include "passes/pipeline/passes.h"
#include "tests/ir/modules.h"

namespace underpass::test {
namespace {

TEST(PassList, SaysWhenEachPassAppliesAndWhatItDependsOn) {
  const std::span<const passes::Pass> all = passes::allPasses();
  EXPECT_EQ(all.back().name, passes::kDistancesPass);
  for (const passes::Pass& pass : all.first(all.size() - 1)) {
    EXPECT_TRUE(pass.isAskedFor || pass.isNeededBy) << pass.name;
    EXPECT_NE(!pass.runOnStage, !pass.runOnPipeline) << pass.name;
    // Or a pipeline would be made from the stand-in.
    EXPECT_TRUE(pass.isNeededBy || !pass.dropCapabilities) << pass.name;
  }
}

TEST(PassList, TellsWhichModulesNeedLowering) {
  struct Row {
    std::string_view feature;
    Stage stage;
    const char* source;
  };
  const Row rows[] = {
      {"clip_distance", Stage::Vertex, "void main() { gl_ClipDistance[0] = 1; }"},
      {"cull_distance", Stage::Vertex, "void main() { gl_CullDistance[0] = 1; }"},
      {"draw_parameters", Stage::Vertex, "void main() { gl_PointSize = gl_DrawID; }"},
      {"geometry_shader", Stage::Geometry,
       "layout(points) in; layout(points, max_vertices = 1) out; void main() {}"},
      {"tessellation_shader", Stage::TessEval, "layout(quads) in; void main() {}"},
      {"unknown_to_the_passes", Stage::Vertex, nullptr}};
  for (const Row& user : std::span(rows).first(std::size(rows) - 1)) {
    const Spirv code = compileGlsl(user.stage, std::string("#version 460\n") + user.source);
    for (const Row& emulated : rows) {
      SCOPED_TRACE(std::string(emulated.feature) + " for " + user.source);
      auto facts = passes::inspectModule(code, {.emulated = {emulated.feature}});
      ASSERT_TRUE(facts);
      EXPECT_EQ(facts->needsLowering, &user == &emulated);
      EXPECT_EQ(facts->standIn.empty(), &user != &emulated);
    }
  }
}

TEST(Blame, NamesOnlyTheInnermostShader) {
  const auto fail = [] { ir::unsupported("no room"); };
  EXPECT_EQ(errorOf([&] {
              passes::blame({.name = "outer"}, [&] { passes::blame({.name = "inner"}, fail); });
            }),
            "unsupported: no room, in inner");
}

}  // namespace
}  // namespace underpass::test
