// Suspended passes, whose parts the layer joins or makes whole.

#include "tests/render/stages/studio.h"
#include "tests/support/pipeline.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace underpass::test {
namespace {

using Suspended = StageTest;
UNDERPASS_ON(Suspended, Platform::PoorLavapipe, Platform::SwiftShader);
using SuspendedWithSamples = StageTest;
UNDERPASS_ON(SuspendedWithSamples, Platform::PoorLavapipe);

constexpr VkRenderingFlags kSuspend = VK_RENDERING_SUSPENDING_BIT;
constexpr VkRenderingFlags kResume = VK_RENDERING_RESUMING_BIT;
constexpr VkRenderingFlags kSecondaries = VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
constexpr VkRect2D kArea{{}, {kSize, kSize}};

void setLayout(Studio& s, VkImage image, VkImageAspectFlags aspect, VkImageLayout layout,
               VkImageLayout old = VK_IMAGE_LAYOUT_UNDEFINED) {
  const VkImageMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
      .oldLayout = old,
      .newLayout = layout,
      .image = image,
      .subresourceRange = {aspect, 0, 1, 0, 1}};
  vkCmdPipelineBarrier(s.commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1, &barrier);
}

// Lavapipe and SwiftShader keep what a tiler would lose, so this looks at what they are told.
TEST_P(Suspended, ThePartsStoreWhatTheNextMayNeed) {
  using Operations = std::pair<VkAttachmentLoadOp, VkAttachmentStoreOp>;
  const auto firstPartOf = [](VkImageLayout layout, Operations given) {
    Operations received;
    perform(stack(), [&](Studio& s) {
      const Image depth = s.objects.image(kDepthFormat, kSize, 1, VK_SAMPLE_COUNT_1_BIT,
                                          VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
      setLayout(s, depth.handle, VK_IMAGE_ASPECT_DEPTH_BIT, layout);
      const VkRenderingAttachmentInfo attachment{
          .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
          .imageView = depth.view,
          .imageLayout = layout,
          .loadOp = given.first,
          .storeOp = given.second};
      const size_t first = journal().renderings.size();
      for (const VkRenderingFlags flags : {kSuspend, kResume}) {
        const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                   .flags = flags,
                                   .renderArea = kArea,
                                   .layerCount = 1,
                                   .pDepthAttachment = &attachment};
        vkCmdBeginRendering(s.commands, &info);
        vkCmdEndRendering(s.commands);
        s.nextCommands();
      }
      const VkRenderingAttachmentInfo& part = journal().renderings.at(first).attachments.at(0);
      received = {part.loadOp, part.storeOp};
      EXPECT_EQ(journal().renderings.at(first + 1).attachments.at(0).loadOp,
                VK_ATTACHMENT_LOAD_OP_LOAD);
    });
    return received;
  };
  constexpr auto kClear = VK_ATTACHMENT_LOAD_OP_CLEAR;
  constexpr auto kWritten = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
  for (const auto store : {VK_ATTACHMENT_STORE_OP_NONE, VK_ATTACHMENT_STORE_OP_DONT_CARE}) {
    EXPECT_EQ(firstPartOf(kWritten, {kClear, store}),
              Operations(kClear, VK_ATTACHMENT_STORE_OP_STORE));
  }
  const Operations reading{VK_ATTACHMENT_LOAD_OP_LOAD, VK_ATTACHMENT_STORE_OP_NONE};
  EXPECT_EQ(firstPartOf(VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL, reading), reading);
}

enum class Parts : uint8_t { One, Together, Apart };

Script fromSecondaries(Parts parts) {
  return [=](Studio& s) {
    const VkPipeline pipelines[] = {s.pipeline({}), s.pipeline({.geometry = ledger("points")})};
    for (const VkRenderingFlags part : {kSuspend, kSuspend | kResume, kResume}) {
      const VkRenderingFlags flags = parts == Parts::One ? 0 : part;
      VkCommandBuffer secondary = s.secondary(
          [&] {
            s.bind(pipelines[part == kResume]);
            s.band("a part");
            s.draw(5);
          },
          0, flags);
      s.beginPass(flags | kSecondaries, flags != 0 || part == kSuspend);
      vkCmdExecuteCommands(s.commands, 1, &secondary);
      s.endPass();
      if (parts == Parts::Apart) s.nextCommands();
    }
  };
}

