// Every command that runs a vertex shader.

#include "layer/hooks/hook.h"

namespace underpass::layer {
namespace {

using passes::DrawBases;

// False if the draw must be left out.
bool feed(Recording* recording, const Recording::Bases& bases, uint32_t drawIndex = 0) {
  return !recording || recording->feed(bases, drawIndex);
}

DrawBases indexedBases(int32_t vertexOffset, uint32_t firstInstance) {
  return {static_cast<uint32_t>(vertexOffset), firstInstance};
}

void draw(Device& device, VkCommandBuffer handle, uint32_t vertices, uint32_t instances,
          uint32_t firstVertex, uint32_t firstInstance) {
  if (!feed(device.commandBuffers.find(handle), DrawBases{firstVertex, firstInstance})) return;
  device.next.CmdDraw(handle, vertices, instances, firstVertex, firstInstance);
}

void drawIndexed(Device& device, VkCommandBuffer handle, uint32_t indices, uint32_t instances,
                 uint32_t firstIndex, int32_t vertexOffset, uint32_t firstInstance) {
  if (!feed(device.commandBuffers.find(handle), indexedBases(vertexOffset, firstInstance))) return;
  device.next.CmdDrawIndexed(handle, indices, instances, firstIndex, vertexOffset, firstInstance);
}

// The shader reads the bases from the indirect command itself, so nothing is read back.
template <auto Next, size_t kBasesOffset>
void drawIndirect(Device& device, VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                  uint32_t count, uint32_t stride) {
  Recording* recording = device.commandBuffers.find(handle);
  if (!recording || !recording->needsSingleDraws()) {
    if (feed(recording, {})) (device.next.*Next)(handle, buffer, offset, count, stride);
    return;
  }
  for (uint32_t i = 0; i < count; ++i, offset += stride) {
    if (!feed(recording, BufferPlace{buffer, offset + kBasesOffset}, i)) return;
    (device.next.*Next)(handle, buffer, offset, 1, stride);
  }
}

// These draws cannot be split, so they are hidden while draw parameters are lowered.
template <auto Next>
void drawIndirectCount(Device& device, VkCommandBuffer handle, VkBuffer buffer, VkDeviceSize offset,
                       VkBuffer countBuffer, VkDeviceSize countOffset, uint32_t maxCount,
                       uint32_t stride) {
  Recording* recording = device.commandBuffers.find(handle);
  if (recording && recording->needsSingleDraws()) {
    return recording->fail(VK_ERROR_UNKNOWN,
                           "drawIndirectCount is not available with emulated draw parameters");
  }
  if (!feed(recording, {})) return;
  (device.next.*Next)(handle, buffer, offset, countBuffer, countOffset, maxCount, stride);
}

void drawByteCount(Device& device, VkCommandBuffer handle, uint32_t instances,
                   uint32_t firstInstance, VkBuffer counter, VkDeviceSize counterPlace,
                   uint32_t counterOffset, uint32_t stride) {
  if (!feed(device.commandBuffers.find(handle), DrawBases{0, firstInstance})) return;
  device.next.CmdDrawIndirectByteCountEXT(handle, instances, firstInstance, counter, counterPlace,
                                          counterOffset, stride);
}

template <class T>
const T& strided(const T* first, uint32_t index, uint32_t stride) {
  return *reinterpret_cast<const T*>(reinterpret_cast<const char*>(first) + size_t{index} * stride);
}

void drawMulti(Device& device, VkCommandBuffer handle, uint32_t count,
               const VkMultiDrawInfoEXT* draws, uint32_t instances, uint32_t firstInstance,
               uint32_t stride) {
  Recording* recording = device.commandBuffers.find(handle);
  if (!recording || !recording->needsSingleDraws()) {
    if (!feed(recording, {})) return;
    return device.next.CmdDrawMultiEXT(handle, count, draws, instances, firstInstance, stride);
  }
  for (uint32_t i = 0; i < count; ++i) {
    const VkMultiDrawInfoEXT& one = strided(draws, i, stride);
    if (!feed(recording, DrawBases{one.firstVertex, firstInstance}, i)) return;
    device.next.CmdDraw(handle, one.vertexCount, instances, one.firstVertex, firstInstance);
  }
}

void drawMultiIndexed(Device& device, VkCommandBuffer handle, uint32_t count,
                      const VkMultiDrawIndexedInfoEXT* draws, uint32_t instances,
                      uint32_t firstInstance, uint32_t stride, const int32_t* sharedOffset) {
  Recording* recording = device.commandBuffers.find(handle);
  if (!recording || !recording->needsSingleDraws()) {
    if (!feed(recording, {})) return;
    return device.next.CmdDrawMultiIndexedEXT(handle, count, draws, instances, firstInstance,
                                              stride, sharedOffset);
  }
  for (uint32_t i = 0; i < count; ++i) {
    const VkMultiDrawIndexedInfoEXT& one = strided(draws, i, stride);
    const int32_t offset = sharedOffset ? *sharedOffset : one.vertexOffset;
    if (!feed(recording, indexedBases(offset, firstInstance), i)) return;
    device.next.CmdDrawIndexed(handle, one.indexCount, instances, one.firstIndex, offset,
                               firstInstance);
  }
}

constexpr auto drawPlainIndirect =
    drawIndirect<&DeviceDispatch::CmdDrawIndirect, offsetof(VkDrawIndirectCommand, firstVertex)>;
constexpr auto drawIndexedIndirect =
    drawIndirect<&DeviceDispatch::CmdDrawIndexedIndirect,
                 offsetof(VkDrawIndexedIndirectCommand, vertexOffset)>;

}  // namespace

std::span<const Hook> drawHooks() {
  constexpr auto kActive = &Device::feedsDraws;
  static const Hook hooks[] = {
      {UNDERPASS_HOOK(vkCmdDraw, draw), kActive},
      {UNDERPASS_HOOK(vkCmdDrawIndexed, drawIndexed), kActive},
      {UNDERPASS_HOOK(vkCmdDrawIndirect, drawPlainIndirect), kActive},
      {UNDERPASS_HOOK(vkCmdDrawIndexedIndirect, drawIndexedIndirect), kActive},
      {UNDERPASS_FORWARDING_HOOK(CmdDrawIndirectCount, drawIndirectCount), kActive},
      {UNDERPASS_FORWARDING_HOOK(CmdDrawIndirectCountKHR, drawIndirectCount), kActive},
      {UNDERPASS_FORWARDING_HOOK(CmdDrawIndirectCountAMD, drawIndirectCount), kActive},
      {UNDERPASS_FORWARDING_HOOK(CmdDrawIndexedIndirectCount, drawIndirectCount), kActive},
      {UNDERPASS_FORWARDING_HOOK(CmdDrawIndexedIndirectCountKHR, drawIndirectCount), kActive},
      {UNDERPASS_FORWARDING_HOOK(CmdDrawIndexedIndirectCountAMD, drawIndirectCount), kActive},
      {UNDERPASS_HOOK(vkCmdDrawIndirectByteCountEXT, drawByteCount), kActive},
      {UNDERPASS_HOOK(vkCmdDrawMultiEXT, drawMulti), kActive},
      {UNDERPASS_HOOK(vkCmdDrawMultiIndexedEXT, drawMultiIndexed), kActive},
  };
  return hooks;
}

}  // namespace underpass::layer
