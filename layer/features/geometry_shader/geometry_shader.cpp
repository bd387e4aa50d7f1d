// Topologies with adjacency come with the stage, so they are emulated even without its shader.

#include "layer/core/implementation.h"
#include "layer/services/prepass/emulated_stages.h"

namespace underpass::layer {
namespace {

bool hasAdjacency(std::optional<VkPrimitiveTopology> topology) {
  return topology >= VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY &&
         topology <= VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY;
}

void describe(const Device&, const GraphicsState& state, LoweringRequest& request) {
  request.state.fetchesVertices |= hasAdjacency(state.fixed.topology);
}

void vary(const GraphicsState& state, const PipelinePlan& plan, Program& program) {
  if (!state.fixed.topology && !plan.lowered.prepass &&
      !plan.request.has(spv::ExecutionModelTessellationControl) &&
      plan.request.state.raster.primitive != passes::Primitive::Points) {
    program.rules.push_back(
        {[](const Draw& it) { return hasAdjacency(it.state.topology); }, fetchVertices});
  }
}

// For a dynamic topology it only gives the class, and in a library it only holds a place.
void edit(PipelineBuild& build) {
  const auto* given = build.state.info().pInputAssemblyState;
  if (!given || !hasAdjacency(given->topology)) return;
  build.state.edit(&VkGraphicsPipelineCreateInfo::pInputAssemblyState).topology =
      given->topology <= VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY
          ? VK_PRIMITIVE_TOPOLOGY_LINE_STRIP
          : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
}

bool setsAdjacency(const CommandBuffer&, const Command& command) {
  const auto* it = command.tryAs<cmd::SetPrimitiveTopology>();
  return it && hasAdjacency(it->primitiveTopology);
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  if (!device.offer.alwaysLowers("geometry_shader"))
    return;  // The driver keeps it for other pipelines.
  addPipelineStep(device, {describe, vary, edit});
  device.stageMasks.emulated |= VK_PIPELINE_STAGE_GEOMETRY_SHADER_BIT;
  device.withhold(cmd::SetPrimitiveTopology::kId, setsAdjacency);
}

}  // namespace

extern const Implementation kGeometryShader{.attach = attach};

}  // namespace underpass::layer