// The reference suspends nothing, since validation 1.4.341 objects to any such secondary's draws.
TEST_P(Suspended, SecondariesInheritTheFlags) {
  const Outcome reference = performNatively(fromSecondaries(Parts::One));
  for (const Parts parts : {Parts::Together, Parts::Apart}) {
    expectSameOutcome(reference, perform(stack(), fromSecondaries(parts)));
  }
}

// Draws a triangle twice, the second time with a geometry shader.
Script toSingleSampled(Parts parts, float slant) {
  return [=](Studio& s) {
    VkImage image = s.objects.create(
        vkCreateImage, vkDestroyImage,
        {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
         .flags = VK_IMAGE_CREATE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_BIT_EXT,
         .imageType = VK_IMAGE_TYPE_2D,
         .format = VK_FORMAT_R8G8B8A8_UNORM,
         .extent = {kSize, kSize, 1},
         .mipLevels = 1,
         .arrayLayers = 1,
         .samples = VK_SAMPLE_COUNT_1_BIT,
         .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT});
    VkMemoryRequirements requirements;
    vkGetImageMemoryRequirements(s.objects.device(), image, &requirements);
    UNDERPASS_CHECK(
        vkBindImageMemory(s.objects.device(), image, s.objects.allocate(requirements, 0), 0));
    setLayout(s, image, VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_LAYOUT_GENERAL);
    const VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
    const VkRenderingAttachmentInfo color{
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView =
            s.objects.create(vkCreateImageView, vkDestroyImageView,
                             {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                              .image = image,
                              .viewType = VK_IMAGE_VIEW_TYPE_2D,
                              .format = format,
                              .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}}),
        .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
        .resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT,
        .resolveImageLayout = VK_IMAGE_LAYOUT_GENERAL,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    const VkMultisampledRenderToSingleSampledInfoEXT samples{
        VK_STRUCTURE_TYPE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_INFO_EXT, nullptr, VK_TRUE,
        VK_SAMPLE_COUNT_4_BIT};
    const VkPipelineRenderingCreateInfo formats{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                nullptr, 0, 1, &format};
    const Target target(s.objects, {.samples = VK_SAMPLE_COUNT_4_BIT});
    // Colours are added, and a sample that both parts draw saturates.
    const std::vector<Vertex> triangle{vertexAt(-64, -64, {1}, kRed), vertexAt(32, -64, {1}, kRed),
                                       vertexAt(32 + slant, 256, {1}, kRed)};
    const Buffer vertices = s.objects.bufferOf(triangle, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    for (const VkRenderingFlags flags : {kSuspend, kResume}) {
      Draw draw = drawWith({.clip = 0, .geometry = flags == kResume}, triangle);
      draw.chain = &formats;
      draw.edit = [](VkGraphicsPipelineCreateInfo& info) { info.renderPass = VK_NULL_HANDLE; };
      const bool isWhole = parts == Parts::One;
      const VkRenderingInfo info{
          VK_STRUCTURE_TYPE_RENDERING_INFO, &samples, isWhole ? 0 : flags, kArea, 1, 0, 1, &color};
      if (!isWhole || flags == kSuspend) vkCmdBeginRendering(s.commands, &info);
      s.bind(s.objects.pipeline(PipelineInfo(s.objects.owner(), target, draw).info));
      s.bindVertices(vertices.handle);
      s.draw(3);
      if (!isWhole || flags == kResume) vkCmdEndRendering(s.commands);
      if (parts == Parts::Apart) s.nextCommands();
    }
    s.flush();
    setLayout(s, image, VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
              VK_IMAGE_LAYOUT_GENERAL);
    const VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                   .imageExtent = {kSize, kSize, 1}};
    vkCmdCopyImageToBuffer(s.commands, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                           s.output(kSize * kSize, VK_BUFFER_USAGE_TRANSFER_DST_BIT).handle, 1,
                           &region);
  };
}

// The reference is one pass, since lavapipe itself loses the samples of a suspended one.
TEST_P(SuspendedWithSamples, PartsInOneCommandBufferKeepEverySample) {
  expectSameOutcome(performNatively(toSingleSampled(Parts::One, 40)),
                    perform(stack(), toSingleSampled(Parts::Together, 40)));
}

TEST_P(SuspendedWithSamples, PartsInTwoCommandBuffersResolve) {
  expectSameOutcome(performNatively(toSingleSampled(Parts::One, 0)),
                    perform(stack(), toSingleSampled(Parts::Apart, 0)));
}

}  // namespace
}  // namespace underpass::test
