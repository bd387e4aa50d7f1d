// Checks recorded commands, and counts those that an emulation adds.

#include <algorithm>
#include <tuple>

#include "tests/support/test_driver/divisors.h"
#include "tests/support/test_driver/memory.h"

namespace underpass::test::driver {
namespace {

void useStages(const Uses& uses, VkPipelineStageFlags2 stages) {
  uses.flags("VkPipelineStageFlagBits", static_cast<VkFlags>(stages));
  uses.feature("geometryShader", stages & VK_PIPELINE_STAGE_GEOMETRY_SHADER_BIT);
  uses.feature("tessellationShader",
               stages & (VK_PIPELINE_STAGE_TESSELLATION_CONTROL_SHADER_BIT |
                         VK_PIPELINE_STAGE_TESSELLATION_EVALUATION_SHADER_BIT));
}

void barrier(const Uses& uses, VkPipelineStageFlags stages) {
  record([](Journal& journal) { ++journal.barriers; });
  useStages(uses, stages);
}

void barrier1(const Uses& uses, VkPipelineStageFlags from, VkPipelineStageFlags to,
              VkDependencyFlags, uint32_t count, const VkMemoryBarrier* memory, auto...) {
  record([&](Journal& journal) {
    journal.lastBarrier = {from, to, count ? memory->dstAccessMask : 0};
  });
  barrier(uses, from | to);
}

void barrier2(const Uses& uses, const VkDependencyInfo* info) {
  VkPipelineStageFlags2 stages = 0;
  const auto add = [&](const auto* barriers, uint32_t count) {
    for (const auto& one : std::span(barriers, count))
      stages |= one.srcStageMask | one.dstStageMask;
  };
  add(info->pMemoryBarriers, info->memoryBarrierCount);
  add(info->pBufferMemoryBarriers, info->bufferMemoryBarrierCount);
  add(info->pImageMemoryBarriers, info->imageMemoryBarrierCount);
  barrier(uses, static_cast<VkFlags>(stages));
}

void dispatch(const Uses& uses, auto...) {
  runAddresses(uses, VK_PIPELINE_BIND_POINT_COMPUTE);
  record([](Journal& journal) { ++journal.dispatches; });
}

bool isPredicated(Device& device, VkCommandBuffer commands) {
  const std::lock_guard lock(device.mutex);
  return device.predicated.contains(commands);
}

void beginPredicate(VkCommandBuffer commands, const VkConditionalRenderingBeginInfoEXT* info) {
  Device& device = deviceOf(commands);
  device.beginPredicate(commands, info);
  const std::lock_guard lock(device.mutex);
  device.predicated.insert(commands);
}

void endPredicate(VkCommandBuffer commands) {
  Device& device = deviceOf(commands);
  device.endPredicate(commands);
  const std::lock_guard lock(device.mutex);
  device.predicated.erase(commands);
}

// A Raspberry Pi runs one workgroup where an indirect dispatch asks for none.
void dispatchIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset) {
  const Uses uses(commands, "vkCmdDispatchIndirect");
  Device& device = uses.device;
  dispatch(uses);
  if (device.played.plays(kEmptyDispatches) && !isPredicated(device, commands)) {
    const VkConditionalRenderingBeginInfoEXT ifEmpty{
        VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT, nullptr, buffer, offset,
        VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT};
    device.beginPredicate(commands, &ifEmpty);
    UNDERPASS_NEXT(device, vkCmdDispatch)(commands, 1, 1, 1);
    device.endPredicate(commands);
  }
  UNDERPASS_NEXT(device, vkCmdDispatchIndirect)(commands, buffer, offset);
}

void bindPipeline(const Uses& uses, VkPipelineBindPoint point, VkPipeline pipeline) {
  bindDivisors(uses, point, pipeline);
  bindAddresses(uses, point, pipeline);
}

void countDraw(const Uses& uses) {
  runAddresses(uses, VK_PIPELINE_BIND_POINT_GRAPHICS);
  record([](Journal& journal) { ++journal.draws; });
}

// The first instance is the argument at this place, after the command buffer.
template <size_t kPlace>
void draw(const Uses& uses, auto... arguments) {
  countDraw(uses);
  if (std::get<kPlace>(std::tuple(arguments...)) != 0) useFirstInstance(uses);
}

// What a buffer will hold is not known yet, so any first instance may be there.
void drawIndirect(const Uses& uses, VkBuffer, VkDeviceSize, uint32_t count, uint32_t) {
  countDraw(uses);
  if (count > 0) useFirstInstance(uses);
  uses.feature("multiDrawIndirect", count > 1);
}

void drawIndirectCount(const Uses& uses, VkBuffer, VkDeviceSize, VkBuffer, VkDeviceSize,
                       uint32_t most, uint32_t) {
  uses.feature("multiDrawIndirect", most > 1);
  countDraw(uses);
  useFirstInstance(uses);
  uses.feature("drawIndirectCount");
}

void setRange(const Uses& uses, uint32_t first, uint32_t count, const void*) {
  useViewports(uses, first + count);
}

void setCount(const Uses& uses, uint32_t count, const void*) { useViewports(uses, count); }

void setDepthBounds(const Uses& uses, VkBool32 enable) { uses.feature("depthBounds", enable); }

void setAlphaToOne(const Uses& uses, VkBool32 enable) { uses.feature("alphaToOne", enable); }

void setPatchState(const Uses& uses, auto...) { uses.feature("tessellationShader"); }

void setVertexInput(const Uses& uses, uint32_t bindingCount,
                    const VkVertexInputBindingDescription2EXT* bindings, uint32_t attributeCount,
                    const VkVertexInputAttributeDescription2EXT* attributes) {
  for (const auto& binding : std::span(bindings, bindingCount)) {
    uses.limit("maxVertexInputBindings", binding.binding + 1);
    if (binding.inputRate == VK_VERTEX_INPUT_RATE_INSTANCE) useDivisor(uses, binding.divisor);
  }
  setDivisors(uses, {bindings, bindingCount});
  for (const auto& attribute : std::span(attributes, attributeCount)) {
    uses.limit("maxVertexInputAttributes", attribute.location + 1);
  }
}

void bindVertices(const Uses& uses, uint32_t first, uint32_t count, const VkBuffer* buffers,
                  auto...) {
  uses.limit("maxVertexInputBindings", first + count);
  uses.feature("nullDescriptor", std::count(buffers, buffers + count, VkBuffer{}));
}

void bindVertices2(VkCommandBuffer commands, uint32_t first, uint32_t count,
                   const VkBuffer* buffers, const VkDeviceSize* offsets, const VkDeviceSize* sizes,
                   const VkDeviceSize* strides) {
  const Uses uses(commands, "vkCmdBindVertexBuffers2");
  bindVertices(uses, first, count, buffers);
  UNDERPASS_NEXT(uses.device, vkCmdBindVertexBuffers2)
  (commands, first, count, buffers, offsets, uses.device.lax.buffers ? nullptr : sizes, strides);
}

void bindIndices(const Uses& uses, VkBuffer buffer, VkDeviceSize, VkIndexType type) {
  uses.value("VkIndexType", type);
  uses.feature("nullDescriptor", buffer == VK_NULL_HANDLE);
}

void bindIndices2(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size,
                  VkIndexType type) {
  const Uses uses(commands, "vkCmdBindIndexBuffer2");
  bindIndices(uses, buffer, offset, type);
  UNDERPASS_NEXT(uses.device, vkCmdBindIndexBuffer2)
  (commands, buffer, offset, uses.device.lax.buffers ? VK_WHOLE_SIZE : size, type);
}

void beginQuery(const Uses& uses, VkQueryPool, uint32_t, VkQueryControlFlags, uint32_t stream) {
  useStream(uses, stream);
}

void beginPass(const Uses&, auto...) {
  record([](Journal& journal) { ++journal.passes; });
}

void beginRendering(const Uses& uses, const VkRenderingInfo* info) {
  uses.chain(info->pNext);
  uses.limit("maxColorAttachments", info->colorAttachmentCount);
  ReceivedRendering received{
      info->flags, {info->pColorAttachments, info->pColorAttachments + info->colorAttachmentCount}};
  for (const auto* attachment : {info->pDepthAttachment, info->pStencilAttachment}) {
    if (attachment) received.attachments.push_back(*attachment);
  }
  record([&](Journal& journal) { journal.renderings.push_back(received); });
  beginPass(uses);
}

void waitForFences(const Uses&, auto...) {
  record([](Journal& journal) { ++journal.fenceWaits; });
}

}  // namespace

