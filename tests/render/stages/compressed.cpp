#include "tests/render/stages/compressed.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

namespace underpass::test {
namespace {

bool isBetween(VkFormat format, VkFormat first, VkFormat last) {
  return format >= first && format <= last;
}

bool isCompressed(VkFormat format) {
  return isBetween(format, VK_FORMAT_BC1_RGB_UNORM_BLOCK, VK_FORMAT_BC7_SRGB_BLOCK);
}

bool isSignedRgtc(VkFormat format) {
  return format == VK_FORMAT_BC4_SNORM_BLOCK || format == VK_FORMAT_BC5_SNORM_BLOCK;
}

// BC6H and BC7 are specified bit for bit. The others are real numbers, which both sides keep in 8
// bits. The layer rounds them, as a test of its own checks. Lavapipe truncates its weights and then
// its results, and so may be two steps away.
bool isClose(VkFormat format, size_t channel, float expected, float actual) {
  if (isBetween(format, VK_FORMAT_BC6H_UFLOAT_BLOCK, VK_FORMAT_BC6H_SFLOAT_BLOCK)) {
    return expected == actual;
  }
  const bool isSrgb =
      format == VK_FORMAT_BC7_SRGB_BLOCK ||
      (format <= VK_FORMAT_BC3_SRGB_BLOCK && (format - VK_FORMAT_BC1_RGB_UNORM_BLOCK) % 2 == 1);
  const auto stepOf = [&](float value) {
    if (isSrgb && channel < 3) {
      value = value <= 0.0031308f ? value * 12.92f : 1.055f * std::pow(value, 1 / 2.4f) - 0.055f;
    }
    return std::round(std::max(value, -1.0f) * (isSignedRgtc(format) ? 127.0f : 255.0f));
  };
  const float steps = std::abs(stepOf(expected) - stepOf(actual));
  return steps <= (format >= VK_FORMAT_BC7_UNORM_BLOCK ? 0.0f : 2.0f);
}

void expectSame(const TextureLab::Reading& expected, const TextureLab::Reading& actual) {
  SCOPED_TRACE(fmt::format("{}, in format {}", expected.name, static_cast<int>(expected.format)));
  ASSERT_TRUE(std::ranges::any_of(expected.bytes, [](std::byte it) { return it != std::byte{}; }))
      << "the reference is empty";
  if (expected.format == VK_FORMAT_UNDEFINED) {
    const auto first = std::ranges::mismatch(expected.bytes, actual.bytes).in1;
    EXPECT_TRUE(first == expected.bytes.end()) << "byte " << first - expected.bytes.begin();
    return;
  }
  size_t wrong = 0;
  testing::Message text;
  for (size_t i = 0; i < expected.bytes.size() / sizeof(float); ++i) {
    float values[2];
    std::memcpy(&values[0], &expected.bytes[i * sizeof(float)], sizeof(float));
    std::memcpy(&values[1], &actual.bytes[i * sizeof(float)], sizeof(float));
    if (values[0] == values[1] || isClose(expected.format, i % 4, values[0], values[1])) continue;
    if (++wrong > 3) continue;
    text << "\n  texel " << i / 4 << "."
         << "rgba"[i % 4] << ": " << values[1] << ", not " << values[0];
  }
  EXPECT_EQ(wrong, 0U) << text;
}

std::pair<VkPipelineStageFlags2, VkAccessFlags2> useOf(VkImageLayout layout) {
  switch (layout) {
    case VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL:
      return {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT};
    case VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL:
      return {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT};
    case VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL:
      return {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT};
    case VK_IMAGE_LAYOUT_GENERAL:
      return {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
              VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    case VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL:
      return {VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
              VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
    default: return {VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, 0};
  }
}

}  // namespace

std::vector<VkFormat> bcFormats() {
  std::vector<VkFormat> all;
  for (int i = VK_FORMAT_BC1_RGB_UNORM_BLOCK; i <= VK_FORMAT_BC7_SRGB_BLOCK; ++i) {
    all.push_back(static_cast<VkFormat>(i));
  }
  return all;
}

uint32_t blockBytesOf(VkFormat format) {
  const bool isShort =
      format == VK_FORMAT_R32G32_UINT ||
      isBetween(format, VK_FORMAT_BC1_RGB_UNORM_BLOCK, VK_FORMAT_BC1_RGBA_SRGB_BLOCK) ||
      isBetween(format, VK_FORMAT_BC4_UNORM_BLOCK, VK_FORMAT_BC4_SNORM_BLOCK);
  return isShort ? 8 : 16;
}

VkFormat uintFormatOf(VkFormat format) {
  return blockBytesOf(format) == 8 ? VK_FORMAT_R32G32_UINT : VK_FORMAT_R32G32B32A32_UINT;
}

VkImageCreateInfo TextureInfo::createInfo() const {
  return {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
          chain,
          flags,
          type,
          format,
          extent,
          levels,
          layers,
          VK_SAMPLE_COUNT_1_BIT,
          VK_IMAGE_TILING_OPTIMAL,
          usage};
}

VkExtent3D Texture::extentOf(uint32_t level) const {
  return {std::max(extent.width >> level, 1U), std::max(extent.height >> level, 1U),
          std::max(extent.depth >> level, 1U)};
}

size_t Texture::blocksIn(uint32_t level) const {
  const size_t side = isCompressed(format) ? 4 : 1;
  const auto [width, height, depth] = extentOf(level);
  return (width + side - 1) / side * ((height + side - 1) / side) * depth * layers;
}

TextureLab::TextureLab(Studio& studio)
    : studio(studio),
      sampler_(studio.objects.create(
          vkCreateSampler, vkDestroySampler,
          {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .maxLod = VK_LOD_CLAMP_NONE})) {}

Texture TextureLab::create(const TextureInfo& info, bool isDedicated) {
  Objects& objects = studio.objects;
  const Texture texture{info, objects.create(vkCreateImage, vkDestroyImage, info.createInfo())};
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(objects.device(), texture.handle, &needs);
  if (isDedicated) {
    const VkMemoryDedicatedAllocateInfo only{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                             nullptr, texture.handle};
    const VkBindImageMemoryInfo binding{VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO, nullptr,
                                        texture.handle, objects.allocate(needs, 0, &only)};
    UNDERPASS_CHECK(vkBindImageMemory2(objects.device(), 1, &binding));
    return texture;
  }
  needs.size += needs.alignment;
  UNDERPASS_CHECK(vkBindImageMemory(objects.device(), texture.handle, objects.allocate(needs, 0),
                                    needs.alignment));
  return texture;
}

VkImageMemoryBarrier2 TextureLab::changeOf(Texture& texture, VkImageLayout layout) const {
  const VkImageLayout old = std::exchange(texture.layout, layout);
  return {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
          nullptr,
          useOf(old).first,
          useOf(old).second,
          useOf(layout).first,
          useOf(layout).second,
          old,
          layout,
          0,
          0,
          texture.handle,
          {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS}};
}

void TextureLab::change(Texture& texture, VkImageLayout layout) const {
  const VkImageMemoryBarrier2 it = changeOf(texture, layout);
  const VkImageMemoryBarrier older{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                   nullptr,
                                   static_cast<VkFlags>(it.srcAccessMask),
                                   static_cast<VkFlags>(it.dstAccessMask),
                                   it.oldLayout,
                                   it.newLayout,
                                   0,
                                   0,
                                   it.image,
                                   it.subresourceRange};
  vkCmdPipelineBarrier(studio.commands, static_cast<VkFlags>(it.srcStageMask),
                       static_cast<VkFlags>(it.dstStageMask), 0, 0, nullptr, 0, nullptr, 1, &older);
}

Buffer TextureLab::randomBlocks(VkFormat format, size_t count) {
  const size_t size = blockBytesOf(format);
  std::vector<uint8_t> bytes(count * size);
  for (uint8_t& it : bytes) it = static_cast<uint8_t>(random_());
  for (size_t at = 0; at < bytes.size(); at += size) {
    if (format >= VK_FORMAT_BC7_UNORM_BLOCK) {
      bytes[at] = static_cast<uint8_t>((bytes[at] | 1) << random_() % 9);
    } else if (format < VK_FORMAT_BC6H_UFLOAT_BLOCK && random_() % 16 == 0) {
      // Equal endpoints are the edge between two modes.
      bytes[at + 1] = bytes[at];
      std::copy_n(&bytes[at + size - 8], 2, &bytes[at + size - 6]);
    }
  }
  return studio.objects.bufferOf(bytes, VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
}

Buffer TextureLab::fill(Texture& texture) {
  change(texture, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
  std::vector<VkBufferImageCopy> regions;
  size_t blocks = 0;
  for (uint32_t level = 0; level < texture.levels; ++level) {
    regions.push_back({blocks * blockBytesOf(texture.format),
                       0,
                       0,
                       texture.all(level),
                       {},
                       texture.extentOf(level)});
    blocks += texture.blocksIn(level);
  }
  const Buffer source = randomBlocks(texture.format, blocks);
  vkCmdCopyBufferToImage(studio.commands, source.handle, texture.handle, texture.layout,
                         texture.levels, regions.data());
  return source;
}

Texture TextureLab::filled(const TextureInfo& info) {
  Texture texture = create(info);
  fill(texture);
  return texture;
}

VkImageView TextureLab::view(const Texture& texture, VkFormat format, VkImageSubresourceRange range,
                             VkImageViewType type, VkImageUsageFlags usage,
                             VkComponentMapping components) {
  const VkImageViewUsageCreateInfo narrowed{VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO, nullptr,
                                            usage};
  return studio.objects.create(vkCreateImageView, vkDestroyImageView,
                               {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, &narrowed, 0,
                                texture.handle, type, format, components, range});
}

Buffer TextureLab::output(const std::string& name, VkFormat format, size_t bytes) {
  const Buffer buffer = studio.objects.buffer(
      bytes, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);
  outputs_.emplace_back(Reading{name, format}, buffer);
  return buffer;
}

void TextureLab::dispatch(const std::string& declarations, const std::string& body,
                          VkDescriptorType type, const VkDescriptorImageInfo& image,
                          VkExtent3D extent, const Buffer& stores) {
  const std::string source = fmt::format(R"(#version 450
    layout(local_size_x = 8) in;
    layout(push_constant) uniform Constants {{ ivec3 size; }};
    layout(binding = 0) buffer Stores {{ vec4 stores[]; }};
    {}
    void main() {{
      const ivec3 at = ivec3(gl_GlobalInvocationID);
      const int index = (at.z * size.y + at.y) * size.x + at.x;
      if (at.x < size.x) {{ {} }}
    }})",
                                         declarations, body);
  VkDescriptorSetLayout ofImage = studio.setLayout({{0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT}});
  VkPipelineLayout layout = studio.pipelineLayout({studio.storesLayout, ofImage});
  VkPipeline& pipeline = pipelines_[source];
  if (!pipeline)
    pipeline = studio.objects.computePipeline(compileGlsl(Stage::Compute, source), layout);
  constexpr auto kPoint = VK_PIPELINE_BIND_POINT_COMPUTE;
  vkCmdBindPipeline(studio.commands, kPoint, pipeline);
  studio.bindStores(stores, kPoint);
  VkDescriptorSet set = studio.set(ofImage, type, {}, &image);
  vkCmdBindDescriptorSets(studio.commands, kPoint, layout, 1, 1, &set, 0, nullptr);
  vkCmdPushConstants(studio.commands, layout,
                     VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof extent,
                     &extent);
  vkCmdDispatch(studio.commands, (extent.width + 7) / 8, extent.height, extent.depth);
}

void TextureLab::readTexels(const std::string& name, Texture& texture, VkFormat as) {
  struct Shape {
    VkImageViewType type;
    const char* sampler;
    const char* place;
  };
  constexpr Shape kShapes[] = {{VK_IMAGE_VIEW_TYPE_1D_ARRAY, "sampler1DArray", "at.xz"},
                               {VK_IMAGE_VIEW_TYPE_2D_ARRAY, "sampler2DArray", "at"},
                               {VK_IMAGE_VIEW_TYPE_3D, "sampler3D", "at"}};
  const Shape& shape = kShapes[texture.type];
  if (as == VK_FORMAT_UNDEFINED) as = texture.format;
  if (texture.layout != VK_IMAGE_LAYOUT_GENERAL &&
      texture.layout != VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL) {
    change(texture, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
  }
  for (uint32_t level = 0; level < texture.levels; ++level) {
    VkExtent3D extent = texture.extentOf(level);
    extent.depth *= texture.layers;
    VkImageView ofLevel =
        view(texture, as, {VK_IMAGE_ASPECT_COLOR_BIT, level, 1, 0, texture.layers}, shape.type,
             VK_IMAGE_USAGE_SAMPLED_BIT);
    dispatch(fmt::format("layout(set = 1, binding = 0) uniform {} image;", shape.sampler),
             fmt::format("stores[index] = texelFetch(image, {}, 0);", shape.place),
             VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, {sampler_, ofLevel, texture.layout}, extent,
             output(fmt::format("{}, level {}", name, level), as,
                    sizeof(Vec4) * extent.width * extent.height * extent.depth));
  }
}

void TextureLab::readBlocks(const std::string& name, Texture& texture) {
  change(texture, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
  for (uint32_t level = 0; level < texture.levels; ++level) {
    const Buffer blocks =
        output(fmt::format("the blocks of {}, level {}", name, level), VK_FORMAT_UNDEFINED,
               texture.blocksIn(level) * blockBytesOf(texture.format));
    const VkBufferImageCopy region{0, 0, 0, texture.all(level), {}, texture.extentOf(level)};
    vkCmdCopyImageToBuffer(studio.commands, texture.handle, texture.layout, blocks.handle, 1,
                           &region);
  }
}

std::vector<TextureLab::Reading> TextureLab::finish() {
  studio.flush();
  std::vector<Reading> readings;
  for (const auto& [reading, buffer] : outputs_) {
    readings.emplace_back(reading).bytes.assign(buffer.bytes.begin(), buffer.bytes.end());
  }
  return readings;
}

void PrintTo(BcPlatform platform, std::ostream* out) {
  constexpr const char* kNames[] = {"Lavapipe", "Mali", "Pi", "SwiftShader"};
  *out << kNames[static_cast<int>(platform)];
}

Stack stackOf(BcPlatform platform) {
  constexpr const char* kProfiles[] = {"", "arm-g57-r49", "v3dv-pi5", ""};
  const bool isForced = platform == BcPlatform::SwiftShader;
  constexpr const char* kHidden[] = {"texture_compression_bc", "two_queues", "freed_addresses", ""};
  return {.driver = isForced ? Driver::SwiftShader : Driver::Lavapipe,
          .hide = kHidden[static_cast<int>(platform)],
          .emulate = isForced ? "texture_compression_bc" : "",
          .synchronizationValidation = true,
          .stageFeatures = true,
          .play = kProfiles[static_cast<int>(platform)]};
}

void compareTextures(const Stack& stack, const std::function<void(TextureLab&)>& script) {
  const auto run = [&](const Stack& on) {
    std::vector<TextureLab::Reading> readings;
    perform(on, [&](Studio& studio) {
      TextureLab lab(studio);
      lab.isReference = !on.layer;
      script(lab);
      readings = lab.finish();
    });
    return readings;
  };
  Stack reference = native();
  reference.play.clear();
  reference.synchronizationValidation = reference.stageFeatures = true;
  const auto expected = run(reference), actual = run(stack);
  ASSERT_FALSE(expected.empty());
  ASSERT_EQ(expected.size(), actual.size());
  for (size_t i = 0; i < expected.size(); ++i) expectSame(expected[i], actual[i]);
}

}  // namespace underpass::test
