// The driver must never hear of patches.

#include "layer/core/implementation.h"
#include "layer/services/pipelines/pipelines.h"

namespace underpass::layer {
namespace {

void edit(PipelineBuild& build) {
  GraphicsState& state = build.state;
  // Any pipeline may list them.
  state.makeStatic(
      {VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT, VK_DYNAMIC_STATE_TESSELLATION_DOMAIN_ORIGIN_EXT});
  // By now only a library has it, and that only holds a place.
  const auto* given = state.info().pInputAssemblyState;
  if (given && given->topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST) {
    state.edit(&VkGraphicsPipelineCreateInfo::pInputAssemblyState).topology =
        VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;
  }
}

bool isOfPatches(const CommandBuffer&, const Command& command) {
  const auto* it = command.tryAs<cmd::SetPrimitiveTopology>();
  return !it || it->primitiveTopology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  if (!device.offer.alwaysLowers("tessellation_shader"))
    return;  // The driver keeps it for other pipelines.
  addPipelineStep(device, {.edit = edit});
  device.stageMasks.emulated |= VK_PIPELINE_STAGE_TESSELLATION_CONTROL_SHADER_BIT |
                                VK_PIPELINE_STAGE_TESSELLATION_EVALUATION_SHADER_BIT;
  for (const CommandId id : {cmd::SetPrimitiveTopology::kId, cmd::SetPatchControlPointsEXT::kId,
                             cmd::SetTessellationDomainOriginEXT::kId}) {
    device.withhold(id, isOfPatches);
  }
}

}  // namespace

extern const Implementation kTessellationShader{.attach = attach};

}  // namespace underpass::layer
