// Random draws that mix captures, viewports, polygon modes, stores, distances and the stages.

#include <random>

#include "tests/render/stages/triangles.h"

namespace underpass::test {
namespace {

class MixedScene {
 public:
  MixedScene(Studio& s, uint32_t seed, Stage geometry)
      : s_(s), engine_(seed), stages_{Stage::Vertex, Stage::TessEval, geometry} {}

  void record() {
    s_.freshStores().bytes[1020] = std::byte{1};
    const Buffer captured = s_.output(4096, VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT);
    captured.bytes.back() = std::byte{1};
    s_.beginPass();
    for (uint32_t number = 0; number < 4; ++number) {
      const bool captures = oneIn(3);
      s_.use(recipe(number, captures));
      if (captures) {
        const VkDeviceSize start = VkDeviceSize{4000} * number, size = 16 * (3 + below(60));
        UNDERPASS_EXT(s_, vkCmdBindTransformFeedbackBuffersEXT)
        (s_.commands, 0, 1, &captured.handle, &start, &size);
      }
      setViewports(2 * number);
      bindTriangles(s_, overlappingTriangles(kTriangles, viewports_));
      UNDERPASS_EXT(s_, vkCmdSetPolygonModeEXT)(s_.commands, static_cast<VkPolygonMode>(below(3)));
      vkCmdSetCullMode(s_.commands, below(3));
      if (captures)
        UNDERPASS_EXT(s_, vkCmdBeginTransformFeedbackEXT)(s_.commands, 0, 0, nullptr, nullptr);
      for (uint32_t left = 1 + below(2); left > 0; --left) draw();
      if (captures)
        UNDERPASS_EXT(s_, vkCmdEndTransformFeedbackEXT)(s_.commands, 0, 0, nullptr, nullptr);
    }
    s_.endPass();
  }

 private:
  static constexpr uint32_t kTriangles = 12;

  uint32_t below(uint32_t bound) { return engine_() % bound; }
  bool oneIn(uint32_t bound) { return below(bound) == 0; }

  Recipe recipe(uint32_t number, bool captures) {
    viewports_ = oneIn(2) ? 1 : 2 + below(3);
    std::string code = "gl_PointSize = 2;";
    if (viewports_ > 1) code += "gl_ViewportIndex = choice;";
    // The order of a cut polygon's edges is open, so its values are the same on all of them.
    // Lavapipe draws the corners that a cut makes only in the first viewport.
    if (oneIn(2)) {
      code +=
          "slope = 0; gl_Position.z = gl_Position.w / 2;"
          "gl_ClipDistance[0] = 4 * choice + gl_Position.x + gl_Position.w * 0.3125;";
    }
    if (oneIn(4)) code += "gl_CullDistance[0] = value.x - 0.6;";
    if (oneIn(3))
      code += "atomicOr(stores[" + std::to_string(4 * number) +
              " + choice], 1 << int(4 * fract(value.w)));";
    if (captures) code += "kept = value;";
    Recipe made = trianglesFrom(
        stages_[below(3)], code, viewports_ > 1 ? "gl_ViewportIndex" : "0",
        captures ? "layout(location = 2, xfb_buffer = 0, xfb_offset = 0) out vec4 kept;" : "");
    made.viewports = viewports_;
    made.dynamic = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR,
                    VK_DYNAMIC_STATE_POLYGON_MODE_EXT, VK_DYNAMIC_STATE_CULL_MODE};
    return made;
  }

  void setViewports(uint32_t firstPanel) {
    for (uint32_t i = 0; i < viewports_; ++i) {
      const uint32_t row = firstPanel + below(2);
      VkViewport viewport = oneIn(2) ? panel(row) : panel(row, 32.0F * below(2), 32);
      viewport.minDepth = 0.25F * below(2);
      const VkRect2D scissor{
          {static_cast<int32_t>(below(16)), static_cast<int32_t>(row * kPanelHeight)},
          {48, kPanelHeight}};
      vkCmdSetViewport(s_.commands, i, 1, &viewport);
      vkCmdSetScissor(s_.commands, i, 1, &scissor);
    }
  }

  void draw() {
    std::vector<uint32_t> words;
    for (uint32_t i = 0; i < 3; ++i) {
      const uint32_t first = below(kTriangles - 4);
      words.insert(words.end(), {3 * (2 + below(3)), 1 + below(2), 3 * first, 0});
    }
    words.push_back(1 + below(3));
    VkBuffer buffer = s_.objects.bufferOf(words, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT).handle;
    if (oneIn(3)) return s_.draw(words[0], words[1], words[2]);
    // Lavapipe 22.3 applies a count to all later indirect draws too.
    isCounting_ |= oneIn(3);
    if (!isCounting_) return vkCmdDrawIndirect(s_.commands, buffer, 0, 3, 16);
    vkCmdDrawIndirectCount(s_.commands, buffer, 0, buffer, 48, 3, 16);
  }

  Studio& s_;
  std::mt19937 engine_;
  std::array<Stage, 3> stages_;
  uint32_t viewports_ = 1;
  bool isCounting_ = false;
};

class MixedScenes : public StageTest {};
INSTANTIATE_TEST_SUITE_P(Seed, MixedScenes, testing::Values(Platform::Played, Platform::OwnStages),
                         testing::PrintToStringParamName());

TEST_P(MixedScenes, AreTheNativeOnes) {
  for (uint32_t i = 0; i < 2 * testScale(); ++i) {
    const uint32_t seed = 2 * i + (GetParam() == Platform::Played);
    SCOPED_TRACE(seed);
    compareOutlined(stack(), [&](Stage geometry) {
      return [=](Studio& s) { MixedScene(s, seed, geometry).record(); };
    });
  }
}

}  // namespace
}  // namespace underpass::test
