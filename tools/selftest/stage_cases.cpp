// The features of the shaders before the rasterizer.

#include <underpass/clip_planes.h>

#include <algorithm>

#include "tools/selftest/cases.h"

namespace underpass::tools::selftest {
namespace {

constexpr char kNumberingVertex[] = R"(
  layout(location = 1) out uint numbers;
  void main() { numbers = gl_VertexIndex + 100 * gl_InstanceIndex; })";

void drawClipped(Canvas& canvas) {
  canvas.draw({.vertex = R"(
    out float gl_ClipDistance[2];
    void main() {
      const uint tile = gl_VertexIndex / 6;
      const vec2 kept = vec2(tile % 6 + 1, tile / 8 % 6 + 1) - 6 * cornerOf(gl_VertexIndex);
      gl_Position = tileCorner(tile, gl_VertexIndex);
      gl_ClipDistance = float[](kept.x, kept.y);
      colour = shade(tile);
    })"},
              6 * kTiles);
}

Shapes clipped() {
  Shapes shapes;
  for (uint32_t tile = 0; tile < kTiles; ++tile) {
    const auto [x, y] = cellOf(tile);
    shapes.addRectangle({x + 1, y + 1}, {float(tile % 6 + 1), float(tile / 8 % 6 + 1)},
                        shade(tile));
  }
  return shapes;
}

// One corner that is not negative keeps a triangle whole.
void drawCulled(Canvas& canvas) {
  canvas.draw({.vertex = R"(
    out float gl_CullDistance[1];
    void main() {
      const uint tile = gl_VertexIndex / 6;
      gl_Position = tileCorner(tile, gl_VertexIndex);
      gl_CullDistance[0] = gl_VertexIndex % 3 < tile % 3 ? 1 : -1;
      colour = shade(tile);
    })"},
              6 * kTiles);
}

Shapes culled() {
  return tilesWhere([](uint32_t tile) { return tile % 3 != 0; });
}

void drawWithPlanes(Canvas& canvas) {
  const VkClipPlaneUNDERPASS planes[] = {{-1, 0, 0, 0.375F}, {0, -1, 0, 0.625F}};
  const VkPipelineClipPlanesCreateInfoUNDERPASS info{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS,
      .mask = 3,
      .planeCount = 2,
      .pPlanes = planes};
  canvas.draw({.vertex = kTileVertex, .next = &info}, 6 * kTiles);
}

Shapes cutByPlanes() {
  Shapes shapes;
  for (uint32_t tile = 0; tile < kTiles; ++tile) {
    const auto [x, y] = cellOf(tile);
    shapes.addRectangle({x + 1, y + 1},
                        {std::clamp(43 - x, 0.F, 6.F), std::clamp(51 - y, 0.F, 6.F)}, shade(tile));
  }
  return shapes;
}

// The upper half can be fused. The lower has a restart, so it is stored.
void drawGeometry(Canvas& canvas) {
  VkPipeline pipeline = canvas.pipeline({.vertex = kNumberingVertex,
                                         .geometry = R"(
    layout(lines) in;
    layout(triangle_strip, max_vertices = 4) out;
    layout(location = 1) in uint numbers[];
    void main() {
      const uint tile = numbers[0] / 100 * 32 + gl_PrimitiveIDIn;
      for (uint corner = 0; corner < 4 && tile % 5 != 2; ++corner) {
        gl_Position = tileCorner(tile, corner);
        colour = shade(numbers[1]);
        EmitVertex();
      }
    })",
                                         .topology = VK_PRIMITIVE_TOPOLOGY_LINE_STRIP,
                                         .restarts = true});
  const auto indices = numbersBy([](uint32_t i) { return i == 17 ? ~0U : i; }, 35);
  VkBuffer buffer = canvas.upload(VK_BUFFER_USAGE_INDEX_BUFFER_BIT, indices).handle;
  canvas.pass(pipeline, [&](VkCommandBuffer commands) {
    vkCmdDraw(commands, 33, 1, 0, 0);
    vkCmdBindIndexBuffer(commands, buffer, 0, VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexed(commands, 35, 1, 0, 0, 1);
  });
}

Shapes emitted() {
  Shapes shapes;
  for (uint32_t tile = 0; tile < kTiles; ++tile) {
    const uint32_t end = tile < 32 ? tile + 1 : 100 + tile - 31 + (tile < 48 ? 0 : 2);
    if (tile % 5 != 2) shapes.addTile(tile, end);
  }
  return shapes;
}

// Sixteen saws, whose teeth are the tessellator's segments.
void drawPatches(Canvas& canvas) {
  canvas.draw({.vertex = kNumberingVertex,
               .control = R"(
    layout(vertices = 1) out;
    layout(location = 1) in uint numbers[];
    layout(location = 1) patch out uint number;
    void main() {
      const float level = 2 << gl_PrimitiveID % 3;
      gl_TessLevelOuter = float[](level, level, level, level);
      gl_TessLevelInner = float[](level, level);
      number = numbers[0];
    })",
               .evaluation = R"(
    layout(quads) in;
    layout(location = 1) patch in uint number;
    void main() {
      const float level = gl_TessLevelInner[0];
      const vec2 steps = round(gl_TessCoord.xy * level);
      const vec2 size = vec2(16, int(steps.x) % 2 == 0 ? 4 : 12);
      gl_Position = at(vec2(number % 4, number / 4) * 16 + steps / level * size);
      colour = shade(number);
    })",
               .topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST},
              16);
}

