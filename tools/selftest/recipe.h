#pragma once

#include <optional>

#include "tools/offscreen/device.h"

namespace underpass::tools::selftest {

// A pipeline, with its shaders as GLSL. Each has the functions of shapes.h, and each before the
// rasterizer has the flat output `colour`, but for a control shader.
struct Recipe {
  std::string vertex, control, evaluation, geometry;
  std::string fragment = "void main() { pixel = colour; }";
  VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;  // A patch has one point.
  bool restarts = false;
  VkPolygonMode polygonMode = VK_POLYGON_MODE_FILL;
  VkCullModeFlags cullMode = VK_CULL_MODE_NONE;
  std::vector<VkRect2D> viewports{{{0, 0}, {64, 64}}};
  // Its one binding, if it has one, holds the Vertex of shapes.h.
  std::optional<VkVertexInputRate> inputRate;
  const void* nextOfVertexInput = nullptr;
  const void* next = nullptr;
};

// Draws the Vertex of shapes.h as it is.
Recipe plainRecipe();

VkPipeline createPipeline(offscreen::Device& device, const Recipe& recipe, VkPipelineLayout layout,
                          VkRenderPass renderPass);

}  // namespace underpass::tools::selftest
