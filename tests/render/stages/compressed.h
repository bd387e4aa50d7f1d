// What the tests of BC formats share.
#pragma once

#include <random>

#include "tests/render/stages/studio.h"

namespace underpass::test {

constexpr VkImageUsageFlags kTextureUsage =
    VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;

std::vector<VkFormat> bcFormats();
// Also of the two formats that hold a block in one texel.
uint32_t blockBytesOf(VkFormat format);
VkFormat uintFormatOf(VkFormat format);

struct TextureInfo {
  VkImageCreateInfo createInfo() const;

  VkFormat format;
  VkExtent3D extent;
  uint32_t levels = 1;
  uint32_t layers = 1;
  VkImageType type = VK_IMAGE_TYPE_2D;
  VkImageCreateFlags flags = 0;
  VkImageUsageFlags usage = kTextureUsage;
  const void* chain = nullptr;
};

struct Texture : TextureInfo {
  VkExtent3D extentOf(uint32_t level) const;
  size_t blocksIn(uint32_t level) const;
  VkImageSubresourceLayers all(uint32_t level) const {
    return {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, layers};
  }

  VkImage handle{};
  VkImageLayout layout = VK_IMAGE_LAYOUT_UNDEFINED;
};

// Records work on textures, and collects what is read from them. Its barriers name no more than
// the layouts imply.
class TextureLab {
 public:
  struct Reading {
    std::string name;
    VkFormat format;  // Undefined for bytes, which must be equal.
    std::vector<std::byte> bytes;
  };

  explicit TextureLab(Studio& studio);

  Texture create(const TextureInfo& info, bool isDedicated = false);
  void change(Texture& texture, VkImageLayout layout) const;
  VkImageMemoryBarrier2 changeOf(Texture& texture, VkImageLayout layout) const;
  // Every mode is as likely as any other, and the reserved ones occur.
  Buffer randomBlocks(VkFormat format, size_t count);
  // A texture with random blocks in every level.
  Texture filled(const TextureInfo& info);
  // Returns its blocks.
  Buffer fill(Texture& texture);
  VkImageView view(const Texture& texture, VkFormat format, VkImageSubresourceRange range,
                   VkImageViewType type, VkImageUsageFlags usage,
                   VkComponentMapping components = {});

  // These add a reading of every level. The first leaves the general layout as it is.
  void readTexels(const std::string& name, Texture& texture, VkFormat as = VK_FORMAT_UNDEFINED);
  void readBlocks(const std::string& name, Texture& texture);
  // Its texels are those of `format`.
  Buffer output(const std::string& name, VkFormat format, size_t bytes);
  // The shader has `stores[]` of vec4 and `ivec3 at`, and declares the image at set 1.
  void dispatch(const std::string& declarations, const std::string& body, VkDescriptorType type,
                const VkDescriptorImageInfo& image, VkExtent3D extent, const Buffer& stores);
  std::vector<Reading> finish();

  Studio& studio;
  bool isReference = false;

 private:
  std::mt19937 random_{1};
  VkSampler sampler_;
  std::map<std::string, VkPipeline> pipelines_;
  std::vector<std::pair<Reading, Buffer>> outputs_;
};

// Lavapipe without BC and nothing else; two played drivers, of which the Pi has BC1 to BC3; and
// SwiftShader with the emulation forced.
enum class BcPlatform : uint8_t { Lavapipe, Mali, Pi, SwiftShader };
void PrintTo(BcPlatform platform, std::ostream* out);
Stack stackOf(BcPlatform platform);

// Compares the readings with native lavapipe's.
void compareTextures(const Stack& stack, const std::function<void(TextureLab&)>& script);

class CompressedTest : public testing::TestWithParam<BcPlatform> {
 protected:
  static void compare(const std::function<void(TextureLab&)>& script) {
    compareTextures(stackOf(GetParam()), script);
  }
};

}  // namespace underpass::test