Shapes saws() {
  Shapes shapes;
  for (uint32_t patch = 0; patch < 16; ++patch) {
    const uint32_t level = 2 << patch % 3, width = 16 / level, row = patch / 4;
    for (uint32_t i = 0; i < level; ++i) {
      const auto left = float(patch % 4 * 16 + i * width), right = left + float(width),
                 top = float(row * 16);
      const Point lowerLeft{left, top + (i % 2 == 0 ? 4.F : 12.F)};
      const Point lowerRight{right, top + (i % 2 == 0 ? 12.F : 4.F)};
      shapes.add({{left, top}, {right, top}, lowerLeft, lowerRight, {right, top}, lowerLeft},
                 shade(patch));
    }
  }
  return shapes;
}

void drawSizedPoints(Canvas& canvas) {
  canvas.draw({.vertex = kNumberingVertex,
               .geometry = R"(
    layout(lines) in;
    layout(points, max_vertices = 1) out;
    void main() {
      gl_Position = at(cellOf(gl_PrimitiveIDIn) + 4);
      gl_PointSize = 2 + 2 * (gl_PrimitiveIDIn % 3);
      colour = shade(gl_PrimitiveIDIn);
      EmitVertex();
    })",
               .topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST},
              2 * kTiles);
}

Shapes sizedPoints() {
  Shapes shapes;
  for (uint32_t tile = 0; tile < kTiles; ++tile) {
    const auto [x, y] = cellOf(tile);
    const auto half = float(1 + tile % 3);
    shapes.addRectangle({x + 4 - half, y + 4 - half}, {2 * half, 2 * half}, shade(tile));
  }
  return shapes;
}

void drawStores(Canvas& canvas) {
  const auto stores =
      canvas.upload(VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, std::vector<uint32_t>(kTiles));
  canvas.setStorage({stores.handle, 0, VK_WHOLE_SIZE});
  canvas.draw({.vertex = R"(
    layout(binding = 1) buffer Stores { uint stores[]; };
    void main() {
      atomicMax(stores[gl_VertexIndex / 3], gl_VertexIndex);
      gl_Position = tileCorner(0, gl_VertexIndex % 3);
      colour = vec4(0);
    })"},
              3 * kTiles);
  showWords(canvas, stores);
}

Shapes stored() {
  return tilesOf(numbersBy([](uint32_t i) { return 3 * i + 2; }));
}

