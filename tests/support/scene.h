// A scene as plain data, and the picture that comes of it.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "tests/support/shader_tools.h"
#include "tests/support/test_driver/journal.h"

namespace underpass::test {

// Width and height of every picture.
constexpr uint32_t kSize = 64;

using Vec4 = std::array<float, 4>;
using Distances = std::array<float, 8>;

// Four vec4 attributes, at locations 0 to 3.
struct Vertex {
  Vec4 position;
  Vec4 color;
  Distances distances;
};

struct Shader {
  Stage stage;
  Spirv code;
  std::string entryPoint = "main";
  std::vector<uint32_t> constants;  // Specialization, by constant id.
};

class Objects;
using Commands = std::function<void(Objects& objects, VkCommandBuffer commands)>;

// Colours are added, so that alpha counts how often a sample was drawn. Set 0 has a storage buffer
// of one uint per pixel at binding 0, and at binding 1 a mipmapped texture of the picture's size
// whose red channel is its level.
struct Draw {
  std::vector<Shader> shaders;
  std::vector<Vertex> vertices;
  VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  uint32_t controlPoints = 0;  // Other than 0: patches of this size, in place of the topology.
  VkPolygonMode polygonMode = VK_POLYGON_MODE_FILL;
  VkCompareOp depthCompare = VK_COMPARE_OP_ALWAYS;
  bool depthWrite = true;
  bool sampleShading = false;
  bool alphaToCoverage = false;
  bool rasterizerDiscard = false;
  // The pipeline then holds a misleading value, or none.
  std::vector<VkDynamicState> dynamic;
  bool inlineModules = false;
  const void* chain = nullptr;  // Of the pipeline.
  VkPipelineLayout layout{};    // In place of the scene's.
  VkPipelineCache cache{};
  std::function<void(VkGraphicsPipelineCreateInfo&)> edit;  // Of the finished create info.
  Commands commands;  // In place of one vkCmdDraw of all the vertices.
};

// How shaders reach the driver.
enum class Route { Whole, FastLinked, NestedAndOptimized, Objects, LinkedObjects, ObjectBinaries };

// One render pass, on colour cleared to 0 and depth cleared to 1.
struct Scene {
  std::vector<Draw> draws;
  VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
  bool colorAttachment = true;
  uint32_t capturedFloats = 0;  // The size of transform feedback buffer 0, for a single draw.
  Commands beforePass;
  bool secondaries = false;  // One for each draw. The occlusion count is then 0.
  int submissions = 1;
  Route route = Route::Whole;
  uint32_t layers = 1;
  uint32_t viewMask = 0;  // With one, the occlusion count is 0.
};

struct Sample {
  Vec4 color;
  float depth;

  bool drawn() const { return color != Vec4{} || depth != 1; }
};

struct Picture {
  uint32_t samplesPerPixel = 1;
  std::vector<Sample> samples;  // By layer, then row, then pixel, then sample.
  uint64_t occlusion = 0;       // Precise, over all draws.
  std::vector<uint32_t> storage;
  std::vector<float> captured;
  std::vector<ReceivedPipeline> received;  // What the driver got for each draw.

  const Sample& at(uint32_t x, uint32_t y, uint32_t sample = 0) const {
    return samples.at((y * kSize + x) * samplesPerPixel + sample);
  }
};

}  // namespace underpass::test
