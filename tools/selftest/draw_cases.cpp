// The features of draw commands, and of the fixed stages.

#include "common/vk/chain.h"
#include "tools/selftest/cases.h"

namespace underpass::tools::selftest {
namespace {

constexpr uint32_t kStride = sizeof(VkDrawIndirectCommand);

void drawWithParameters(Canvas& canvas) {
  VkPipeline pipeline = canvas.pipeline({.vertex = R"(
    void main() {
      gl_Position = tileCorner(gl_InstanceIndex, gl_VertexIndex - gl_BaseVertex);
      colour = shade(gl_BaseVertex + 100 * gl_BaseInstance + gl_DrawID);
    })"});
  canvas.pass(pipeline, [](VkCommandBuffer commands) {
    for (uint32_t i = 0; i < 16; ++i) vkCmdDraw(commands, 6, 4, 5 * i, 4 * i);
  });
}

Shapes parameters() {
  return tilesOf(numbersBy([](uint32_t i) { return i / 4 * 405; }));
}

// Command i draws i + 1 tiles of row i.
VkBuffer staircase(Canvas& canvas) {
  std::vector<VkDrawIndirectCommand> commands(8);
  for (uint32_t i = 0; i < 8; ++i) commands[i] = {6 * (i + 1), 1, 48 * i, 0};
  return canvas.upload(VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, commands).handle;
}

template <uint32_t kRows>
Shapes stairs() {
  return tilesWhere([](uint32_t tile) { return tile % 8 <= tile / 8 && tile / 8 < kRows; });
}

void drawIndirectly(Canvas& canvas) {
  VkBuffer draws = staircase(canvas);
  canvas.pass(canvas.pipeline({.vertex = kTileVertex}),
              [&](VkCommandBuffer commands) { vkCmdDrawIndirect(commands, draws, 0, 8, kStride); });
}

void drawCounted(Canvas& canvas) {
  VkBuffer draws = staircase(canvas);
  VkBuffer count = canvas.upload(VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, std::vector{5U}).handle;
  canvas.pass(canvas.pipeline({.vertex = kTileVertex}), [&](VkCommandBuffer commands) {
    canvas.vk.CmdDrawIndirectCount(commands, draws, 0, count, 0, 8, kStride);
  });
}

// It draws the upper half, captures the lower, and then draws that by its count of bytes.
void drawCaptured(Canvas& canvas) {
  VkBuffer captured = canvas
                          .upload(VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
                                      VK_BUFFER_USAGE_VERTEX_BUFFER_BIT,
                                  std::vector<Vertex>(size_t{6} * kTiles))
                          .handle;
  VkBuffer counter = canvas
                         .upload(VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT |
                                     VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT,
                                 std::vector{0U})
                         .handle;
  VkPipeline pipeline = canvas.pipeline({.vertex = R"(
    layout(location = 1, xfb_offset = 0) out vec4 nextPosition;
    layout(location = 2, xfb_offset = 16) out vec4 nextColour;
    void main() {
      const uint tile = gl_VertexIndex / 6;
      gl_Position = tileCorner(tile, gl_VertexIndex);
      colour = shade(tile);
      nextPosition = tileCorner(tile + 32, gl_VertexIndex);
      nextColour = shade(tile + 32);
    })"});
  const VkDeviceSize start = 0;
  canvas.pass(pipeline, [&](VkCommandBuffer commands) {
    canvas.vk.CmdBindTransformFeedbackBuffersEXT(commands, 0, 1, &captured, &start, nullptr);
    canvas.vk.CmdBeginTransformFeedbackEXT(commands, 0, 0, nullptr, nullptr);
    vkCmdDraw(commands, 6 * 32, 1, 0, 0);
    canvas.vk.CmdEndTransformFeedbackEXT(commands, 0, 1, &counter, &start);
  });
  canvas.pass(
      canvas.pipeline(plainRecipe()),
      [&](VkCommandBuffer commands) {
        canvas.vk.CmdDrawIndirectByteCountEXT(commands, 1, 0, counter, 0, 0, sizeof(Vertex));
      },
      captured);
}

constexpr uint32_t kQueries = 8;

// Query i counts the triangles of i + 1 tiles. Its result then covers the first of them.
void drawQueried(Canvas& canvas) {
  VkQueryPool pool =
      canvas.device.create(vkCreateQueryPool, vkDestroyQueryPool,
                           VkQueryPoolCreateInfo{kStructureType<VkQueryPoolCreateInfo>, nullptr, 0,
                                                 VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT, kQueries});
  canvas.run([&](VkCommandBuffer commands) { vkCmdResetQueryPool(commands, pool, 0, kQueries); });
  canvas.pass(canvas.pipeline({.vertex = kTileVertex}), [&](VkCommandBuffer commands) {
    for (uint32_t i = 0; i < kQueries; ++i) {
      vkCmdBeginQuery(commands, pool, i, 0);
      vkCmdDraw(commands, 6 * (i + 1), 1, 0, 0);
      vkCmdEndQuery(commands, pool, i);
    }
  });
  uint32_t results[kQueries]{};
  offscreen::check(vkGetQueryPoolResults(canvas.device.handle(), pool, 0, kQueries, sizeof results,
                                         results, sizeof results[0], VK_QUERY_RESULT_WAIT_BIT),
                   "read the queries");
  canvas.draw(tilesOf(results));
}

Shapes queried() {
  return tilesOf(numbersBy([](uint32_t i) { return 2 * (i + 1); }, kQueries));
}

// Of 16 triangles, every third faces away. No corner is near the diamond of a pixel's centre.
template <class Add>
Shapes triangles(Add add) {
  Shapes shapes;
  for (uint32_t i = 0; i < 16; ++i) {
    const uint32_t row = i / 4;
    const auto x = float(i % 4 * 16), y = float(row * 16);
    add(shapes, i, Point{x + 2.125F, y + 2.125F}, Point{x + 14.125F, y + 4.125F},
        Point{x + 5.125F, y + 13.125F});
  }
  return shapes;
}

void drawWireframe(Canvas& canvas) {
  Recipe recipe = plainRecipe();
  recipe.polygonMode = VK_POLYGON_MODE_LINE;
  recipe.cullMode = VK_CULL_MODE_BACK_BIT;
  canvas.draw(triangles([](Shapes& shapes, uint32_t i, Point a, Point b, Point c) {
                if (i % 3 == 2) std::swap(b, c);
                shapes.add({a, b, c}, shade(i));
              }),
              recipe);
}

Shapes edges() {
  return triangles([](Shapes& shapes, uint32_t i, Point a, Point b, Point c) {
    shapes.areLines = true;
    if (i % 3 != 2) shapes.add({a, b, b, c, c, a}, shade(i));
  });
}

void drawDivided(Canvas& canvas) {
  const VkVertexInputBindingDivisorDescriptionEXT divisor{0, 3};
  const VkPipelineVertexInputDivisorStateCreateInfoEXT divisors{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT, nullptr, 1, &divisor};
  VkPipeline pipeline = canvas.pipeline({.vertex = R"(
    layout(location = 1) in vec4 given;
    void main() {
      gl_Position = tileCorner(gl_InstanceIndex, gl_VertexIndex);
      colour = given;
    })",
                                         .inputRate = VK_VERTEX_INPUT_RATE_INSTANCE,
                                         .nextOfVertexInput = &divisors});
  std::vector<Vertex> instances(kTiles);
  for (uint32_t i = 0; i < kTiles; ++i) instances[i].colour = shade(i);
  canvas.pass(
      pipeline,
      [](VkCommandBuffer commands) {
        for (const uint32_t first : {0, 32}) vkCmdDraw(commands, 6, 32, 0, first);
      },
      canvas.upload(VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, instances).handle);
}

Shapes divided() {
  return tilesOf(numbersBy([](uint32_t i) { return i / 32 * 32 + i % 32 / 3; }));
}

// The extension has no command. A device must only accept its name.
void drawTiles(Canvas& canvas) { canvas.draw({.vertex = kTileVertex}, 6 * kTiles); }

}  // namespace

std::vector<Case> drawCases() {
  return {
      {"draw_parameters", {"shaderDrawParameters"}, drawWithParameters, parameters},
      {"multi_draw_indirect", {"multiDrawIndirect"}, drawIndirectly, stairs<8>},
      {"draw_indirect_count",
       {VK_KHR_DRAW_INDIRECT_COUNT_EXTENSION_NAME, "multiDrawIndirect"},
       drawCounted,
       stairs<5>},
      {"transform_feedback", {"transformFeedback"}, drawCaptured, allTiles},
      {"primitives_generated_query",
       {"primitivesGeneratedQuery", "transformFeedback"},
       drawQueried,
       queried},
      {"fill_mode_non_solid", {"fillModeNonSolid"}, drawWireframe, edges},
      {"vertex_attribute_divisor",
       {VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME, "vertexAttributeInstanceRateDivisor"},
       drawDivided,
       divided},
      {"pipeline_library", {VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME}, drawTiles, allTiles},
  };
}

}  // namespace underpass::tools::selftest
