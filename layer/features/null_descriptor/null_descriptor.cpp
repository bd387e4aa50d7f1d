// Descriptors get their stand-ins in services/descriptors. This gives vertices and indices theirs.

#include "layer/core/device_request.h"
#include "layer/core/implementation.h"
#include "layer/services/descriptors/stand_ins.h"
#include "layer/services/submissions/late_work.h"

namespace underpass::layer {
namespace {

template <class Bind>
bool bindZeroVertices(const CommandBuffer& buffer, const Command& command) {
  Bind own = command.as<Bind>();
  std::vector buffers(own.pBuffers, own.pBuffers + own.bindingCount);
  std::vector<VkDeviceSize> sizes;
  if constexpr (requires { own.pSizes; }) {
    if (own.pSizes) sizes.assign(own.pSizes, own.pSizes + own.bindingCount);
    if (own.pSizes) own.pSizes = sizes.data();
  }
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i] != VK_NULL_HANDLE) continue;
    buffers[i] = buffer.device.service<StandIns>().zeros();
    if (!sizes.empty()) sizes[i] = StandIns::kBytes;
  }
  own.pBuffers = buffers.data();
  buffer.play(own);
  return true;
}

template <class Bind>
bool bindVertices(const CommandBuffer& buffer, const Command& command) {
  const Bind& it = command.as<Bind>();
  return std::count(it.pBuffers, it.pBuffers + it.bindingCount, VkBuffer{}) > 0 &&
         bindZeroVertices<Bind>(buffer, command);
}

// The pre-pass makes such draws, unless the driver's own transform feedback is active.
template <class Bind>
bool bindIndices(const CommandBuffer& buffer, const Command& command) {
  const Bind& it = command.as<Bind>();
  if (it.buffer != VK_NULL_HANDLE) return false;
  buffer.play(cmd::BindIndexBuffer{
      {cmd::BindIndexBuffer::kId}, buffer.device.service<StandIns>().zeros(), 0, it.indexType});
  return true;
}

void request(const Offer&, DeviceRequest& request) {
  request.enable("descriptorBindingPartiallyBound");
}

// A compiler may fetch before the branch that guards the fetch. The queues are still the layer's.
void setGeneralLayout(const Device& device, VkImage image, uint32_t family) {
  const DeviceDispatch& driver = device.driver;
  const VkCommandPoolCreateInfo info{kStructureType<VkCommandPoolCreateInfo>, nullptr, 0, family};
  VkCommandPool pool = VK_NULL_HANDLE;
  require(driver.CreateCommandPool(device.handle, &info, nullptr, &pool));
  const Cleanup ofPool = device.destroyer(driver.DestroyCommandPool, pool);
  VkCommandBuffer commands = beginOwnCommandBuffer(device, pool, 0, nullptr);
  const VkImageMemoryBarrier barrier{.sType = kStructureType<VkImageMemoryBarrier>,
                                     .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT,
                                     .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                     .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .image = image,
                                     .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
  constexpr VkFlags kAll = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  driver.CmdPipelineBarrier(commands, kAll, kAll, 0, 0, nullptr, 0, nullptr, 1, &barrier);
  require(driver.EndCommandBuffer(commands));
  VkQueue queue = VK_NULL_HANDLE;
  driver.GetDeviceQueue(device.handle, family, 0, &queue);
  adopt(device, queue);
  const VkSubmitInfo submit{
      .sType = kStructureType<VkSubmitInfo>, .commandBufferCount = 1, .pCommandBuffers = &commands};
  require(driver.QueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
  require(driver.QueueWaitIdle(queue));
}

void attach(Device& device, const VkDeviceCreateInfo& info) {
  const std::span queues(info.pQueueCreateInfos, info.queueCreateInfoCount);
  if (const auto plain = std::ranges::find(queues, 0U, &VkDeviceQueueCreateInfo::flags);
      plain != queues.end()) {
    setGeneralLayout(device, device.service<StandIns>().image(), plain->queueFamilyIndex);
  }
  device.withhold(cmd::BindVertexBuffers::kId, bindVertices<cmd::BindVertexBuffers>);
  device.withhold(cmd::BindVertexBuffers2::kId, bindVertices<cmd::BindVertexBuffers2>);
  device.withhold(cmd::BindIndexBuffer::kId, bindIndices<cmd::BindIndexBuffer>);
  device.withhold(cmd::BindIndexBuffer2::kId, bindIndices<cmd::BindIndexBuffer2>);
}

}  // namespace

extern const Implementation kNullDescriptor{.request = request, .attach = attach};

}  // namespace underpass::layer
