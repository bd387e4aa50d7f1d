// Checks the state of a graphics pipeline, apart from its shaders.

#include <algorithm>

#include "tests/support/test_driver/uses.h"

namespace underpass::test::driver {
namespace {

bool isDynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state) {
  const VkPipelineDynamicStateCreateInfo* dynamic = info.pDynamicState;
  return dynamic &&
         std::ranges::count(std::span(dynamic->pDynamicStates, dynamic->dynamicStateCount), state);
}

bool takesVertices(const VkGraphicsPipelineCreateInfo& info) {
  return (partsOf(info) & VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT) &&
         !std::ranges::count(std::span(info.pStages, info.stageCount), VK_SHADER_STAGE_MESH_BIT_EXT,
                             &VkPipelineShaderStageCreateInfo::stage);
}

void useVertexInput(const Uses& uses, const VkGraphicsPipelineCreateInfo& info) {
  if (info.pInputAssemblyState) useTopology(uses, info.pInputAssemblyState->topology);
  const VkPipelineVertexInputStateCreateInfo* input = vertexInputOf(info);
  if (!input) return;
  uses.chain(input->pNext);
  for (const auto& attribute :
       std::span(input->pVertexAttributeDescriptions, input->vertexAttributeDescriptionCount)) {
    uses.limit("maxVertexInputAttributes", attribute.location + 1);
    uses.limit("maxVertexInputBindings", attribute.binding + 1);
  }
  for (const auto& one : divisorsOf(*input)) useDivisor(uses, one.divisor);
}

// Returns whether the pipeline may rasterize.
bool useRasterization(const Uses& uses, const VkGraphicsPipelineCreateInfo& info) {
  const VkPipelineRasterizationStateCreateInfo* state = info.pRasterizationState;
  if (!state) return true;
  uses.chain(state->pNext);
  if (!isDynamic(info, VK_DYNAMIC_STATE_POLYGON_MODE_EXT)) usePolygonMode(uses, state->polygonMode);
  if (const auto* stream = findInChain<VkPipelineRasterizationStateStreamCreateInfoEXT>(
          state->pNext, VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT)) {
    useStream(uses, stream->rasterizationStream);
  }
  if (state->rasterizerDiscardEnable &&
      !isDynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE)) {
    return false;
  }
  if (info.pViewportState && !isDynamic(info, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT)) {
    uses.chain(info.pViewportState->pNext);
    useViewports(uses, info.pViewportState->viewportCount);
  }
  return true;
}

void useFragmentState(const Uses& uses, const VkGraphicsPipelineCreateInfo& info) {
  if (const VkPipelineMultisampleStateCreateInfo* state = info.pMultisampleState) {
    uses.feature("sampleRateShading", state->sampleShadingEnable);
    uses.feature("alphaToOne", state->alphaToOneEnable);
  }
  // Without a depth attachment the pointer may be anything, so it is followed only if need be.
  if (uses.device.played.lacks("depthBounds") && info.pDepthStencilState) {
    uses.feature("depthBounds", info.pDepthStencilState->depthBoundsTestEnable);
  }
}

}  // namespace

void useTopology(const Uses& uses, VkPrimitiveTopology topology) {
  uses.feature("tessellationShader", topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST);
  uses.feature("geometryShader",
               topology >= VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY &&
                   topology <= VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY);
}

void usePolygonMode(const Uses& uses, VkPolygonMode mode) {
  uses.feature("fillModeNonSolid", mode != VK_POLYGON_MODE_FILL);
}

void useViewports(const Uses& uses, uint32_t count) { uses.feature("multiViewport", count > 1); }

void useStream(const Uses& uses, uint32_t stream) { uses.feature("geometryStreams", stream > 0); }

void useDivisor(const Uses& uses, uint32_t divisor) {
  uses.feature("vertexAttributeInstanceRateZeroDivisor", divisor == 0);
  uses.limit("maxVertexAttribDivisor", divisor);
}

VkGraphicsPipelineLibraryFlagsEXT partsOf(const VkGraphicsPipelineCreateInfo& info) {
  if (const auto* library = findInChain<VkGraphicsPipelineLibraryCreateInfoEXT>(
          info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT)) {
    return library->flags;
  }
  const auto* linked = findInChain<VkPipelineLibraryCreateInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  return (linked && linked->libraryCount) || (info.flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR)
             ? 0
             : ~0u;
}

const VkPipelineVertexInputStateCreateInfo* vertexInputOf(
    const VkGraphicsPipelineCreateInfo& info) {
  const bool isStatic = takesVertices(info) && !isDynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT);
  return isStatic ? info.pVertexInputState : nullptr;
}

std::span<const VkVertexInputBindingDivisorDescription> divisorsOf(
    const VkPipelineVertexInputStateCreateInfo& input) {
  const auto* state = findInChain<VkPipelineVertexInputDivisorStateCreateInfo>(
      input.pNext, VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO);
  if (!state) return {};
  return {state->pVertexBindingDivisors, state->vertexBindingDivisorCount};
}

void useFixedState(const Uses& uses, const VkGraphicsPipelineCreateInfo& info) {
  if (const VkPipelineDynamicStateCreateInfo* dynamic = info.pDynamicState) {
    for (const auto state : std::span(dynamic->pDynamicStates, dynamic->dynamicStateCount)) {
      uses.value("VkDynamicState", state);
    }
  }
  if (takesVertices(info)) useVertexInput(uses, info);
  const VkGraphicsPipelineLibraryFlagsEXT parts = partsOf(info);
  const bool rasterizes =
      !(parts & VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT) ||
      useRasterization(uses, info);
  if (rasterizes && (parts & VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT)) {
    useFragmentState(uses, info);
  }
}

}  // namespace underpass::test::driver
