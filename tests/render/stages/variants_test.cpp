// Pipelines that are compiled at a draw.

#include "tests/render/stages/studio.h"

namespace underpass::test {
namespace {

TEST(Variants, UseTheApplicationsCacheEvenAfterItIsDestroyed) {
  Studio s(sharedDevice(stackOf(Platform::PoorLavapipe)), {});
  Objects early(s.objects.owner());
  VkPipelineCache cache = early.create(vkCreatePipelineCache, vkDestroyPipelineCache,
                                       {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO});
  s.use({.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
         .dynamic = {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY},
         .cache = cache});
  // Validation gives the driver other handles than the application has.
  VkPipelineCache received = journal().pipelines.back().at(0).cache;
  ASSERT_NE(received, VkPipelineCache{});
  early.clear();
  journal().pipelines.clear();
  s.beginPass();
  vkCmdSetPrimitiveTopology(s.commands, VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY);
  s.draw(8);
  s.endPass();
  s.finish();
  const auto variant = std::ranges::find(journal().pipelines, VK_SHADER_STAGE_VERTEX_BIT,
                                         [](const auto& stages) { return stages.at(0).stage; });
  ASSERT_NE(variant, journal().pipelines.end());
  EXPECT_EQ(variant->at(0).cache, received);
}

}  // namespace
}  // namespace underpass::test
