// Several viewports, and Layer and ViewportIndex from any stage, on drivers with one viewport.

#include "tests/render/stages/triangles.h"

namespace underpass::test {
namespace {

using ManyViewports = StageTest;
UNDERPASS_ON(ManyViewports, Platform::Played, Platform::OwnStages, Platform::SwiftShader);

Recipe choosing(Stage last, const std::vector<VkViewport>& viewports,
                std::vector<VkRect2D> scissors = {}, const std::string& more = "") {
  Recipe recipe = trianglesFrom(last, "gl_ViewportIndex = choice;" + more, "gl_ViewportIndex");
  recipe.viewports = viewports.size();
  scissors.resize(viewports.size(), kEverywhere);
  recipe.fix = [=](const FixedState& state) {
    std::ranges::copy(viewports, state.viewports.begin());
    std::ranges::copy(scissors, state.scissors.begin());
  };
  return recipe;
}

// Two to a panel, with depth ranges of their own.
std::vector<VkViewport> sideBySide(uint32_t firstPanel, uint32_t count) {
  std::vector<VkViewport> all;
  for (uint32_t i = 0; i < count; ++i) {
    VkViewport& it = all.emplace_back(panel(firstPanel + i / 2, i % 2 ? 32 : 0, 32));
    it.minDepth = static_cast<float>(i) / 16;
    it.maxDepth = i % 3 ? 1 : 0.25F;
  }
  return all;
}

TEST_P(ManyViewports, SixteenWithTheirOwnScissorsAndDepthRanges) {
  std::vector<VkRect2D> scissors;
  scissors.reserve(16);
  for (int32_t i = 0; i < 16; ++i) scissors.push_back({{i % 2 * 32 + i, 0}, {12, kHeight}});
  for (const Stage last : kLastStages) {
    SCOPED_TRACE(static_cast<int>(last));
    compare([&](Studio& s) {
      s.use(choosing(last, sideBySide(0, 16), scissors));
      s.beginPass();
      s.band("the first panel");
      s.draw(bindTriangles(s, overlappingTriangles(40, 16)));
      s.endPass();
    });
  }
}

// Vulkan leaves this open, so the reference has the same viewports with empty scissors.
TEST_P(ManyViewports, ThoseThatAreNotSetDrawNothing) {
  const std::vector<VkViewport> cases[] = {
      {panel(0)}, sideBySide(0, 2), {panel(0), panel(0, 8, 32)}};
  for (const std::vector<VkViewport>& viewports : cases) {
    auto drawing = [](const Recipe& recipe) {
      return [=](Studio& s) {
        s.use(recipe);
        s.beginPass();
        s.band("the first panel");
        s.draw(bindTriangles(s, overlappingTriangles(12, 3)));
        s.endPass();
      };
    };
    std::vector<VkViewport> all = viewports;
    std::vector scissors(all.size(), kEverywhere);
    all.resize(3, panel(0));
    scissors.resize(3);
    expectSameOutcome(performNatively(drawing(choosing(Stage::Geometry, all, scissors))),
                      perform(stack(), drawing(choosing(Stage::Geometry, viewports))));
  }
}

TEST_P(ManyViewports, OverlappingOnesKeepTheOrder) {
  compare([](Studio& s) {
    s.beginPass();
    uint32_t number = 0;
    for (const Stage last : kLastStages) {
      enterPanel(s, "three that overlap");
      enterPanel(s, "one apart");
      s.use(choosing(
          last, {panel(number), panel(number, 8, 32), panel(number + 1), panel(number, 32, 32)}));
      s.draw(bindTriangles(s, overlappingTriangles(14, 4)));
      number += 2;
    }
    s.endPass();
  });
}

TEST_P(ManyViewports, DynamicOnesComeBackForOtherPipelines) {
  compare([](Studio& s) {
    Recipe chooser = choosing(Stage::Geometry, sideBySide(0, 4));
    Recipe plain = trianglesFrom(Stage::Vertex, "", "gl_ViewportIndex");
    plain.viewports = 4;
    plain.dynamic = chooser.dynamic = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const std::vector scissors(4, kEverywhere);
    std::vector viewports = sideBySide(0, 4);
    const uint32_t vertices = bindTriangles(s, overlappingTriangles(8, 4));
    s.beginPass();
    vkCmdSetViewport(s.commands, 0, 4, viewports.data());
    vkCmdSetScissor(s.commands, 0, 4, scissors.data());
    s.use(chooser);
    enterPanel(s, "the first two");
    enterPanel(s, "the last two");
    s.draw(vertices);

    enterPanel(s, "the first, which is set while the others are drawn to");
    enterPanel(s, "two that are set by themselves");
    viewports = sideBySide(2, 4);
    vkCmdSetViewport(s.commands, 0, 1, viewports.data());
    vkCmdSetViewport(s.commands, 2, 2, &viewports[2]);
    s.draw(6, 1, 6);
    s.use(plain);
    s.draw(vertices);
    s.endPass();
  });
}

TEST_P(ManyViewports, WithADynamicCount) {
  compare([](Studio& s) {
    Recipe recipe = choosing(Stage::Vertex, {});
    recipe.dynamic = {VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT};
    s.use(recipe);
    s.beginPass();
    for (uint32_t i = 0; i < 2; ++i) {
      enterPanel(s, i ? "two" : "one");
      const std::vector scissors(i + 1, kEverywhere);
      vkCmdSetViewportWithCount(s.commands, i + 1, sideBySide(i, i + 1).data());
      vkCmdSetScissorWithCount(s.commands, i + 1, scissors.data());
      s.draw(bindTriangles(s, overlappingTriangles(4, i + 1)));
    }
    s.endPass();
  });
}

TEST_P(ManyViewports, AndLayersFromAnyStage) {
  compare(
      [](Studio& s) {
        s.beginPass();
        uint32_t number = 0;
        for (const Stage last : kLastStages) {
          enterPanel(s, "each layer has its own viewport");
          s.use(choosing(last, {panel(number), panel(number, 0, 32), panel(number, 16, 48)}, {},
                         "gl_Layer = 2 - choice;"));
          s.draw(bindTriangles(s, overlappingTriangles(9, 3)));
          ++number;
        }
        s.endPass();
      },
      {.layers = 3});
}

// A driver may have Layer for shaders of SPIR-V 1.5 alone.
TEST_P(ManyViewports, LayersFromOldAndNewVertexShaders) {
  compare(
      [](Studio& s) {
        uint32_t number = 0;
        for (const std::vector<int>& versions : {std::vector{5}, {5, 0, 5}}) {
          s.beginPass();
          for (const int minor : versions) {
            enterPanel(s, "SPIR-V 1." + std::to_string(minor));
            Recipe recipe =
                trianglesFrom(Stage::Vertex, "gl_Layer = choice;", number == 3 ? "gl_Layer" : "0");
            recipe.spirvMinor = minor;
            recipe.fix = [=](const FixedState& state) { state.viewports[0] = panel(number); };
            s.use(recipe);
            s.draw(bindTriangles(s, overlappingTriangles(4, 2)));
            ++number;
          }
          s.endPass();
        }
      },
      {.layers = 2});
}

TEST(SuppliedFeatures, LeaveTheDriversOwnLayerOutputAlone) {
  const Script script = [](Studio& s) {
    Recipe recipe =
        trianglesFrom(Stage::Vertex, "gl_Layer = choice; kept = value;", "0",
                      "layout(location = 2, xfb_buffer = 0, xfb_offset = 0) out vec4 kept;");
    recipe.spirvMinor = 5;
    s.use(recipe);
    s.beginPass();
    s.band("above them", true);
    s.band("the triangles");
    s.draw(bindTriangles(s, overlappingTriangles(4, 2)));
    s.endPass();
  };
  Stack stack = stackOf(Platform::Played);
  stack.settings["DISABLE"] = "multi_viewport";
  expectSameOutcome(performNatively(script, {.layers = 2}), perform(stack, script, {.layers = 2}));
}

TEST_P(ManyViewports, SideEffectsHappenOnce) {
  compare([](Studio& s) {
    s.freshStores();
    s.use(choosing(Stage::Geometry, sideBySide(0, 4), {}, "atomicAdd(stores[choice], 1);"));
    s.beginPass();
    enterPanel(s, "the first two");
    s.draw(bindTriangles(s, overlappingTriangles(10, 4)));
    s.endPass();
  });
}

struct Cost {
  int draws, dispatches, waits;
};

Cost costOf(const Stack& stack, const Recipe& recipe, const Canvas& canvas = {}) {
  Cost cost{};
  perform(
      stack,
      [&](Studio& s) {
        const Cost before{journal().draws, journal().dispatches, journal().fenceWaits};
        s.use(recipe);
        s.beginPass();
        s.draw(bindTriangles(s, overlappingTriangles(400, 4)));
        s.endPass();
        s.flush();
        cost = {journal().draws - before.draws, journal().dispatches - before.dispatches,
                journal().fenceWaits - before.waits};
      },
      canvas);
  return cost;
}

TEST_P(ManyViewports, CostADrawEachUnlessTheyOverlap) {
  const Cost apart = costOf(stack(), choosing(Stage::Vertex, sideBySide(0, 4)));
  EXPECT_EQ(apart.draws, 4);
  EXPECT_EQ(apart.waits, 0);
  EXPECT_EQ(costOf(stack(), choosing(Stage::Vertex, std::vector(4, panel(0)))).draws, 1);
  const std::vector overlapping{panel(0), panel(0, 8), panel(0, 16), panel(0, 24)};
  EXPECT_EQ(costOf(stack(), choosing(Stage::Vertex, overlapping)).draws, 400);
  EXPECT_LE(
      costOf(stack(), choosing(Stage::Vertex, overlapping, {}, "gl_Layer = choice;"), {.layers = 4})
          .draws,
      16);

  Recipe plain = trianglesFrom(Stage::Vertex);
  plain.viewports = 4;
  EXPECT_EQ(costOf(stack(), plain).dispatches, 0);
}

}  // namespace
}  // namespace underpass::test