void drawStreams(Canvas& canvas) {
  const auto captured = canvas.upload(VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT,
                                      std::vector<uint32_t>(kTiles));
  VkPipeline pipeline = canvas.pipeline({.vertex = kNumberingVertex,
                                         .geometry = R"(
    layout(lines) in;
    layout(points, max_vertices = 2) out;
    layout(location = 1, stream = 0, xfb_buffer = 0, xfb_offset = 0) out uint first;
    layout(location = 2, stream = 1, xfb_buffer = 1, xfb_offset = 0) out uint second;
    void main() {
      gl_Position = vec4(4, 4, 0, 1);
      colour = vec4(0);
      first = gl_PrimitiveIDIn;
      EmitStreamVertex(0);
      second = 100 + gl_PrimitiveIDIn;
      if (gl_PrimitiveIDIn % 2 == 0) EmitStreamVertex(1);
    })",
                                         .topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST});
  canvas.pass(pipeline, [&](VkCommandBuffer commands) {
    const VkBuffer buffers[] = {captured.handle, captured.handle};
    const VkDeviceSize offsets[] = {0, 128}, sizes[] = {128, 128};
    canvas.vk.CmdBindTransformFeedbackBuffersEXT(commands, 0, 2, buffers, offsets, sizes);
    canvas.vk.CmdBeginTransformFeedbackEXT(commands, 0, 0, nullptr, nullptr);
    vkCmdDraw(commands, 64, 1, 0, 0);
    canvas.vk.CmdEndTransformFeedbackEXT(commands, 0, 0, nullptr, nullptr);
  });
  showWords(canvas, captured);
}

Shapes streamed() {
  return tilesOf(numbersBy([](uint32_t i) {
    return i < 32 ? i : i < 48 ? 100 + 2 * (i - 32) : 0;
  }));
}

// Each quarter of the picture gets every fourth of 16 squares.
constexpr char kQuarterCorner[] = R"(
  vec4 quarterCorner(uint square, uint corner) {
    return at(vec2(square % 4, square / 4) * 16 + 2 + 12 * cornerOf(corner));
  })";

void drawInViewports(Canvas& canvas) {
  canvas.draw({.vertex = kNumberingVertex,
               .geometry = std::string(kQuarterCorner) + R"(
    layout(lines) in;
    layout(triangle_strip, max_vertices = 4) out;
    void main() {
      for (uint corner = 0; corner < 4; ++corner) {
        gl_Position = quarterCorner(gl_PrimitiveIDIn / 4, corner);
        gl_ViewportIndex = gl_PrimitiveIDIn % 4;
        colour = shade(gl_PrimitiveIDIn);
        EmitVertex();
      }
    })",
               .topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
               .viewports = {{{0, 0}, {32, 32}},
                             {{32, 0}, {32, 32}},
                             {{0, 32}, {32, 32}},
                             {{32, 32}, {32, 32}}}},
              2 * kTiles);
}

void drawInLayers(Canvas& canvas) {
  canvas.draw({.vertex = std::string(kQuarterCorner) + R"(
    void main() {
      const int number = gl_VertexIndex / 6;
      gl_Position = quarterCorner(number / 4, gl_VertexIndex);
      gl_ViewportIndex = number % 2;
      gl_Layer = number / 2 % 2;
      colour = shade(number);
    })",
               .viewports = {{{0, 0}, {32, 32}}, {{32, 0}, {32, 32}}}},
              6 * kTiles);
}

Shapes quarters() {
  Shapes shapes;
  for (uint32_t i = 0; i < kTiles; ++i)
    shapes.addTile(i % 2 * 4 + i / 2 % 2 * 32 + i / 4 % 4 + i / 16 * 8, i);
  return shapes;
}

}  // namespace

std::vector<Case> stageCases() {
  return {
      {"clip_distance", {"shaderClipDistance"}, drawClipped, clipped},
      {"cull_distance", {"shaderCullDistance"}, drawCulled, culled},
      {VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME,
       {VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME},
       drawWithPlanes,
       cutByPlanes},
      {"geometry_shader", {"geometryShader"}, drawGeometry, emitted},
      {"tessellation_shader", {"tessellationShader"}, drawPatches, saws},
      {"stage_point_size",
       {"shaderTessellationAndGeometryPointSize", "geometryShader", "largePoints"},
       drawSizedPoints,
       sizedPoints},
      {"vertex_stores", {"vertexPipelineStoresAndAtomics"}, drawStores, stored},
      {"geometry_streams",
       {"geometryStreams", "transformFeedback", "geometryShader"},
       drawStreams,
       streamed},
      {"multi_viewport", {"multiViewport", "geometryShader"}, drawInViewports, quarters},
      {"viewport_index_layer",
       {VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME, "multiViewport"},
       drawInLayers,
       quarters,
       2},
  };
}

}  // namespace underpass::tools::selftest
