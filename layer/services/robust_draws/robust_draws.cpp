#include "layer/core/implementation.h"
#include "layer/services/prepass/emulated_stages.h"

namespace underpass::layer {
namespace {

bool overrunsIndices(const Draw& draw) {
  const BoundState::Bound& bound = draw.buffer.state().bound;
  if (bound.indexBuffer.buffer == VK_NULL_HANDLE) return true;
  const VkDeviceSize each = bound.indexType == VK_INDEX_TYPE_UINT32   ? 4
                            : bound.indexType == VK_INDEX_TYPE_UINT16 ? 2
                                                                      : 1;
  const VkDeviceSize indices = bytesIn(draw.buffer.device, bound.indexBuffer) / each;
  bool overruns = false;
  forEachDirectDraw(*draw.command, [&](const DirectDraw& it) {
    overruns |= it.count > 0 && VkDeviceSize{it.firstIndex} + it.count > indices;
  });
  return overruns;
}

bool isBeyondDriver(const Draw& draw) {
  if (!draw.command) return false;
  if (isIndexed(*draw.command) && overrunsIndices(draw)) return true;
  // The limit of such an attribute depends on the first instance, which only the GPU knows.
  return draw.state.vertexInput && draw.state.vertexInput->divides() &&
         !firstInstanceOf(*draw.command);
}

bool readsNullVertices(const Draw& draw) {
  const std::vector<BoundBuffer>& bound = draw.buffer.state().bound.vertexBuffers;
  return draw.state.vertexInput &&
         std::ranges::any_of(draw.state.vertexInput->attributes, [&](const auto& it) {
           return it.binding < bound.size() && bound[it.binding].isBound &&
                  bound[it.binding].buffer == VK_NULL_HANDLE;
         });
}

void vary(const GraphicsState& state, const PipelinePlan& plan, Program& program) {
  if (plan.lowered.prepass || !state.stage(VK_SHADER_STAGE_VERTEX_BIT)) return;
  program.rules.push_back({isBeyondDriver, fetchVertices});
  // A shader that checks its attributes takes a null buffer for an empty one.
  if (plan.request.state.robustness.hasNullDescriptors && !plan.lowered.drawInputs.limitsLocation) {
    program.rules.push_back({readsNullVertices, fetchVertices});
  }
}

void attach(Device& device, const VkDeviceCreateInfo&) { addPipelineStep(device, {.vary = vary}); }

}  // namespace

extern const Implementation kRobustDraws{.attach = attach};

}  // namespace underpass::layer
