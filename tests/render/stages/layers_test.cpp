// Layer, ViewportIndex and occlusion queries.

#include "tests/render/stages/studio.h"

namespace underpass::test {
namespace {

using Layers = StageTest;
UNDERPASS_ON_ALL(Layers);
using ReplayedLayers = StageTest;
UNDERPASS_ON(ReplayedLayers, Platform::PoorLavapipe, Platform::SwiftShader);
using Viewports = StageTest;
UNDERPASS_ON(Viewports, Platform::OwnTessellation);

constexpr uint32_t kLayers = 3;

// Sends each instance's triangles to the slice with its number.
Recipe sliced() {
  return {.geometry = geometryShader("triangles", "triangle_strip, max_vertices = 3", R"(
            void main() {
              for (int i = 0; i < 3; ++i) {
                gl_Position = gl_in[i].gl_Position;
                color = colors[i];
                gl_Layer = int(colors[0].g);
                EmitVertex();
              }
            })"),
          .fragment = R"(
            layout(location = 0) flat in vec4 color;
            layout(location = 0) out vec4 result;
            void main() { result = vec4(color.b, color.g, gl_Layer, 1); })",
          .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
}

void expectEveryLayerDrawn(const Outcome& outcome) {
  for (uint32_t layer = 0; layer < kLayers; ++layer) {
    EXPECT_EQ(outcome.pixels[(layer * kHeight + 1) * kWidth + 2][1], layer);
  }
}

void fillEachSlice(Studio& s) {
  s.use(sliced());
  s.beginPass(0, true);
  s.band("every slice");
  s.draw(12, kLayers);
  s.band("the last slice");
  s.draw(6, 1, 0, kLayers - 1);
  s.band("a pipeline that does not write Layer");
  s.use({.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP});
  s.draw(8);
  s.endPass();
}

TEST_P(Layers, OfAnArray) { expectEveryLayerDrawn(compare(fillEachSlice, {.layers = kLayers})); }

TEST_P(Layers, OfAVolumeThatStartsUndefined) {
  expectEveryLayerDrawn(
      compare(fillEachSlice, {.layers = kLayers, .volume = true, .subpasses = 1}));
}

TEST_P(Layers, BesideAnInputAttachmentThatNoShaderReads) {
  expectEveryLayerDrawn(compare(fillEachSlice, {.layers = kLayers, .subpasses = 1, .input = true}));
}

TEST_P(ReplayedLayers, OneThatDoesNotExistIsTheFirst) {
  for (const uint32_t layers : {1, 2}) {
    const Outcome outcome = perform(stack(),
                                    [](Studio& s) {
                                      s.use(sliced());
                                      s.beginPass();
                                      s.draw(3, 1, 0, 5);
                                      s.endPass();
                                    },
                                    {.layers = layers});
    EXPECT_EQ(outcome.pixels[kWidth + 2], (Vec4{100, 5, 5, 1}));
  }
}

// Lavapipe reads layer 0 by itself, so there is no native reference.
TEST_P(ReplayedLayers, EachReadsItsOwnInputAttachment) {
  const Outcome outcome = perform(
      stack(),
      [](Studio& s) {
        constexpr auto kInput = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
        VkDescriptorSetLayout inputs = s.setLayout({{0, kInput, 1, VK_SHADER_STAGE_FRAGMENT_BIT}});
        const VkDescriptorImageInfo picture{{}, s.view, VK_IMAGE_LAYOUT_GENERAL};
        VkDescriptorSet set = s.set(inputs, kInput, {}, &picture);
        Recipe reading = sliced();
        reading.fragment = R"(
          layout(set = 1, binding = 0, input_attachment_index = 0) uniform subpassInput earlier;
          layout(location = 0) out vec4 result;
          void main() { result = vec4(0, 0, 100 * subpassLoad(earlier).g, 0); })";
        reading.subpass = 1;
        reading.layout = s.pipelineLayout({s.storesLayout, inputs});
        vkCmdBindDescriptorSets(s.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, reading.layout, 1, 1,
                                &set, 0, nullptr);
        s.beginPass();
        s.band("drawn and read");
        s.use(sliced());
        s.draw(3, kLayers);
        vkCmdNextSubpass(s.commands, VK_SUBPASS_CONTENTS_INLINE);
        s.use(reading);
        s.draw(3, kLayers);
        s.endPass();
      },
      {.layers = kLayers, .subpasses = 2, .input = true});
  for (uint32_t layer = 0; layer < kLayers; ++layer) {
    EXPECT_EQ(outcome.pixels[(layer * kHeight + 1) * kWidth + 2][2], 100.5F * layer + 2);
  }
}

TEST_P(Layers, InASecondary) {
  expectEveryLayerDrawn(compare(
      [](Studio& s) {
        VkCommandBuffer secondary = s.secondary([&] {
          s.use(sliced());
          s.band("every slice");
          s.draw(12, kLayers);
        });
        s.beginPass(VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
        vkCmdExecuteCommands(s.commands, 1, &secondary);
        s.endPass();
      },
      {.layers = kLayers, .subpasses = 1}));
}

TEST_P(Layers, ClearsAndOcclusionQueries) {
  const Script script = [](Studio& s) {
    VkQueryPool pool = s.queries(VK_QUERY_TYPE_OCCLUSION, 3);
    const auto count = [&](uint32_t query, const std::function<void()>& record) {
      vkCmdBeginQuery(s.commands, pool, query, VK_QUERY_CONTROL_PRECISE_BIT);
      record();
      vkCmdEndQuery(s.commands, pool, query);
    };
    s.use(sliced());
    s.beginPass();
    s.band("drawn, then partly cleared");
    count(0, [&] { s.draw(12, kLayers); });
    const VkClearAttachment color{
        VK_IMAGE_ASPECT_COLOR_BIT, 0, {.color = {.float32 = {5, 6, 7, 8}}}};
    const VkClearRect areas[] = {{{{8, 0}, {6, 4}}, 1, 2}, {{{20, 0}, {6, 4}}, 0, 1}};
    vkCmdClearAttachments(s.commands, 1, &color, 2, areas);
    s.band("one slice");
    count(1, [&] { s.draw(6, 1, 0, 1); });
    s.endPass();
    s.band("a query around the pass");
    count(2, [&] {
      s.beginPass();
      s.draw(9, kLayers);
      s.endPass();
    });
    constexpr VkQueryResultFlags kWait = VK_QUERY_RESULT_WAIT_BIT;
    vkCmdCopyQueryPoolResults(s.commands, pool, 0, 3,
                              s.output(3, VK_BUFFER_USAGE_TRANSFER_DST_BIT).handle, 0, 4, kWait);
    s.flush();
    std::vector<uint32_t> counts(3);
    UNDERPASS_CHECK(
        vkGetQueryPoolResults(s.objects.device(), pool, 0, 3, 12, counts.data(), 4, kWait));
    EXPECT_GT(counts[0], counts[1]);
    s.note(counts);
  };
  expectEveryLayerDrawn(compare(script, {.layers = kLayers}));
}

TEST_P(Viewports, EachPrimitiveChoosesItsOwn) {
  compare([](Studio& s) {
    s.use({.geometry =
               geometryShader("points, invocations = 3", "triangle_strip, max_vertices = 4", R"(
             void main() {
               for (int i = 0; i < 4; ++i) {
                 gl_ViewportIndex = gl_InvocationID;
                 put(vec2(i / 2 * 8, i % 2 * 4), colors[0]);
               }
             })"),
           .fragment = R"(
             layout(location = 0) flat in vec4 color;
             layout(location = 0) out vec4 result;
             void main() { result = vec4(color.b, gl_ViewportIndex, 0, 1); })",
           .dynamic = {VK_DYNAMIC_STATE_VIEWPORT},
           .viewports = 3});
    const VkViewport viewports[] = {
        {0, 0, kWidth, kHeight, 0, 1}, {16, 0, 32, kHeight, 0, 1}, {32, 2, 16, kHeight, 0, 1}};
    vkCmdSetViewport(s.commands, 0, 3, viewports);
    s.beginPass();
    s.band("three viewports");
    s.draw(2);
    s.endPass();
  });
}

}  // namespace
}  // namespace underpass::test
