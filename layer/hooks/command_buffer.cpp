// The life of command buffers, and the state that feeding their draws depends on.

#include "layer/hooks/hook.h"
#include "layer/pipeline/planes_request.h"

namespace underpass::layer {
namespace {

VkResult createPool(Device& device, VkDevice handle, const VkCommandPoolCreateInfo* info,
                    const VkAllocationCallbacks* allocator, VkCommandPool* pool) {
  const VkResult result = device.next.CreateCommandPool(handle, info, allocator, pool);
  const auto& families = device.capabilities.driver().queueFamilies;
  if (result == VK_SUCCESS && device.followsCommands() &&
      (families.at(info->queueFamilyIndex).queueFlags & VK_QUEUE_GRAPHICS_BIT)) {
    device.commandBuffers.addPool(*pool);
  }
  return result;
}

void destroyPool(Device& device, VkDevice handle, VkCommandPool pool,
                 const VkAllocationCallbacks* allocator) {
  device.commandBuffers.removePool(pool);
  device.next.DestroyCommandPool(handle, pool, allocator);
}

VkResult allocate(Device& device, VkDevice handle, const VkCommandBufferAllocateInfo* info,
                  VkCommandBuffer* buffers) {
  const VkResult result = device.next.AllocateCommandBuffers(handle, info, buffers);
  if (result == VK_SUCCESS) {
    device.commandBuffers.add(info->commandPool, {buffers, info->commandBufferCount});
  }
  return result;
}

void release(Device& device, VkDevice handle, VkCommandPool pool, uint32_t count,
             const VkCommandBuffer* buffers) {
  device.commandBuffers.remove(pool, {buffers, count});
  device.next.FreeCommandBuffers(handle, pool, count, buffers);
}

VkResult begin(Device& device, VkCommandBuffer handle, const VkCommandBufferBeginInfo* info) {
  device.commandBuffers.begin(device, handle);
  return device.next.BeginCommandBuffer(handle, info);
}

VkResult end(Device& device, VkCommandBuffer handle) {
  const VkResult result = device.next.EndCommandBuffer(handle);
  const Recording* recording = device.commandBuffers.find(handle);
  return result == VK_SUCCESS && recording ? recording->result() : result;
}

void execute(Device& device, VkCommandBuffer handle, uint32_t count,
             const VkCommandBuffer* secondaries) {
  device.next.CmdExecuteCommands(handle, count, secondaries);
  if (Recording* recording = device.commandBuffers.find(handle)) recording->afterSecondaries();
}

void bindPipeline(Device& device, VkCommandBuffer handle, VkPipelineBindPoint point,
                  VkPipeline pipeline) {
  Recording* recording = device.commandBuffers.find(handle);
  if (recording && point == VK_PIPELINE_BIND_POINT_GRAPHICS) {
    recording->shaders() = {.movesSamples = recording->shaders().movesSamples};
    recording->feedFrom(device.fedPipelines.find(pipeline));
  }
  device.next.CmdBindPipeline(handle, point, pipeline);
}

void bindBuffers(Device& device, VkCommandBuffer handle, uint32_t first, uint32_t count,
                 const VkBuffer* buffers, const VkDeviceSize* offsets) {
  if (Recording* recording = device.commandBuffers.find(handle)) {
    recording->vertexState().noteBuffers(first, count, buffers, offsets, nullptr, nullptr);
  }
  device.next.CmdBindVertexBuffers(handle, first, count, buffers, offsets);
}

template <auto Next>
void bindBuffers2(Device& device, VkCommandBuffer handle, uint32_t first, uint32_t count,
                  const VkBuffer* buffers, const VkDeviceSize* offsets, const VkDeviceSize* sizes,
                  const VkDeviceSize* strides) {
  if (Recording* recording = device.commandBuffers.find(handle)) {
    recording->vertexState().noteBuffers(first, count, buffers, offsets, sizes, strides);
  }
  (device.next.*Next)(handle, first, count, buffers, offsets, sizes, strides);
}

void setVertexInput(Device& device, VkCommandBuffer handle, uint32_t bindingCount,
                    const VkVertexInputBindingDescription2EXT* bindings, uint32_t attributeCount,
                    const VkVertexInputAttributeDescription2EXT* attributes) {
  if (Recording* recording = device.commandBuffers.find(handle)) {
    recording->vertexState().noteInput({bindings, bindingCount}, {attributes, attributeCount});
  }
  device.next.CmdSetVertexInputEXT(handle, bindingCount, bindings, attributeCount, attributes);
}

void setControlPoints(Device& device, VkCommandBuffer handle, uint32_t count) {
  if (Recording* recording = device.commandBuffers.find(handle)) recording->setPatchVertices(count);
  device.next.CmdSetPatchControlPointsEXT(handle, count);
}

void setClipPlanes(Device& device, VkCommandBuffer handle, uint32_t mask, uint32_t count,
                   const VkClipPlaneUNDERPASS* planes) {
  Recording* recording = device.commandBuffers.find(handle);
  if (!recording) return;
  ir::Result<passes::ClipPlanes> request =
      planesRequest({.mask = mask, .planeCount = count, .pPlanes = planes});
  if (request) return recording->setPlanes(tableOf(*request));
  recording->fail(VK_ERROR_UNKNOWN, "vkCmdSetClipPlanesUNDERPASS: " + request.error().message);
}

}  // namespace

std::span<const Hook> commandBufferHooks() {
  constexpr auto kFollows = &Device::followsCommands;
  constexpr auto kActive = &Device::feedsDraws;
  static const Hook hooks[] = {
      {UNDERPASS_HOOK(vkCreateCommandPool, createPool), kFollows},
      {UNDERPASS_HOOK(vkDestroyCommandPool, destroyPool), kFollows},
      {UNDERPASS_HOOK(vkAllocateCommandBuffers, allocate), kFollows},
      {UNDERPASS_HOOK(vkFreeCommandBuffers, release), kFollows},
      {UNDERPASS_HOOK(vkBeginCommandBuffer, begin), kFollows},
      {UNDERPASS_HOOK(vkEndCommandBuffer, end), kFollows},
      {UNDERPASS_HOOK(vkCmdExecuteCommands, execute), kFollows},
      {UNDERPASS_HOOK(vkCmdBindPipeline, bindPipeline), kFollows},
      {UNDERPASS_HOOK(vkCmdBindVertexBuffers, bindBuffers), kActive},
      {UNDERPASS_FORWARDING_HOOK(CmdBindVertexBuffers2, bindBuffers2), kActive},
      {UNDERPASS_FORWARDING_HOOK(CmdBindVertexBuffers2EXT, bindBuffers2), kActive},
      {UNDERPASS_HOOK(vkCmdSetVertexInputEXT, setVertexInput), kActive},
      {UNDERPASS_HOOK(vkCmdSetPatchControlPointsEXT, setControlPoints), kActive},
      {UNDERPASS_HOOK(vkCmdSetClipPlanesUNDERPASS, setClipPlanes), &Device::hasPlanesExtension,
       true},
  };
  return hooks;
}

}  // namespace underpass::layer