std::span<const Hook> commandHooks() {
  static const Hook kHooks[] = {
      UNDERPASS_INSPECT(vkCmdPipelineBarrier, barrier1),
      UNDERPASS_INSPECT(vkCmdPipelineBarrier2, barrier2),
      UNDERPASS_INSPECT(vkCmdDispatch, dispatch),
      UNDERPASS_INSPECT(vkCmdDispatchBase, dispatch),
      UNDERPASS_HOOK(vkCmdDispatchIndirect, dispatchIndirect),
      UNDERPASS_HOOK(vkCmdBeginConditionalRenderingEXT, beginPredicate),
      UNDERPASS_HOOK(vkCmdEndConditionalRenderingEXT, endPredicate),
      UNDERPASS_INSPECT(vkCmdBindPipeline, bindPipeline),
      UNDERPASS_INSPECT(vkCmdDraw, draw<3>),
      UNDERPASS_INSPECT(vkCmdDrawIndexed, draw<4>),
      UNDERPASS_INSPECT(vkCmdDrawMultiEXT, draw<3>),
      UNDERPASS_INSPECT(vkCmdDrawMultiIndexedEXT, draw<3>),
      UNDERPASS_INSPECT(vkCmdDrawIndirectByteCountEXT, draw<1>),
      UNDERPASS_INSPECT(vkCmdDrawIndirect, drawIndirect),
      UNDERPASS_INSPECT(vkCmdDrawIndexedIndirect, drawIndirect),
      UNDERPASS_INSPECT(vkCmdDrawIndirectCount, drawIndirectCount),
      UNDERPASS_INSPECT(vkCmdDrawIndexedIndirectCount, drawIndirectCount),
      UNDERPASS_INSPECT(vkCmdSetViewport, setRange),
      UNDERPASS_INSPECT(vkCmdSetScissor, setRange),
      UNDERPASS_INSPECT(vkCmdSetViewportWithCount, setCount),
      UNDERPASS_INSPECT(vkCmdSetScissorWithCount, setCount),
      UNDERPASS_INSPECT(vkCmdSetPrimitiveTopology, useTopology),
      UNDERPASS_INSPECT(vkCmdSetPolygonModeEXT, usePolygonMode),
      UNDERPASS_INSPECT(vkCmdSetRasterizationStreamEXT, useStream),
      UNDERPASS_INSPECT(vkCmdSetDepthBoundsTestEnable, setDepthBounds),
      UNDERPASS_INSPECT(vkCmdSetAlphaToOneEnableEXT, setAlphaToOne),
      UNDERPASS_INSPECT(vkCmdSetPatchControlPointsEXT, setPatchState),
      UNDERPASS_INSPECT(vkCmdSetTessellationDomainOriginEXT, setPatchState),
      UNDERPASS_INSPECT(vkCmdSetVertexInputEXT, setVertexInput),
      UNDERPASS_INSPECT(vkCmdBindVertexBuffers, bindVertices),
      UNDERPASS_HOOK(vkCmdBindVertexBuffers2, bindVertices2),
      UNDERPASS_INSPECT(vkCmdBindIndexBuffer, bindIndices),
      UNDERPASS_HOOK(vkCmdBindIndexBuffer2, bindIndices2),
      UNDERPASS_INSPECT(vkCmdBeginQueryIndexedEXT, beginQuery),
      UNDERPASS_INSPECT(vkCmdBeginRendering, beginRendering),
      UNDERPASS_INSPECT(vkCmdBeginRenderPass, beginPass),
      UNDERPASS_INSPECT(vkCmdBeginRenderPass2, beginPass),
      UNDERPASS_INSPECT(vkWaitForFences, waitForFences),
  };
  return kHooks;
}

}  // namespace underpass::test::driver
