// Views of BC images in other formats, and writes through them.

#include "tests/render/stages/compressed.h"

namespace underpass::test {
namespace {

constexpr VkFormat kBc7 = VK_FORMAT_BC7_UNORM_BLOCK;
constexpr VkFormat kUint = VK_FORMAT_R32G32B32A32_UINT;
constexpr VkImageAspectFlags kColor = VK_IMAGE_ASPECT_COLOR_BIT;
constexpr VkImageLayout kGeneral = VK_IMAGE_LAYOUT_GENERAL;
constexpr VkImageLayout kSampled = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
constexpr VkImageLayout kAttached = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
constexpr VkImageCreateFlags kViewable = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT |
                                         VK_IMAGE_CREATE_EXTENDED_USAGE_BIT |
                                         VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT;
constexpr VkFlags kCompute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
// A view must allow the layouts that its render pass begins and ends in.
constexpr VkFlags kPassUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | kTextureUsage;
constexpr VkRect2D kArea{{1, 2}, {3, 2}};
constexpr VkClearValue kBlock{
    .color = {.uint32 = {0x9E3779C0, 0x7F4A7C15, 0xF39CC060, 0x5CEDC834}}};

using CompressedViews = CompressedTest;
UNDERPASS_ON(CompressedViews, BcPlatform::Lavapipe, BcPlatform::Mali);

// Its second level is 6 by 5 blocks.
Texture viewable(TextureLab& lab, VkImageUsageFlags usage, const void* chain = nullptr) {
  return lab.filled({.format = kBc7,
                     .extent = {44, 36, 1},
                     .levels = 3,
                     .layers = 2,
                     .flags = kViewable,
                     .usage = kTextureUsage | usage,
                     .chain = chain});
}

VkImageView blocksOf(TextureLab& lab, const Texture& texture, VkImageUsageFlags usage) {
  return lab.view(texture, kUint, {kColor, 1, 1, 1, 1}, VK_IMAGE_VIEW_TYPE_2D, usage);
}

VkSampler sampler(TextureLab& lab, VkBorderColor border = {}) {
  constexpr auto kClamp = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
  return lab.studio.objects.create(vkCreateSampler, vkDestroySampler,
                                   {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                    .addressModeU = kClamp,
                                    .addressModeV = kClamp,
                                    .borderColor = border});
}

void storeBlocks(TextureLab& lab, const Texture& texture, uint32_t seed) {
  lab.dispatch("layout(set = 1, binding = 0, rgba32ui) uniform uimage2D image;",
               "imageStore(image, at.xy, (index + size.y * 99 + uvec4(1, 2, 3, 4)) * 0x9E3779B1u);",
               VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
               {{}, blocksOf(lab, texture, VK_IMAGE_USAGE_STORAGE_BIT), kGeneral}, {5, seed, 1},
               lab.studio.objects.buffer(16, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT));
}

void awaitStores(const Studio& studio) {
  studio.barrier(kCompute, VK_ACCESS_SHADER_WRITE_BIT, kCompute, VK_ACCESS_SHADER_READ_BIT);
}

VkDependencyInfo dependencyOn(const VkImageMemoryBarrier2& barrier) {
  return {.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
          .imageMemoryBarrierCount = 1,
          .pImageMemoryBarriers = &barrier};
}

// Lavapipe 22.3 misplaces what is rendered to such a view, so the reference uploads it.
void uploadClearedBlocks(TextureLab& lab, Texture& texture, int32_t slice = 0) {
  lab.change(texture, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
  const auto [width, height] = kArea.extent;
  const Buffer blocks = lab.studio.objects.bufferOf(std::vector(size_t{width} * height, kBlock),
                                                    VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
  const VkBufferImageCopy region{0,
                                 0,
                                 0,
                                 {kColor, 1, texture.layers - 1, 1},
                                 {kArea.offset.x * 4, kArea.offset.y * 4, slice},
                                 {width * 4, height * 4, 1}};
  vkCmdCopyBufferToImage(lab.studio.commands, blocks.handle, texture.handle, texture.layout, 1,
                         &region);
}

TEST_P(CompressedViews, TheOtherFormatOfTheClass) {
  compare([](TextureLab& lab) {
    const VkFormat classes[][2] = {{VK_FORMAT_BC3_SRGB_BLOCK, VK_FORMAT_BC3_UNORM_BLOCK},
                                   {VK_FORMAT_BC4_SNORM_BLOCK, VK_FORMAT_BC4_UNORM_BLOCK},
                                   {VK_FORMAT_BC5_UNORM_BLOCK, VK_FORMAT_BC5_SNORM_BLOCK},
                                   {VK_FORMAT_BC6H_UFLOAT_BLOCK, VK_FORMAT_BC6H_SFLOAT_BLOCK},
                                   {kBc7, VK_FORMAT_BC7_SRGB_BLOCK}};
    for (const auto& both : classes) {
      const VkImageFormatListCreateInfo list{VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO,
                                             nullptr, 2, both};
      for (const auto* chain : {&list, decltype(&list){}}) {
        Texture texture = lab.filled({.format = both[0],
                                      .extent = {18, 10, 1},
                                      .levels = 2,
                                      .flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT,
                                      .chain = chain});
        for (const VkFormat format : both) lab.readTexels("a mutable image", texture, format);
      }
    }
  });
}

// A format without alpha has an opaque border, wherever a swizzle puts its alpha.
TEST_P(CompressedViews, BordersAndSwizzles) {
  compare([](TextureLab& lab) {
    constexpr VkComponentMapping kTurned{VK_COMPONENT_SWIZZLE_A, VK_COMPONENT_SWIZZLE_R,
                                         VK_COMPONENT_SWIZZLE_G, VK_COMPONENT_SWIZZLE_B};
    for (const VkFormat format : {VK_FORMAT_BC1_RGB_UNORM_BLOCK, VK_FORMAT_BC1_RGBA_UNORM_BLOCK,
                                  VK_FORMAT_BC6H_UFLOAT_BLOCK}) {
      Texture texture = lab.filled({format, {8, 8, 1}});
      lab.change(texture, kSampled);
      for (const VkComponentMapping components : {VkComponentMapping{}, kTurned}) {
        VkImageView view = lab.view(texture, format, {kColor, 0, 1, 0, 1}, VK_IMAGE_VIEW_TYPE_2D,
                                    VK_IMAGE_USAGE_SAMPLED_BIT, components);
        lab.dispatch("layout(set = 1, binding = 0) uniform sampler2D image;",
                     "stores[index] = textureLod(image, (at.xy - 0.5) / 8, 0);",
                     VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                     {sampler(lab, VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK), view, kSampled},
                     {10, 10, 1}, lab.output("with a border", format, sizeof(Vec4) * 100));
      }
    }
  });
}

TEST_P(CompressedViews, BlocksAreSampled) {
  compare([](TextureLab& lab) {
    Texture texture = viewable(lab, 0);
    lab.change(texture, kSampled);
    lab.dispatch("layout(set = 1, binding = 0) uniform usampler2D image;",
                 "stores[index] = vec4(texelFetch(image, at.xy, 0) % 1000003);",
                 VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                 {sampler(lab), blocksOf(lab, texture, VK_IMAGE_USAGE_SAMPLED_BIT), kSampled},
                 {5, 4, 1}, lab.output("blocks", VK_FORMAT_UNDEFINED, sizeof(Vec4) * 20));
  });
}

TEST_P(CompressedViews, TexelsFollowStores) {
  compare([](TextureLab& lab) {
    Studio& studio = lab.studio;
    Texture texture = viewable(lab, VK_IMAGE_USAGE_STORAGE_BIT);
    lab.change(texture, kGeneral);
    storeBlocks(lab, texture, 4);
    lab.change(texture, kSampled);
    lab.readTexels("after a transition", texture);

    lab.change(texture, kGeneral);
    studio.flush();
    storeBlocks(lab, texture, 3);
    awaitStores(studio);
    lab.readTexels("after a barrier that names no image", texture);
    studio.flush();

    storeBlocks(lab, texture, 2);
    UNDERPASS_CHECK(vkEndCommandBuffer(studio.commands));
    studio.objects.submit(std::exchange(studio.commands, studio.objects.beginCommands()));
    lab.readTexels("after the queue was idle", texture);
    lab.readBlocks("the stores", texture);
  });
}

TEST_P(CompressedViews, EventsAreAwaitedInARenderPass) {
  compare([](TextureLab& lab) {
    Studio& studio = lab.studio;
    VkEvent older = studio.event(), newer = studio.event();
    Texture uploaded = lab.filled({kBc7, {8, 8, 1}});
    const VkImageMemoryBarrier2 toShader = lab.changeOf(uploaded, kSampled);
    const VkDependencyInfo dependency = dependencyOn(toShader);
    vkCmdSetEvent2(studio.commands, newer, &dependency);
    Texture stored = viewable(lab, VK_IMAGE_USAGE_STORAGE_BIT);
    lab.change(stored, kGeneral);
    storeBlocks(lab, stored, 4);
    vkCmdSetEvent(studio.commands, older, kCompute);

    studio.beginPass();
    vkCmdWaitEvents2(studio.commands, 1, &newer, &dependency);
    const VkMemoryBarrier stores{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                 VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_SHADER_READ_BIT};
    vkCmdWaitEvents(studio.commands, 1, &older, kCompute, kCompute, 1, &stores, 0, nullptr, 0,
                    nullptr);
    studio.endPass();
    lab.readTexels("an upload", uploaded);
    lab.readTexels("stores", stored);
  });
}

// Synchronization 2 ignores a barrier's layouts if they are equal.
void waitIn(TextureLab& lab, Texture& texture, VkImageLayout named) {
  VkImageMemoryBarrier2 barrier = lab.changeOf(texture, texture.layout);
  barrier.oldLayout = barrier.newLayout = named;
  const VkDependencyInfo dependency = dependencyOn(barrier);
  vkCmdPipelineBarrier2(lab.studio.commands, &dependency);
}

TEST_P(CompressedViews, EqualLayoutsDoNotHideStores) {
  compare([](TextureLab& lab) {
    Texture texture = viewable(lab, VK_IMAGE_USAGE_STORAGE_BIT);
    lab.change(texture, kGeneral);
    for (const uint32_t seed : {4, 3}) {
      storeBlocks(lab, texture, seed);
      waitIn(lab, texture, VK_IMAGE_LAYOUT_UNDEFINED);
      lab.readTexels("after the barrier", texture);
      lab.studio.flush();
    }
  });
}

TEST_P(CompressedViews, EqualLayoutsDoNotMakeAnImageGeneral) {
  Stack stack = stackOf(GetParam());
  stack.validation = false;  // Version 1.3.239 believes them.
  perform(stack, [](Studio& studio) {
    TextureLab lab(studio);
    Texture texture = viewable(lab, VK_IMAGE_USAGE_STORAGE_BIT);
    lab.readTexels("to run a shader", texture);
    const int dispatches = journal().dispatches;
    waitIn(lab, texture, kGeneral);
    awaitStores(studio);
    EXPECT_EQ(journal().dispatches, dispatches);
    studio.flush();
  });
}

// The secondaries are recorded first, and their layouts hold only once they are executed.
TEST_P(CompressedViews, ASecondaryWaitsForStores) {
  compare([](TextureLab& lab) {
    Studio& studio = lab.studio;
    Texture texture = viewable(lab, VK_IMAGE_USAGE_STORAGE_BIT);
    Texture later = viewable(lab, VK_IMAGE_USAGE_STORAGE_BIT);
    lab.change(texture, kGeneral);
    const auto reading = [&](const char* name, Texture& read) {
      return studio.secondaryWithPasses([&] {
        awaitStores(studio);
        lab.readTexels(name, read);
      });
    };
    const VkCommandBuffer secondaries[] = {reading("the primary's stores", texture),
                                           studio.secondaryWithPasses([&] {
                                             lab.change(later, kGeneral);
                                             storeBlocks(lab, later, 3);
                                           }),
                                           reading("a secondary's stores", later)};
    storeBlocks(lab, texture, 4);
    // Validation 1.3.239 does not follow layouts from one secondary of a call to the next.
    const uint32_t together = lab.isReference ? 1 : 3;
    for (uint32_t i = 0; i < 3; i += together) {
      vkCmdExecuteCommands(studio.commands, together, secondaries + i);
    }
  });
}

// The image has no view for stores, as if that were to be bound after the recording.
TEST_P(CompressedViews, StoresAreAwaitedInPlaceAndOnlyByTheOwner) {
  perform(stackOf(GetParam()), [](Studio& studio) {
    TextureLab lab(studio);
    Texture other = lab.filled({kBc7, {8, 8, 1}});
    lab.readTexels("to run a shader", other);
    const auto decodes = [&] {
      const int before = journal().dispatches;
      awaitStores(studio);
      return journal().dispatches > before;
    };
    Texture texture = viewable(lab, VK_IMAGE_USAGE_STORAGE_BIT);
    EXPECT_FALSE(decodes());
    lab.change(texture, kGeneral);
    EXPECT_TRUE(decodes());
    const auto transfer = [&](uint32_t from, uint32_t to) {
      VkImageMemoryBarrier2 barrier = lab.changeOf(texture, kGeneral);
      barrier.srcQueueFamilyIndex = from;
      barrier.dstQueueFamilyIndex = to;
      const VkDependencyInfo dependency = dependencyOn(barrier);
      vkCmdPipelineBarrier2(studio.commands, &dependency);
    };
    storeBlocks(lab, texture, 4);
    transfer(0, VK_QUEUE_FAMILY_EXTERNAL);
    EXPECT_FALSE(decodes());
    transfer(VK_QUEUE_FAMILY_EXTERNAL, 0);
    EXPECT_TRUE(decodes());
    studio.nextCommands();
    EXPECT_NE(journal().lastBarrier.accessed, 0U) << "the decoding ends in a transition";
    studio.flush();
  });
}

// The layer decodes such an image in command buffers that have nothing to do with it.
TEST_P(CompressedViews, AStorableImageMayGoBeforeOtherWorkIsSubmitted) {
  compare([](TextureLab& lab) {
    Texture other = lab.filled({kBc7, {8, 8, 1}});
    {
      Studio brief(lab.studio.objects.owner(), {});
      TextureLab briefLab(brief);
      Texture texture = viewable(briefLab, VK_IMAGE_USAGE_STORAGE_BIT);
      briefLab.change(texture, kGeneral);
      storeBlocks(briefLab, texture, 4);
      brief.flush();
      lab.readTexels("another image", other);
      awaitStores(lab.studio);
    }
    const int dispatches = journal().dispatches;
    awaitStores(lab.studio);
    EXPECT_EQ(journal().dispatches, dispatches) << "it is still decoded";
  });
}

TEST_P(CompressedViews, TexelsFollowDynamicRendering) {
  compare([](TextureLab& lab) {
    Texture texture = viewable(lab, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    lab.change(texture, kAttached);
    const VkRenderingAttachmentInfo attachment{
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = blocksOf(lab, texture, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT),
        .imageLayout = kAttached,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        .clearValue = kBlock};
    for (const VkRenderingFlags flags : {VK_RENDERING_SUSPENDING_BIT, VK_RENDERING_RESUMING_BIT}) {
      const VkRenderingInfo info{
          VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, flags, kArea, 1, 0, 1, &attachment};
      if (lab.isReference) break;
      vkCmdBeginRendering(lab.studio.commands, &info);
      vkCmdEndRendering(lab.studio.commands);
    }
    if (lab.isReference) uploadClearedBlocks(lab, texture);
    lab.readTexels("after rendering", texture);
    lab.readBlocks("after rendering", texture);
  });
}

// Only the pass changes the layout, and waits. With `described` its framebuffer is imageless.
void clearInPass(TextureLab& lab, Texture& texture, const std::vector<VkImageView>& views,
                 const VkFramebufferAttachmentImageInfo* described = nullptr) {
  Objects& objects = lab.studio.objects;
  lab.change(texture, kSampled);
  Texture whole = texture;
  VkImageMemoryBarrier2 toSource = lab.changeOf(whole, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
  toSource.subresourceRange = {kColor, 1, 1, texture.layers - 1, VK_REMAINING_ARRAY_LAYERS};
  const VkDependencyInfo dependency = dependencyOn(toSource);
  vkCmdPipelineBarrier2(lab.studio.commands, &dependency);
  const auto count = static_cast<uint32_t>(views.size());
  const std::vector attachments(
      count, VkAttachmentDescription{.format = kUint,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                     .initialLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                     .finalLayout = kSampled});
  const VkAttachmentReference colors[] = {{0, kAttached}, {1, kAttached}};
  const VkSubpassDescription subpass{.colorAttachmentCount = count, .pColorAttachments = colors};
  constexpr VkFlags kOutput = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
  constexpr VkFlags kWrite = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT;
  const VkSubpassDependency dependencies[] = {
      {VK_SUBPASS_EXTERNAL, 0, VK_PIPELINE_STAGE_TRANSFER_BIT, kOutput, 0, kWrite},
      {0, VK_SUBPASS_EXTERNAL, kOutput, kCompute, kWrite, VK_ACCESS_SHADER_READ_BIT}};
  VkRenderPass pass = objects.create(vkCreateRenderPass, vkDestroyRenderPass,
                                     {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, count,
                                      attachments.data(), 1, &subpass, 2, dependencies});
  const VkFramebufferAttachmentsCreateInfo imageless{
      VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENTS_CREATE_INFO, nullptr, count, described};
  VkFramebuffer framebuffer =
      objects.create(vkCreateFramebuffer, vkDestroyFramebuffer,
                     {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, described ? &imageless : nullptr,
                      described ? VkFlags{VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT} : 0, pass, count,
                      views.data(), 5, 4, 1});
  const VkRenderPassAttachmentBeginInfo given{VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO,
                                              nullptr, count, views.data()};
  const VkClearValue clears[] = {kBlock, kBlock};
  const VkRenderPassBeginInfo begin{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                    described ? &given : nullptr,
                                    pass,
                                    framebuffer,
                                    kArea,
                                    count,
                                    clears};
  vkCmdBeginRenderPass(lab.studio.commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
  vkCmdEndRenderPass(lab.studio.commands);
}

TEST_P(CompressedViews, TexelsFollowARenderPass) {
  compare([](TextureLab& lab) {
    Texture texture = viewable(lab, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    if (lab.isReference) {
      uploadClearedBlocks(lab, texture);
    } else {
      clearInPass(lab, texture, {blocksOf(lab, texture, kPassUsage)});
    }
    lab.readTexels("after the pass", texture);
  });
}

TEST_P(CompressedViews, TexelsFollowAnImagelessFramebuffer) {
  compare([](TextureLab& lab) {
    const VkFormat formats[] = {kBc7, kUint};
    const VkImageFormatListCreateInfo list{VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO, nullptr,
                                           2, formats};
    Texture texture = viewable(lab, kPassUsage, &list);
    const VkFramebufferAttachmentImageInfo described{
        VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENT_IMAGE_INFO,
        nullptr,
        kViewable,
        kPassUsage,
        6,
        5,
        1,
        2,
        formats};
    if (lab.isReference) {
      uploadClearedBlocks(lab, texture);
    } else {
      clearInPass(lab, texture, {blocksOf(lab, texture, kPassUsage)}, &described);
    }
    lab.readTexels("after the pass", texture);
  });
}

TEST_P(CompressedViews, TwoSlicesAreAttachmentsOfOnePass) {
  compare([](TextureLab& lab) {
    Texture texture = lab.filled(
        {.format = kBc7,
         .extent = {48, 40, 4},
         .levels = 2,
         .type = VK_IMAGE_TYPE_3D,
         .flags = lab.isReference ? 0 : kViewable | VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT,
         .usage = kTextureUsage | (lab.isReference ? 0 : kPassUsage)});
    const auto slice = [&](uint32_t z) {
      return lab.view(texture, kUint, {kColor, 1, 1, z, 1}, VK_IMAGE_VIEW_TYPE_2D, kPassUsage);
    };
    if (lab.isReference) {
      for (const int32_t z : {0, 1}) uploadClearedBlocks(lab, texture, z);
    } else {
      clearInPass(lab, texture, {slice(0), slice(1)});
    }
    lab.readTexels("after the pass", texture);
  });
}

}  // namespace
}  // namespace underpass::test
