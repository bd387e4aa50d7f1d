#pragma once

#include "layer/features/texture_compression_bc/formats.h"
#include "layer/services/images/images.h"

namespace underpass::layer::bc {

constexpr uint32_t blocksIn(uint32_t texels) { return (texels + kBlockSide - 1) / kBlockSide; }
constexpr VkExtent3D blocksIn(VkExtent3D texels) {
  return {blocksIn(texels.width), blocksIn(texels.height), texels.depth};
}

// Those of the sixteen that a device does not leave to its driver.
struct EmulatedFormats {
  std::set<VkFormat> all;
};

// Empty unless it is one of those.
std::optional<Format> emulatedFormat(const Device& device, VkFormat format);

// Whether shaders can store to its blocks. The layer then decodes it in command buffers that do
// not name it, and so cannot rely on the application's memory. It has its own.
bool isStorable(const VkImageCreateInfo& info);
// What the application is asked for, if an image's parts need this much.
VkMemoryRequirements reportedNeeds(const VkImageCreateInfo& info, VkMemoryRequirements ofParts);

// The driver's images for one of the application's. They lie one after another in memory.
class Parts {
 public:
  struct Part {
    VkImageCreateInfo info;
    std::optional<Format> decodes;  // Empty if it holds the original blocks.
    uint32_t firstLevel = 0;        // Of the application's image.
    VkImage handle = VK_NULL_HANDLE;
    VkDeviceSize offset = 0;
  };

  Parts(const Log& log, const VkImageCreateInfo& given, Format format);

  // Sets their offsets, and returns what they need together.
  VkMemoryRequirements arrange(const std::function<VkMemoryRequirements(const Part&)>& needsOf);

  // The texels in the image's own format come first. Next are those in the other signedness, if a
  // view may have that, and then the blocks, if anything may read them.
  std::vector<Part> all;

 private:
  void addTexels(const VkImageCreateInfo& given, Format format, bool hasSrgbViews);
  void addBlocks(const VkImageCreateInfo& given, Format format);

  Copier copier_;
};

// The application's handle is that of the decoded texels, so sampling and blits need no change.
// Every part follows the application's barriers, and so is in the layout that it believes.
class CompressedImage : public StandIn, public std::enable_shared_from_this<CompressedImage> {
 public:
  struct Level {
    VkImage image;
    uint32_t level;
  };

  // Null for any other image.
  static std::shared_ptr<CompressedImage> of(const Device& device, VkImage image);
  // Throws DriverFailure.
  CompressedImage(const Device& device, const VkImageCreateInfo& info, Format format);

  void adaptView(Copier& copier, VkImageViewCreateInfo& info, ImageView& view) override;
  // Throws DriverFailure.
  void bind(VkDeviceMemory memory, VkDeviceSize offset) const;

  std::span<const Parts::Part> parts() const { return parts_.all; }
  bool keepsBlocks() const { return !parts_.all.back().decodes; }
  bool isExclusive() const { return sharers.empty(); }
  Level blocksOf(uint32_t level) const;
  VkExtent3D extentOf(uint32_t level) const;
  // Without VK_REMAINING_MIP_LEVELS and its like.
  VkImageSubresourceRange resolved(VkImageSubresourceRange range) const;

  const Device& device;
  const Format format;
  const bool isVolume;
  const uint32_t levels;
  const uint32_t layers;
  const bool isStorable;
  std::set<uint32_t> sharers;  // Its queue families, if it is concurrent.
  VkMemoryRequirements requirements{};

 private:
  void adaptBlockView(Copier& copier, VkImageViewCreateInfo& info, ImageView& view);

  const VkExtent3D extent_;
  const VkImageUsageFlags usage_;
  Parts parts_;
  std::vector<Cleanup> destructions_;
};

// The layout of a part with texels, which is never an attachment.
VkImageLayout layoutOfTexels(VkImageLayout given);

// The view's swizzle, for a format whose alpha must read as 1 even in a border.
VkComponentMapping withoutAlpha(VkComponentMapping given);

}  // namespace underpass::layer::bc
