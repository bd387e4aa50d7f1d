// Line and point polygon modes, on drivers that only fill.

#include "tests/render/stages/triangles.h"

namespace underpass::test {
namespace {

using Wireframe = StageTest;
UNDERPASS_ON(Wireframe, Platform::Played, Platform::OwnStages);

using Fix = std::function<void(const FixedState&)>;

Recipe inPanel(uint32_t number, Recipe recipe, VkPolygonMode mode, const Fix& fix = {}) {
  recipe.polygonMode = mode;
  recipe.fix = [=](const FixedState& state) {
    state.viewports[0] = panel(number);
    if (fix) fix(state);
  };
  return recipe;
}

// Each recipe gets a panel, and draws the same triangles.
Script drawingEach(const std::vector<Recipe>& recipes,
                   const std::vector<Vec4>& vertices = overlappingTriangles(5)) {
  return [=](Studio& s) {
    s.beginPass();
    s.band("the first recipe");
    for (const Recipe& recipe : recipes) {
      s.use(recipe);
      s.draw(bindTriangles(s, vertices));
    }
    s.endPass();
  };
}

void expectAllDrawn(const Outcome& reference, size_t panels) {
  for (size_t i = 0; i < panels; ++i) {
    const auto pixels = std::span(reference.pixels)
                            .subspan(i * kPanelHeight * kWidth, size_t{kPanelHeight} * kWidth);
    EXPECT_GT(std::ranges::count_if(pixels, [](const Vec4& it) { return it[3] != 0; }), 2)
        << "panel " << i;
  }
}

TEST_P(Wireframe, EdgesAndCornersFromEachStage) {
  expectAllDrawn(
      compareOutlined(
          stack(),
          [](Stage geometry) {
            std::vector<Recipe> recipes;
            for (const Stage last : {Stage::Vertex, Stage::TessEval, geometry}) {
              recipes.push_back(inPanel(recipes.size(), trianglesFrom(last), VK_POLYGON_MODE_LINE));
              recipes.push_back(inPanel(recipes.size(), trianglesFrom(last, "gl_PointSize = 3;"),
                                        VK_POLYGON_MODE_POINT));
            }
            return drawingEach(recipes);
          }),
      6);
}

TEST_P(Wireframe, CullsByFacing) {
  std::vector<Recipe> recipes;
  recipes.reserve(8);
  for (uint32_t i = 0; i < 8; ++i) {
    recipes.push_back(inPanel(
        i, trianglesFrom(Stage::Vertex), VK_POLYGON_MODE_LINE, [=](const FixedState& state) {
          state.rasterization.cullMode = i == 7 ? VkFlags{VK_CULL_MODE_FRONT_AND_BACK} : 1 + i % 2;
          state.rasterization.frontFace = static_cast<VkFrontFace>(i / 2 % 2);
          if (i < 4) return;
          state.viewports[0].y += kPanelHeight;
          state.viewports[0].height = -state.viewports[0].height;
        }));
  }
  expectAllDrawn(compare(drawingEach(recipes)), 7);
}

TEST_P(Wireframe, FlatValuesAreThoseOfTheTriangle) {
  std::vector<Recipe> recipes;
  for (const bool last : {false, true}) {
    for (const auto topology :
         {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN,
          VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST}) {
      Recipe recipe = trianglesFrom(Stage::Vertex, "mark = gl_VertexIndex;");
      recipe.topology = topology;
      recipe.lastVertexProvokes = last;
      recipes.push_back(inPanel(recipes.size(), recipe, VK_POLYGON_MODE_LINE));
    }
  }
  expectAllDrawn(compare(drawingEach(recipes)), recipes.size());
}

TEST_P(Wireframe, EdgesHaveTheirTrianglesId) {
  const auto showing = [](const std::string& code, const std::string& shown) {
    return drawingEach(
        {inPanel(0, trianglesFrom(Stage::Vertex, code, shown), VK_POLYGON_MODE_LINE)});
  };
  expectSameOutcome(
      performNatively(showing("slope = 0; mark = gl_VertexIndex / 3;", "mark")),
      perform(stack(), showing("slope = 0; mark = gl_VertexIndex / 3;", "gl_PrimitiveID")));
}

TEST_P(Wireframe, LeavesLinesAlone) {
  Recipe recipe =
      inPanel(0, trianglesFrom(Stage::Vertex, "gl_PointSize = 1;"), VK_POLYGON_MODE_POINT);
  recipe.topology = VK_PRIMITIVE_TOPOLOGY_LINE_STRIP;
  recipe.cull = VK_CULL_MODE_FRONT_AND_BACK;
  const int before = journal().dispatches;
  compare(drawingEach({recipe}));
  EXPECT_EQ(journal().dispatches, before);
}

TEST_P(Wireframe, ClippingMakesEdgesAndCorners) {
  const std::string cuts =
      "gl_ClipDistance[0] = gl_Position.x + gl_Position.w * 0.3125; gl_PointSize = 1;";
  const std::string culls = "gl_CullDistance[0] = value.x - 0.7;";
  expectAllDrawn(
      compare(drawingEach({inPanel(0, trianglesFrom(Stage::Vertex, cuts), VK_POLYGON_MODE_LINE),
                           inPanel(1, trianglesFrom(Stage::Vertex, cuts), VK_POLYGON_MODE_POINT),
                           inPanel(2, trianglesFrom(Stage::Vertex, culls), VK_POLYGON_MODE_LINE),
                           inPanel(3, trianglesFrom(Stage::Vertex, culls, "gl_CullDistance[0] / 8"),
                                   VK_POLYGON_MODE_LINE)})),
      4);
}

// The edges that the view volume makes are not drawn.
TEST_P(Wireframe, FacingHoldsForACornerBehindTheEye) {
  std::vector<Recipe> recipes;
  for (const VkCullModeFlags cull : {VK_CULL_MODE_FRONT_BIT, VK_CULL_MODE_BACK_BIT}) {
    Recipe recipe = trianglesFrom(
        Stage::Vertex, "slope = 0; if (value.z > 0.6) gl_Position = vec4(0, 1, -1, -0.5);");
    recipe.cull = cull;
    recipe.fragment = R"(
      layout(location = 0) flat in float mark;
      layout(location = 0) out vec4 result;
      void main() { result = vec4(mark, gl_FrontFacing, 0, 1); })";
    recipes.push_back(inPanel(recipes.size(), recipe, VK_POLYGON_MODE_LINE));
  }
  expectAllDrawn(compare(drawingEach(recipes)), 2);
}

Fix biased(float constant, float slope, float clamp = 0, const Fix& more = {}) {
  return [=](const FixedState& state) {
    state.rasterization.depthBiasEnable = VK_TRUE;
    state.rasterization.depthBiasConstantFactor = constant;
    state.rasterization.depthBiasSlopeFactor = slope;
    state.rasterization.depthBiasClamp = clamp;
    if (more) more(state);
  };
}

TEST_P(Wireframe, TakesTheTrianglesDepthBias) {
  auto narrow = [](const FixedState& state) {
    state.viewports[0].minDepth = 0.25F;
    state.viewports[0].maxDepth = 0.5F;
  };
  for (const VkFormat format : {VK_FORMAT_D16_UNORM, VK_FORMAT_D32_SFLOAT}) {
    const float unit = format == VK_FORMAT_D16_UNORM ? 1000 : 500'000;
    const Recipe plain = trianglesFrom(Stage::Vertex);
    expectAllDrawn(
        compare(drawingEach({inPanel(0, plain, VK_POLYGON_MODE_LINE, biased(unit, 0)),
                             inPanel(1, plain, VK_POLYGON_MODE_LINE, biased(0, 4)),
                             inPanel(2, plain, VK_POLYGON_MODE_LINE, biased(-unit, -8, -0.125F)),
                             inPanel(3, plain, VK_POLYGON_MODE_LINE, biased(0, 4, 0, narrow)),
                             inPanel(4, trianglesFrom(Stage::Vertex, "gl_PointSize = 1;"),
                                     VK_POLYGON_MODE_POINT, biased(unit, 2))}),
                {.subpasses = 1, .depth = true, .depthFormat = format}),
        5);
  }
}

TEST_P(Wireframe, ABiasNeitherClipsNorUnclips) {
  const Canvas canvas{.subpasses = 1, .depth = true, .depthFormat = VK_FORMAT_D16_UNORM};
  expectAllDrawn(
      compare(
          drawingEach(
              {inPanel(0, trianglesFrom(Stage::Vertex, "gl_Position.z = 0;"), VK_POLYGON_MODE_LINE,
                       biased(-100, 0)),
               inPanel(1,
                       trianglesFrom(Stage::Vertex,
                                     "gl_Position = vec4(value.xy, value.y + 0.75, 1); slope = 0;"),
                       VK_POLYGON_MODE_LINE, biased(0, 0.001F))}),
          canvas),
      2);
}

TEST_P(Wireframe, TakesTheBiasWithNegativeDepths) {
  static constexpr VkPipelineViewportDepthClipControlCreateInfoEXT kControl{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT, nullptr, VK_TRUE};
  compare(drawingEach({inPanel(
              0, trianglesFrom(Stage::Vertex, "gl_Position.z -= gl_Position.w / 2;"),
              VK_POLYGON_MODE_LINE,
              biased(0, 4, 0, [](const FixedState& state) { state.viewport.pNext = &kControl; }))}),
          {.subpasses = 1, .depth = true});
}

// A face draws only where the other has not just drawn, so the picture shows their order too.
TEST_P(Wireframe, EachFaceHasItsOwnStencilState) {
  const Fix takingTurns = [](const FixedState& state) {
    state.tests.stencilTestEnable = VK_TRUE;
    state.tests.front = {.passOp = VK_STENCIL_OP_INVERT,
                         .compareOp = VK_COMPARE_OP_EQUAL,
                         .compareMask = 1,
                         .writeMask = 1};
    state.tests.back = {.passOp = VK_STENCIL_OP_ZERO,
                        .compareOp = VK_COMPARE_OP_EQUAL,
                        .compareMask = 1,
                        .writeMask = 1,
                        .reference = 1};
    state.rasterization.lineWidth = 3;
  };
  const Recipe filled = inPanel(0, trianglesFrom(Stage::Vertex), VK_POLYGON_MODE_FILL, takingTurns);
  const Script script = drawingEach(
      {inPanel(0, trianglesFrom(Stage::Vertex), VK_POLYGON_MODE_LINE, takingTurns), filled},
      overlappingTriangles(12));
  const Canvas canvas{.subpasses = 1, .depth = true, .depthFormat = VK_FORMAT_D32_SFLOAT_S8_UINT};
  Stack older = stack();
  older.hide = "fill_modes,dynamic_stencil_ops";
  expectSameOutcome(compare(script, canvas), perform(older, script, canvas));
}

TEST_P(Wireframe, StippleRunsAroundEachTriangle) {
  Recipe recipe = inPanel(0, trianglesFrom(Stage::Vertex), VK_POLYGON_MODE_LINE);
  recipe.stipple = 0x3f3f;
  compare(drawingEach({recipe}));
}

TEST_P(Wireframe, DynamicStateChangesFromDrawToDraw) {
  compare(
      [](Studio& s) {
        Recipe recipe = trianglesFrom(Stage::Vertex, "gl_PointSize = 2;");
        recipe.dynamic = {VK_DYNAMIC_STATE_POLYGON_MODE_EXT,    VK_DYNAMIC_STATE_VIEWPORT,
                          VK_DYNAMIC_STATE_CULL_MODE,           VK_DYNAMIC_STATE_FRONT_FACE,
                          VK_DYNAMIC_STATE_DEPTH_BIAS,          VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE,
                          VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, VK_DYNAMIC_STATE_STENCIL_REFERENCE};
        recipe.fix = [](const FixedState& state) {
          state.tests.front =
              state.tests.back = {.compareOp = VK_COMPARE_OP_EQUAL, .compareMask = 1};
        };
        s.use(recipe);
        const uint32_t vertices = bindTriangles(s, overlappingTriangles(5));
        s.beginPass();
        s.band("filled");
        vkCmdSetStencilReference(s.commands, VK_STENCIL_FACE_FRONT_BIT, 0);
        vkCmdSetStencilReference(s.commands, VK_STENCIL_FACE_BACK_BIT, 1);
        for (uint32_t i = 0; i < 8; ++i) {
          const VkViewport viewport = panel(i);
          vkCmdSetViewport(s.commands, 0, 1, &viewport);
          vkCmdSetCullMode(s.commands,
                           i == 2 || i == 7 ? VK_CULL_MODE_BACK_BIT : VK_CULL_MODE_NONE);
          vkCmdSetFrontFace(s.commands, static_cast<VkFrontFace>(i / 4));
          vkCmdSetDepthBiasEnable(s.commands, i % 2);
          if (i % 4 == 0) vkCmdSetDepthBias(s.commands, 0, 0, 1.0F + i);
          vkCmdSetStencilTestEnable(s.commands, i >= 4);
          // Last, so that the others are set while the layer's own pipeline is bound.
          UNDERPASS_EXT(s, vkCmdSetPolygonModeEXT)(s.commands, static_cast<VkPolygonMode>(i % 3));
          s.draw(vertices);
        }
        s.endPass();
      },
      {.subpasses = 1, .depth = true, .depthFormat = VK_FORMAT_D32_SFLOAT_S8_UINT});
}

TEST_P(Wireframe, FromLibraries) {
  Recipe recipe = inPanel(0, trianglesFrom(Stage::Vertex), VK_POLYGON_MODE_LINE);
  recipe.libraries = true;
  compare(drawingEach({recipe}), {.subpasses = 1});
}

}  // namespace
}  // namespace underpass::test
