#include "layer/features/texture_compression_bc/compressed_image.h"

#include "layer/features/texture_compression_bc/view_writes.h"
#include "layer/services/memory/gpu_buffer.h"

namespace underpass::layer::bc {
namespace {

VkExtent3D levelOf(VkExtent3D extent, uint32_t level) {
  return {std::max(extent.width >> level, 1U), std::max(extent.height >> level, 1U),
          std::max(extent.depth >> level, 1U)};
}

bool operator==(VkExtent3D a, VkExtent3D b) {
  return a.width == b.width && a.height == b.height && a.depth == b.depth;
}

// Whether a view may have a format for which the test holds.
template <class Test>
bool mayBeViewed(const VkImageCreateInfo& info, Test test) {
  if (!(info.flags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT)) return false;
  const auto* list = find<VkImageFormatListCreateInfo>(info.pNext);
  return !list || list->viewFormatCount == 0 ||
         std::ranges::any_of(std::span(list->pViewFormats, list->viewFormatCount), test);
}

bool hasBlockViews(const VkImageCreateInfo& info) {
  return (info.flags & VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT) &&
         mayBeViewed(info, [](VkFormat it) { return !Format::of(it); });
}

}  // namespace

std::optional<Format> emulatedFormat(const Device& device, VkFormat format) {
  return device.service<EmulatedFormats>().all.contains(format) ? Format::of(format) : std::nullopt;
}

bool isStorable(const VkImageCreateInfo& info) {
  return hasBlockViews(info) && (info.usage & VK_IMAGE_USAGE_STORAGE_BIT);
}

VkMemoryRequirements reportedNeeds(const VkImageCreateInfo& info, VkMemoryRequirements ofParts) {
  if (isStorable(info)) ofParts.size = ofParts.alignment;
  return ofParts;
}

Parts::Parts(const Log& log, const VkImageCreateInfo& given, Format format) : copier_(log) {
  const bool hasSiblingViews =
      mayBeViewed(given, [&](VkFormat it) { return it == format.sibling().name(); });
  addTexels(given, format, hasSiblingViews && !format->hasSigned);
  if (hasSiblingViews && format->hasSigned) addTexels(given, format.sibling(), false);
  if (hasBlockViews(given) || (given.usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT)) {
    addBlocks(given, format);
  }
}

void Parts::addTexels(const VkImageCreateInfo& given, Format format, bool hasSrgbViews) {
  VkImageCreateInfo info = given;
  const Purpose purpose = purposeOfTexels({given.flags, given.usage}, hasSrgbViews);
  info.flags = purpose.flags;
  info.usage = purpose.usage;
  info.format = format.decoded();
  if (auto* list = copier_.edit<VkImageFormatListCreateInfo>(info.pNext)) {
    list->viewFormatCount = hasSrgbViews ? 2 : 1;
    list->pViewFormats = &format->decoded[hasSrgbViews ? 0 : format.isSecond];
  }
  all.push_back({info, format});
}

// Blocks are counted upwards and mip levels downwards, so one chain of levels does not always have
// the right sizes. A new image starts wherever it would not.
void Parts::addBlocks(const VkImageCreateInfo& given, Format format) {
  VkImageCreateInfo info = given;
  const Purpose purpose = purposeOfBlocks({given.flags, given.usage});
  info.pNext = nullptr;
  info.flags = purpose.flags;
  info.usage = purpose.usage;
  info.format = format->blockFormat();
  info.mipLevels = 0;
  VkExtent3D last{1, 1, 1};
  for (uint32_t level = 0; level < given.mipLevels; ++level) {
    info.extent = blocksIn(levelOf(given.extent, level));
    const bool continues = info.extent == levelOf(last, 1) && info.extent != last;
    if (level == 0 || !continues) all.push_back({info, std::nullopt, level});
    ++all.back().info.mipLevels;
    last = info.extent;
  }
}

VkMemoryRequirements Parts::arrange(
    const std::function<VkMemoryRequirements(const Part&)>& needsOf) {
  VkMemoryRequirements sum{0, 1, ~0U};
  for (Part& part : all) {
    const VkMemoryRequirements own = needsOf(part);
    part.offset = (sum.size + own.alignment - 1) & ~(own.alignment - 1);
    sum = {part.offset + own.size, std::max(sum.alignment, own.alignment),
           sum.memoryTypeBits & own.memoryTypeBits};
  }
  return sum;
}

std::shared_ptr<CompressedImage> CompressedImage::of(const Device& device, VkImage image) {
  const auto record = device.objects.find<Image>(image);
  return record ? std::static_pointer_cast<CompressedImage>(record->standIn) : nullptr;
}

CompressedImage::CompressedImage(const Device& device, const VkImageCreateInfo& info, Format format)
    : device(device),
      format(format),
      isVolume(info.imageType == VK_IMAGE_TYPE_3D),
      levels(info.mipLevels),
      layers(info.arrayLayers),
      isStorable(bc::isStorable(info)),
      extent_(info.extent),
      usage_(info.usage),
      parts_(device.log, info, format) {
  const DeviceDispatch& driver = device.driver;
  for (Parts::Part& part : parts_.all) {
    require(driver.CreateImage(device.handle, &part.info, nullptr, &part.handle));
    destructions_.push_back(device.destroyer(driver.DestroyImage, part.handle));
  }
  handle = parts_.all[0].handle;
  if (info.sharingMode == VK_SHARING_MODE_CONCURRENT) {
    sharers.insert(info.pQueueFamilyIndices, info.pQueueFamilyIndices + info.queueFamilyIndexCount);
  }
  const VkMemoryRequirements ofParts = parts_.arrange([&](const Parts::Part& part) {
    VkMemoryRequirements needs;
    driver.GetImageMemoryRequirements(device.handle, part.handle, &needs);
    return needs;
  });
  requirements = reportedNeeds(info, ofParts);
  if (!isStorable) return;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  destructions_.push_back(allocateMemory(device, ofParts, memory));
  bind(memory, 0);
}

void CompressedImage::bind(VkDeviceMemory memory, VkDeviceSize offset) const {
  for (const Parts::Part& part : parts_.all) {
    require(
        device.driver.BindImageMemory(device.handle, part.handle, memory, offset + part.offset));
  }
}

void CompressedImage::adaptView(Copier& copier, VkImageViewCreateInfo& info, ImageView& view) {
  const std::optional<Format> viewed = Format::of(info.format);
  if (!viewed) return adaptBlockView(copier, info, view);
  for (const Parts::Part& part : parts_.all) {
    if (part.decodes && part.decodes->isSigned() == viewed->isSigned()) info.image = part.handle;
  }
  info.format = viewed->decoded();
  if (format->gainsAlpha()) info.components = withoutAlpha(info.components);
  copier.remove<VkImageViewUsageCreateInfo>(info.pNext);
}

// Such a view has one level.
void CompressedImage::adaptBlockView(Copier& copier, VkImageViewCreateInfo& info, ImageView& view) {
  VkImageSubresourceRange& range = info.subresourceRange;
  const auto* narrowed = find<VkImageViewUsageCreateInfo>(info.pNext);
  const bool isOfSlices = isVolume && info.viewType != VK_IMAGE_VIEW_TYPE_3D;
  const uint32_t depth = extentOf(range.baseMipLevel).depth;
  const uint32_t count =
      std::min(range.layerCount, (isOfSlices ? depth : layers) - range.baseArrayLayer);
  noteBlockView(view,
                {shared_from_this(), range.baseMipLevel, range.baseArrayLayer,
                 isVolume && !isOfSlices ? depth : count},
                narrowed ? narrowed->usage : usage_);
  const Level blocks = blocksOf(range.baseMipLevel);
  info.image = blocks.image;
  range.baseMipLevel = blocks.level;
  range.levelCount = 1;
  copier.remove<VkImageViewMinLodCreateInfoEXT>(info.pNext);
}

CompressedImage::Level CompressedImage::blocksOf(uint32_t level) const {
  for (const Parts::Part& part : parts_.all) {
    if (!part.decodes && level - part.firstLevel < part.info.mipLevels) {
      return {part.handle, level - part.firstLevel};
    }
  }
  throw std::logic_error("the blocks of an image are used, although its usage does not allow it");
}

VkExtent3D CompressedImage::extentOf(uint32_t level) const { return levelOf(extent_, level); }

VkImageSubresourceRange CompressedImage::resolved(VkImageSubresourceRange range) const {
  range.levelCount = std::min(range.levelCount, levels - range.baseMipLevel);
  if (!isVolume) range.layerCount = std::min(range.layerCount, layers - range.baseArrayLayer);
  return range;
}

VkImageLayout layoutOfTexels(VkImageLayout given) {
  switch (given) {
    case VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL:
    case VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL:
    case VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT:
    case VK_IMAGE_LAYOUT_RENDERING_LOCAL_READ: return VK_IMAGE_LAYOUT_GENERAL;
    default: return given;
  }
}

VkComponentMapping withoutAlpha(VkComponentMapping given) {
  if (given.a == VK_COMPONENT_SWIZZLE_IDENTITY) given.a = VK_COMPONENT_SWIZZLE_A;
  for (VkComponentSwizzle* it : {&given.r, &given.g, &given.b, &given.a}) {
    if (*it == VK_COMPONENT_SWIZZLE_A) *it = VK_COMPONENT_SWIZZLE_ONE;
  }
  return given;
}

}  // namespace underpass::layer::bc
