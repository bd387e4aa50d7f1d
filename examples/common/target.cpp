#include "examples/common/target.h"

namespace underpass::examples {
namespace {

constexpr VkFormat kColorFormat = VK_FORMAT_R8G8B8A8_SRGB;

// Every device has one of these two.
VkFormat depthFormat(VkPhysicalDevice gpu) {
  VkFormatProperties properties;
  vkGetPhysicalDeviceFormatProperties(gpu, VK_FORMAT_D32_SFLOAT, &properties);
  return properties.optimalTilingFeatures & VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT
             ? VK_FORMAT_D32_SFLOAT
             : VK_FORMAT_X8_D24_UNORM_PACK32;
}

// The attachments are the result, depth and, when multisampling, the colour to resolve.
VkRenderPass createRenderPass(Device& device, VkSampleCountFlagBits samples) {
  const bool resolves = samples != VK_SAMPLE_COUNT_1_BIT;
  const VkAttachmentDescription attachments[] = {
      {.format = kColorFormat,
       .samples = VK_SAMPLE_COUNT_1_BIT,
       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
       .finalLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL},
      {.format = depthFormat(device.gpu()),
       .samples = samples,
       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
       .storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
       .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
       .finalLayout = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL},
      {.format = kColorFormat,
       .samples = samples,
       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
       .storeOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
       .finalLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL}};
  const VkAttachmentReference result{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
  const VkAttachmentReference depth{1, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL};
  const VkAttachmentReference multisampled{2, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
  const VkSubpassDescription subpass{.colorAttachmentCount = 1,
                                     .pColorAttachments = resolves ? &multisampled : &result,
                                     .pResolveAttachments = resolves ? &result : nullptr,
                                     .pDepthStencilAttachment = &depth};
  const VkSubpassDependency beforeReading{
      .dstSubpass = VK_SUBPASS_EXTERNAL,
      .srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
      .dstStageMask = VK_PIPELINE_STAGE_TRANSFER_BIT,
      .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT};
  const VkRenderPassCreateInfo info{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                    .attachmentCount = resolves ? 3U : 2U,
                                    .pAttachments = attachments,
                                    .subpassCount = 1,
                                    .pSubpasses = &subpass,
                                    .dependencyCount = 1,
                                    .pDependencies = &beforeReading};
  return device.create(vkCreateRenderPass, vkDestroyRenderPass, info);
}

}  // namespace

Target::Target(Device& device, VkExtent2D extent, VkSampleCountFlagBits samples)
    : device_(device),
      extent_(extent),
      samples_(samples),
      renderPass_(createRenderPass(device, samples)),
      readback_(device.createBuffer(VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                                    sizeof(Image::Pixel) * extent.width * extent.height)) {
  const Attachment result = device.createAttachment(
      kColorFormat, extent, VK_SAMPLE_COUNT_1_BIT,
      VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
  result_ = result.image;

  std::vector<VkImageView> views{result.view};
  const auto add = [&](VkFormat format, VkImageUsageFlags usage) {
    views.push_back(device.createAttachment(format, extent, samples, usage).view);
  };
  add(depthFormat(device.gpu()), VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
  if (samples != VK_SAMPLE_COUNT_1_BIT) add(kColorFormat, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);

  const VkFramebufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                     .renderPass = renderPass_,
                                     .attachmentCount = uint32_t(views.size()),
                                     .pAttachments = views.data(),
                                     .width = extent.width,
                                     .height = extent.height,
                                     .layers = 1};
  framebuffer_ = device.create(vkCreateFramebuffer, vkDestroyFramebuffer, info);
}

void Target::recordPass(VkCommandBuffer commands, VkClearColorValue background,
                        const Recorder& record) const {
  const VkClearValue clears[] = {
      {.color = background}, {.depthStencil = {1, 0}}, {.color = background}};
  const VkRenderPassBeginInfo begin{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                    .renderPass = renderPass_,
                                    .framebuffer = framebuffer_,
                                    .renderArea = {{0, 0}, extent_},
                                    .clearValueCount = std::size(clears),
                                    .pClearValues = clears};
  vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
  record(commands);
  vkCmdEndRenderPass(commands);
}

void Target::draw(VkClearColorValue background, const Recorder& record) {
  device_.run([&](VkCommandBuffer commands) { recordPass(commands, background, record); });
}

Image Target::read() {
  const VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                 .imageExtent = {extent_.width, extent_.height, 1}};
  const VkMemoryBarrier toHost{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
  device_.run([&](VkCommandBuffer commands) {
    vkCmdCopyImageToBuffer(commands, result_, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                           readback_.handle, 1, &region);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &toHost, 0, nullptr, 0, nullptr);
  });
  const auto* pixels = static_cast<const Image::Pixel*>(readback_.data);
  return {extent_.width, extent_.height, {pixels, pixels + extent_.width * extent_.height}};
}

}  // namespace underpass::examples
