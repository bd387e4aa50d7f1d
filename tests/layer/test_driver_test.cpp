// The other tests prove nothing unless the test driver really hides features and objects to them.

#include <utility>

#include "tests/layer/messages.h"
#include "tests/support/programs.h"
#include "tests/support/renderer.h"

namespace underpass::test {
namespace {

Stack bare(const char* hide) { return {.layer = false, .validation = false, .hide = hide}; }

void expectViolation(const char* part) {
  const std::vector<std::string> violations = std::exchange(journal().violations, {});
  ASSERT_EQ(violations.size(), 1u);
  EXPECT_PRED2(contains, violations[0], part);
}

TEST(TestDriver, HidesFeaturesAndLimits) {
  const Instance instance(
      bare("clip_distance,cull_distance,sample_rate_shading,demote,varyings_above_64"));
  EXPECT_FALSE(instance.features().shaderClipDistance);
  EXPECT_FALSE(instance.features().shaderCullDistance);
  EXPECT_FALSE(instance.features().sampleRateShading);
  EXPECT_FALSE(instance.offers(VK_EXT_SHADER_DEMOTE_TO_HELPER_INVOCATION_EXTENSION_NAME));
  EXPECT_EQ(instance.limits().maxClipDistances, 0u);
  EXPECT_EQ(instance.limits().maxCullDistances, 0u);
  EXPECT_EQ(instance.limits().maxFragmentInputComponents, 64u);
}

TEST(TestDriver, HidesStages) {
  const Instance one(bare("geometry"));
  EXPECT_FALSE(one.features().geometryShader);
  EXPECT_TRUE(one.features().shaderTessellationAndGeometryPointSize);
  EXPECT_EQ(one.limits().maxGeometryOutputVertices, 0u);

  const Instance all(bare("geometry,tessellation,layer_output"));
  EXPECT_FALSE(all.features().tessellationShader);
  EXPECT_FALSE(all.features().shaderTessellationAndGeometryPointSize);
  EXPECT_FALSE(all.features().multiViewport);
  EXPECT_FALSE(all.offers(VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME));
  EXPECT_EQ(all.limits().maxTessellationPatchSize, 0u);
}

TEST(TestDriver, RefusesAHiddenStage) {
  Device device(bare("geometry"));
  EXPECT_THROW(Renderer(device, {.draws = {drawWith({.geometry = true}, {})}}), std::runtime_error);
  expectViolation("uses Geometry");
}

TEST(TestDriver, RefusesAHiddenFeature) {
  const VkPhysicalDeviceFeatures features{.shaderCullDistance = VK_TRUE};
  VkDevice device{};
  EXPECT_NE(Instance(bare("cull_distance")).createDevice(&features, nullptr, {}, &device),
            VK_SUCCESS);
  expectViolation("shaderCullDistance");
}

TEST(TestDriver, RefusesAHiddenCapability) {
  Device device(bare("clip_distance"));
  EXPECT_THROW(Objects(device).module(drawWith({}, {}).shaders[0].code), std::runtime_error);
  expectViolation("uses ClipDistance");
}

TEST(TestDriver, RefusesAHiddenBuiltInWithoutItsCapability) {
  Draw draw = drawWith({}, {});
  std::string text = disassemble(draw.shaders[0].code);
  const std::string capability = "OpCapability ClipDistance";
  draw.shaders[0].code = assemble(text.erase(text.find(capability), capability.size()));
  Device device(bare("clip_distance"));
  EXPECT_THROW(Renderer(device, {.draws = {draw}}), std::runtime_error);
  expectViolation("uses shaderClipDistance");
}

}  // namespace
}  // namespace underpass::test
