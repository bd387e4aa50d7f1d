// Emulated draws that wait for something earlier in their own render pass.

#include "tests/render/stages/patches.h"

namespace underpass::test {
namespace {

using Dependencies = StageTest;
UNDERPASS_ON_ALL(Dependencies);

constexpr auto kStrip = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;

// Binds the depth attachment at set 1, and returns the layout for that.
VkPipelineLayout sampleDepth(Studio& s) {
  constexpr auto kType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  VkDescriptorSetLayout setLayout = s.setLayout({{0, kType, 1, VK_SHADER_STAGE_ALL_GRAPHICS}});
  const VkDescriptorImageInfo image{
      s.objects.create(vkCreateSampler, vkDestroySampler, {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO}),
      s.depth.view, VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL};
  VkDescriptorSet set = s.set(setLayout, kType, {}, &image);
  VkPipelineLayout layout = s.pipelineLayout({s.storesLayout, setLayout});
  vkCmdBindDescriptorSets(s.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 1, 1, &set, 0,
                          nullptr);
  return layout;
}

TEST_P(Dependencies, AnEvaluationShaderSamplesTheDepthOfAnEarlierSubpass) {
  const Outcome reference = compare(
      [](Studio& s) {
        Recipe sampling = tiles();
        sampling.evaluation = evaluationShader("quads", R"(
          layout(set = 1, binding = 0) uniform sampler2DArray depth;
          void main() { tile(vec4(texelFetch(depth, ivec3(4 * gl_PrimitiveID + 3, 2, 0), 0).r)); })");
        sampling.layout = sampleDepth(s);
        sampling.subpass = 1;
        s.beginPass();
        s.band("depth");
        s.use({.topology = kStrip, .writesDepth = true});
        s.draw(6);
        vkCmdNextSubpass(s.commands, VK_SUBPASS_CONTENTS_INLINE);
        s.band("its samples");
        s.use(sampling);
        s.draw(12);
        s.endPass();
      },
      {.subpasses = 2, .depth = true});
  EXPECT_EQ(reference.pixels[kBandHeight * kWidth][3], 0.5F);
  EXPECT_EQ(reference.pixels[kBandHeight * kWidth + 12][3], 1);
}

TEST_P(Dependencies, AGeometryShaderReadsWhatAFragmentShaderStored) {
  for (const VkPipelineStageFlags stages :
       {VK_PIPELINE_STAGE_GEOMETRY_SHADER_BIT, VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT}) {
    compare(
        [](Studio& s) {
          s.freshStores(1);
          s.beginPass();
          for (uint32_t subpass = 0; subpass < 3; ++subpass) {
            if (subpass > 0) vkCmdNextSubpass(s.commands, VK_SUBPASS_CONTENTS_INLINE);
            s.band("one point more than all before");
            s.use({.geometry = geometryShader("points", "points, max_vertices = 64", R"(
                     layout(set = 0, binding = 0) readonly buffer Counts { uint count; };
                     void main() { for (int i = 0; i <= count; ++i) put(vec2(i, 0) + 0.5, colors[0]); })"),
                   .fragment = R"(
                     layout(location = 0) out vec4 result;
                     void main() { atomicAdd(stores[0], 1); result = vec4(1); })",
                   .subpass = subpass});
            s.draw(1);
          }
          s.endPass();
        },
        {.subpasses = 3, .awaiting = stages});
  }
}

TEST_P(Dependencies, OnlyOnesThatReachAKernelSplitThePass) {
  const auto partsAwaiting = [](VkPipelineStageFlags stages) {
    int parts = 0;
    compare(
        [&](Studio& s) {
          const int before = journal().passes;
          s.beginPass();
          s.band("both subpasses");
          s.use({});
          s.draw(3);
          vkCmdNextSubpass(s.commands, VK_SUBPASS_CONTENTS_INLINE);
          Recipe second = tiles();
          second.subpass = 1;
          s.use(second);
          s.draw(3);
          s.endPass();
          s.flush();
          parts = journal().passes - before;
        },
        {.subpasses = 2, .awaiting = stages});
    return parts;
  };
  EXPECT_EQ(partsAwaiting(VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT), 1);
  EXPECT_EQ(partsAwaiting(VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT), 2);
}

}  // namespace
}  // namespace underpass::test
