// Uploads, copies and reads of BC images.

#include <cmath>
#include <cstring>

#include "tests/render/stages/compressed.h"

namespace underpass::test {
namespace {

constexpr VkFormat kBc1 = VK_FORMAT_BC1_RGBA_UNORM_BLOCK;
constexpr VkFormat kBc4 = VK_FORMAT_BC4_UNORM_BLOCK;
constexpr VkFormat kBc7 = VK_FORMAT_BC7_UNORM_BLOCK;
constexpr VkImageLayout kSource = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
constexpr VkImageLayout kTarget = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
constexpr VkImageAspectFlags kColor = VK_IMAGE_ASPECT_COLOR_BIT;

using CompressedFormats = CompressedTest;
UNDERPASS_ON(CompressedFormats, BcPlatform::Mali, BcPlatform::Pi, BcPlatform::SwiftShader);
using Compressed = CompressedTest;
UNDERPASS_ON(Compressed, BcPlatform::Lavapipe, BcPlatform::Mali, BcPlatform::Pi);

// BC7 has enough blocks for every partition of every mode, many times over.
TEST_P(CompressedFormats, RandomBlocks) {
  compare([](TextureLab& lab) {
    for (const VkFormat format : bcFormats()) {
      const uint32_t size = format >= VK_FORMAT_BC6H_UFLOAT_BLOCK ? 320 : 128;
      Texture texture = lab.filled({format, {size, size, 1}});
      lab.readTexels("random blocks", texture);
      lab.readBlocks("random blocks", texture);
    }
  });
}

// The specification's formulas for BC1 to BC5, in real numbers.
double channelOf(const uint8_t* block, size_t texel, bool isSigned) {
  uint64_t bits = 0;
  std::memcpy(&bits, block + 2, 6);
  const int code = static_cast<int>(bits >> 3 * texel & 7);
  const auto endOf = [&](int i) {
    return isSigned ? int{static_cast<int8_t>(block[i])} : block[i];
  };
  const auto valueOf = [&](int i) { return std::max(endOf(i) / (isSigned ? 127.0 : 255.0), -1.0); };
  const int steps = endOf(0) > endOf(1) ? 7 : 5;
  if (code < 2) return valueOf(code);
  if (code > steps) return code == 7 ? 1 : isSigned ? -1 : 0;
  return std::lerp(valueOf(0), valueOf(1), (code - 1.0) / steps);
}

std::array<double, 4> colorOf(const uint8_t* block, size_t texel, bool hasBlack) {
  const int ends[] = {block[0] | block[1] << 8, block[2] | block[3] << 8};
  const int code = block[4 + texel / 4] >> texel % 4 * 2 & 3;
  const int steps = hasBlack && ends[0] <= ends[1] ? 2 : 3;
  if (code > steps) return {};
  const double weight = code < 2 ? code : (code - 1.0) / steps;
  const auto mixed = [&](int shift, int most) {
    return std::lerp(ends[0] >> shift & most, ends[1] >> shift & most, weight) / most;
  };
  return {mixed(11, 31), mixed(5, 63), mixed(0, 31), 1};
}

std::array<double, 4> specified(VkFormat format, const uint8_t* block, size_t texel) {
  if (format >= kBc4) {
    const bool isSigned =
        format == VK_FORMAT_BC4_SNORM_BLOCK || format == VK_FORMAT_BC5_SNORM_BLOCK;
    return {channelOf(block, texel, isSigned),
            blockBytesOf(format) == 16 ? channelOf(block + 8, texel, isSigned) : 0, 0, 1};
  }
  if (format == kBc1) return colorOf(block, texel, true);
  auto color = colorOf(block + 8, texel, false);
  color[3] = format == VK_FORMAT_BC2_UNORM_BLOCK ? (block[texel / 2] >> texel % 2 * 4 & 15) / 15.0
                                                 : channelOf(block, texel, false);
  return color;
}

TEST(CompressedTexels, AreTheNearestToTheSpecifiedOnes) {
  for (const auto& [format, steps] : {std::pair{kBc1, 255},
                                      {VK_FORMAT_BC2_UNORM_BLOCK, 255},
                                      {VK_FORMAT_BC3_UNORM_BLOCK, 255},
                                      {kBc4, 255},
                                      {VK_FORMAT_BC4_SNORM_BLOCK, 127},
                                      {VK_FORMAT_BC5_UNORM_BLOCK, 255},
                                      {VK_FORMAT_BC5_SNORM_BLOCK, 127}}) {
    perform(stackOf(BcPlatform::Mali), [format = format, steps = steps](Studio& studio) {
      TextureLab lab(studio);
      Texture texture = lab.create({format, {4, 8192, 1}});
      const auto* blocks = reinterpret_cast<const uint8_t*>(lab.fill(texture).bytes.data());
      lab.readTexels("a column of blocks", texture);
      const std::vector<std::byte> bytes = lab.finish().at(0).bytes;
      std::vector<Vec4> texels(bytes.size() / sizeof(Vec4));
      std::memcpy(texels.data(), bytes.data(), bytes.size());
      double worst = 0;
      for (size_t i = 0; i < texels.size(); ++i) {
        const auto exact = specified(format, blocks + i / 16 * blockBytesOf(format), i % 16);
        for (size_t k = 0; k < 4; ++k) worst = std::max(worst, std::abs(texels[i][k] - exact[k]));
      }
      EXPECT_NEAR(worst * steps, 0, 0.501) << "format " << format;
    });
  }
}

TEST_P(Compressed, EveryLevelOfEveryShape) {
  compare([](TextureLab& lab) {
    for (const VkFormat format : {kBc4, kBc7}) {
      const std::pair<const char*, TextureInfo> shapes[] = {
          {"a square", {format, {32, 32, 1}, 6}},
          {"an odd array", {format, {45, 22, 1}, 6, 3}},
          {"cubes",
           {format, {20, 20, 1}, 5, 12, VK_IMAGE_TYPE_2D, VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT}},
          {"a volume", {format, {13, 6, 19}, 5, 1, VK_IMAGE_TYPE_3D}}};
      for (const auto& [name, info] : shapes) {
        Texture texture = lab.create(info, info.layers > 1);
        lab.fill(texture);
        lab.readTexels(name, texture);
        lab.readBlocks(name, texture);
      }
    }
  });
}

// Lavapipe has no compressed 1D images, so there it is a 2D image of one row.
TEST_P(Compressed, OneDimension) {
  compare([](TextureLab& lab) {
    VkImageFormatProperties limits;
    const bool isOffered = vkGetPhysicalDeviceImageFormatProperties(
                               lab.studio.objects.owner().instance().gpu(), kBc7, VK_IMAGE_TYPE_1D,
                               VK_IMAGE_TILING_OPTIMAL, kTextureUsage, 0, &limits) == VK_SUCCESS;
    Texture texture =
        lab.filled({kBc7, {37, 1, 1}, 6, 2, isOffered ? VK_IMAGE_TYPE_1D : VK_IMAGE_TYPE_2D});
    lab.readTexels("a row", texture);
    lab.readBlocks("a row", texture);
  });
}

TEST_P(Compressed, MoreThanTheScratchHolds) {
  compare([](TextureLab& lab) {
    for (const TextureInfo& info : {TextureInfo{VK_FORMAT_BC6H_UFLOAT_BLOCK, {1022, 301, 1}},
                                    TextureInfo{kBc7, {200, 200, 1}, 1, 12}}) {
      Texture texture = lab.filled(info), copy = lab.create(info);
      lab.change(texture, kSource);
      lab.change(copy, kTarget);
      const VkImageCopy whole{texture.all(0), {}, copy.all(0), {}, info.extent};
      vkCmdCopyImage(lab.studio.commands, texture.handle, kSource, copy.handle, kTarget, 1, &whole);
      lab.readTexels("the upload", texture);
      lab.readTexels("its copy", copy);
    }
  });
}

TEST_P(Compressed, PartsWithPaddingInTheNewerCommands) {
  compare([](TextureLab& lab) {
    Texture texture = lab.filled({kBc7, {45, 30, 1}, 2, 4});
    constexpr auto kRegion = VK_STRUCTURE_TYPE_BUFFER_IMAGE_COPY_2;
    // Validation sees a false hazard in a partial block at the end of the last subresource.
    const VkBufferImageCopy2 regions[] = {
        {kRegion, nullptr, 32, 24, 20, {kColor, 0, 1, 2}, {8, 4, 0}, {12, 8, 1}},
        {kRegion, nullptr, 2048, 0, 16, {kColor, 0, 0, 3}, {36, 24, 0}, {9, 6, 1}},
        {kRegion, nullptr, 4096, 32, 0, {kColor, 1, 2, 1}, {20, 0, 0}, {2, 15, 1}}};
    const auto change = [&](VkImageLayout layout) {
      const VkImageMemoryBarrier2 barrier = lab.changeOf(texture, layout);
      const VkDependencyInfo dependency{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                        .imageMemoryBarrierCount = 1,
                                        .pImageMemoryBarriers = &barrier};
      vkCmdPipelineBarrier2(lab.studio.commands, &dependency);
    };
    change(kTarget);
    const VkCopyBufferToImageInfo2 upload{VK_STRUCTURE_TYPE_COPY_BUFFER_TO_IMAGE_INFO_2,
                                          nullptr,
                                          lab.randomBlocks(kBc7, 400).handle,
                                          texture.handle,
                                          kTarget,
                                          3,
                                          regions};
    vkCmdCopyBufferToImage2(lab.studio.commands, &upload);
    change(kSource);
    const VkCopyImageToBufferInfo2 download{
        VK_STRUCTURE_TYPE_COPY_IMAGE_TO_BUFFER_INFO_2,         nullptr, texture.handle, kSource,
        lab.output("parts", VK_FORMAT_UNDEFINED, 6400).handle, 3,       regions};
    vkCmdCopyImageToBuffer2(lab.studio.commands, &download);
    lab.readTexels("the whole", texture);
    lab.readBlocks("the whole", texture);
  });
}

// On the Pi, BC1 is the driver's and BC4 the layer's.
TEST_P(Compressed, CopiesBetweenImages) {
  compare([](TextureLab& lab) {
    constexpr VkFormat kUint = VK_FORMAT_R32G32_UINT;
    for (const auto& [from, to] :
         {std::pair{kBc4, kBc4}, {kBc1, kBc4}, {kBc4, kBc1}, {kUint, kBc4}, {kBc4, kUint}}) {
      const auto sideOf = [](VkFormat format) { return format == kUint ? 1 : 4; };
      const int in = sideOf(from), out = sideOf(to);
      Texture source = lab.filled({from, {8U * in, 8U * in, 1}, 4, 3});
      Texture target = lab.filled({to, {16U * out, 8U * out, 1}, 4, 2});
      lab.change(source, kSource);
      lab.change(target, kTarget);
      const VkImageCopy part{{kColor, 0, 1, 2},
                             {in, 2 * in, 0},
                             {kColor, 1, 0, 2},
                             {3 * out, out, 0},
                             {4U * in, 3U * in, 1}};
      vkCmdCopyImage(lab.studio.commands, source.handle, kSource, target.handle, kTarget, 1, &part);
      const VkImageCopy2 last{VK_STRUCTURE_TYPE_IMAGE_COPY_2,
                              nullptr,
                              {kColor, 3, 0, 1},
                              {},
                              {kColor, 3, 1, 1},
                              {out, 0, 0},
                              {1U * in, 1U * in, 1}};
      const VkCopyImageInfo2 newer{VK_STRUCTURE_TYPE_COPY_IMAGE_INFO_2,
                                   nullptr,
                                   source.handle,
                                   kSource,
                                   target.handle,
                                   kTarget,
                                   1,
                                   &last};
      vkCmdCopyImage2(lab.studio.commands, &newer);
      const std::string name = "a copy from format " + std::to_string(from);
      if (to != kUint) lab.readTexels(name, target);
      lab.readBlocks(name, target);
    }
  });
}

TEST_P(Compressed, CopiesLevelsSmallerThanABlock) {
  compare([](TextureLab& lab) {
    const TextureInfo info{kBc7, {10, 6, 1}, 4};
    Texture source = lab.filled(info), target = lab.create(info);
    lab.change(source, kSource);
    lab.change(target, kTarget);
    for (uint32_t level = 0; level < info.levels; ++level) {
      const VkImageCopy whole{source.all(level), {}, target.all(level), {}, source.extentOf(level)};
      vkCmdCopyImage(lab.studio.commands, source.handle, kSource, target.handle, kTarget, 1,
                     &whole);
    }
    lab.readTexels("the copy", target);
    lab.readBlocks("the copy", target);
  });
}

TEST_P(Compressed, CopiesLayersToSlicesAndBack) {
  compare([](TextureLab& lab) {
    Texture array = lab.filled({kBc7, {16, 8, 1}, 1, 5});
    Texture volume = lab.filled({kBc7, {16, 8, 6}, 1, 1, VK_IMAGE_TYPE_3D});
    lab.change(array, kSource);
    lab.change(volume, kTarget);
    const VkImageCopy there{{kColor, 0, 1, 3}, {}, volume.all(0), {4, 0, 2}, {8, 8, 3}};
    vkCmdCopyImage(lab.studio.commands, array.handle, kSource, volume.handle, kTarget, 1, &there);
    lab.change(array, kTarget);
    lab.change(volume, kSource);
    const VkImageCopy back{volume.all(0), {0, 0, 1}, {kColor, 0, 3, 2}, {}, {16, 4, 2}};
    vkCmdCopyImage(lab.studio.commands, volume.handle, kSource, array.handle, kTarget, 1, &back);
    lab.readTexels("the volume", volume);
    lab.readTexels("the array", array);
  });
}

TEST_P(Compressed, Blits) {
  compare([](TextureLab& lab) {
    for (const VkFormat format : {VK_FORMAT_BC1_RGB_UNORM_BLOCK, VK_FORMAT_BC6H_UFLOAT_BLOCK}) {
      Texture source = lab.filled({format, {32, 32, 1}, 2});
      Texture target = lab.create({VK_FORMAT_R32G32B32A32_SFLOAT, {32, 32, 1}});
      lab.change(source, kSource);
      lab.change(target, kTarget);
      const VkImageBlit blit{source.all(1), {{}, {16, 16, 1}}, target.all(0), {{}, {32, 32, 1}}};
      vkCmdBlitImage(lab.studio.commands, source.handle, kSource, target.handle, kTarget, 1, &blit,
                     VK_FILTER_NEAREST);
      lab.change(target, kSource);
      const VkBufferImageCopy whole{0, 0, 0, target.all(0), {}, target.extent};
      vkCmdCopyImageToBuffer(lab.studio.commands, target.handle, kSource,
                             lab.output("a blit", format, sizeof(Vec4) * 32 * 32).handle, 1,
                             &whole);
    }
  });
}

TEST(CompressedUploads, NeedNoDeviceAddresses) {
  Stack stack = stackOf(BcPlatform::Lavapipe);
  stack.hide += ",device_addresses";
  compareTextures(stack, [](TextureLab& lab) {
    ASSERT_TRUE(lab.studio.objects.owner().instance().features().textureCompressionBC);
    Texture texture = lab.filled({kBc7, {16, 16, 1}});
    lab.readTexels("an upload", texture);
  });
}

TEST_P(Compressed, TransitionsInEvents) {
  compare([](TextureLab& lab) {
    Studio& studio = lab.studio;
    Texture texture = lab.filled({kBc7, {16, 16, 1}, 5});
    VkEvent older = studio.event(), newer = studio.event();
    vkCmdSetEvent(studio.commands, older, VK_PIPELINE_STAGE_TRANSFER_BIT);
    const VkImageMemoryBarrier toSource{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                        nullptr,
                                        VK_ACCESS_TRANSFER_WRITE_BIT,
                                        VK_ACCESS_TRANSFER_READ_BIT,
                                        kTarget,
                                        kSource,
                                        0,
                                        0,
                                        texture.handle,
                                        lab.changeOf(texture, kSource).subresourceRange};
    vkCmdWaitEvents(studio.commands, 1, &older, VK_PIPELINE_STAGE_TRANSFER_BIT,
                    VK_PIPELINE_STAGE_TRANSFER_BIT, 0, nullptr, 0, nullptr, 1, &toSource);
    lab.readBlocks("after an event", texture);
    const VkImageMemoryBarrier2 toShader =
        lab.changeOf(texture, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    const VkDependencyInfo dependency{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                      .imageMemoryBarrierCount = 1,
                                      .pImageMemoryBarriers = &toShader};
    vkCmdSetEvent2(studio.commands, newer, &dependency);
    vkCmdWaitEvents2(studio.commands, 1, &newer, &dependency);
    lab.readTexels("after an event", texture);
  });
}

// The blocks are read when the commands run, and not when they are recorded.
TEST_P(Compressed, ASecondaryThatIsSubmittedAgain) {
  compare([](TextureLab& lab) {
    Studio& studio = lab.studio;
    Texture texture = lab.create({kBc7, {16, 16, 1}});
    const Buffer first = lab.randomBlocks(kBc7, 16), second = lab.randomBlocks(kBc7, 16);
    VkCommandBuffer upload = studio.secondaryWithPasses([&] {
      lab.change(texture, kTarget);
      const VkBufferImageCopy whole{0, 0, 0, texture.all(0), {}, texture.extent};
      vkCmdCopyBufferToImage(studio.commands, first.handle, texture.handle, kTarget, 1, &whole);
    });
    vkCmdExecuteCommands(studio.commands, 1, &upload);
    lab.readTexels("the second run", texture);
    studio.flushWith([&](VkQueue queue, const VkSubmitInfo& submit) {
      for (int run = 0; run < 2; ++run) {
        UNDERPASS_CHECK(vkQueueSubmit(queue, 1, &submit, {}));
        UNDERPASS_CHECK(vkQueueWaitIdle(queue));
        std::ranges::copy(second.bytes, first.bytes.begin());
        Objects(studio.objects.owner()).buffer(16, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
      }
    });
  });
}

TEST_P(Compressed, LeavesTheComputeStateAsItWas) {
  compare([](TextureLab& lab) {
    Studio& studio = lab.studio;
    constexpr auto kPoint = VK_PIPELINE_BIND_POINT_COMPUTE;
    vkCmdBindPipeline(studio.commands, kPoint,
                      studio.computePipeline("void main() { stores[0] = push.a + push.c; }"));
    studio.bindStores(lab.output("a dispatch after an upload", VK_FORMAT_UNDEFINED, 4), kPoint);
    studio.push({1000, 0, 234});
    Texture texture = lab.filled({kBc7, {8, 8, 1}});
    vkCmdDispatch(studio.commands, 1, 1, 1);
    lab.readTexels("the upload", texture);
  });
}

// Copies are not predicated, although dispatches are.
TEST(CompressedUploads, IgnoreThePredicate) {
  compareTextures(stackOf(BcPlatform::Lavapipe), [](TextureLab& lab) {
    Studio& studio = lab.studio;
    const VkConditionalRenderingBeginInfoEXT never{
        VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT, nullptr,
        studio.objects.buffer(4, VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT).handle};
    UNDERPASS_EXT(studio, vkCmdBeginConditionalRenderingEXT)(studio.commands, &never);
    Texture texture = lab.filled({VK_FORMAT_BC2_UNORM_BLOCK, {8, 8, 1}});
    UNDERPASS_EXT(studio, vkCmdEndConditionalRenderingEXT)(studio.commands);
    lab.readTexels("the upload", texture);
  });
}

}  // namespace
}  // namespace underpass::test
