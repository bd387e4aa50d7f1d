#include "layer/features/texture_compression_bc/formats.h"

#include "layer/vk/copier.h"

namespace underpass::layer::bc {
namespace {

constexpr std::array kColors{VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_SRGB};
constexpr VkFormat kHalves = VK_FORMAT_R16G16B16A16_SFLOAT;

// In the order of VkFormat. Every driver can filter these decoded formats.
constexpr VkFormat kFirst = VK_FORMAT_BC1_RGB_UNORM_BLOCK;
constexpr FormatClass kClasses[] = {
    {Codec::Bc1Opaque, 8, 4, kColors, false},
    {Codec::Bc1, 8, 4, kColors, false},
    {Codec::Bc2, 16, 4, kColors, false},
    {Codec::Bc3, 16, 4, kColors, false},
    {Codec::Bc4, 8, 1, {VK_FORMAT_R8_UNORM, VK_FORMAT_R8_SNORM}, true},
    {Codec::Bc5, 16, 2, {VK_FORMAT_R8G8_UNORM, VK_FORMAT_R8G8_SNORM}, true},
    {Codec::Bc6h, 16, 8, {kHalves, kHalves}, true},
    {Codec::Bc7, 16, 4, kColors, false}};

constexpr VkFormatFeatureFlags kRequiredFeatures =
    VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT |
    VK_FORMAT_FEATURE_BLIT_SRC_BIT;
constexpr VkFormatFeatureFlags kOfferedFeatures =
    kRequiredFeatures | VK_FORMAT_FEATURE_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_TRANSFER_DST_BIT |
    VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_MINMAX_BIT |
    VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_CUBIC_BIT_EXT;

constexpr VkImageUsageFlags kTransfers =
    VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
constexpr VkImageUsageFlags kOwnUsage = kTransfers | VK_IMAGE_USAGE_SAMPLED_BIT;
constexpr VkImageUsageFlags kUsageOfBlockViews =
    VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
    VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT;

constexpr VkImageCreateFlags kSharedFlags =
    VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT | VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT |
    VK_IMAGE_CREATE_2D_VIEW_COMPATIBLE_BIT_EXT | VK_IMAGE_CREATE_ALIAS_BIT;
// Zink asks for this of every image. It bears only on attachments.
constexpr VkImageCreateFlags kAttachmentFlags =
    VK_IMAGE_CREATE_MULTISAMPLED_RENDER_TO_SINGLE_SAMPLED_BIT_EXT;
constexpr VkImageCreateFlags kExtendsUsage =
    VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT;

void describe(const SuppliedFormats::FormatQuery& driver, VkFormat format,
              VkFormatProperties2& answer) {
  driver(Format::of(format).value().decoded(), answer);
  auto narrow = [](auto* features) {
    if (!features) return;
    features->linearTilingFeatures = features->bufferFeatures = 0;
    features->optimalTilingFeatures &= kOfferedFeatures;
  };
  narrow(&answer.formatProperties);
  narrow(find<VkFormatProperties3>(answer.pNext));
  auto empty = [](auto* modifiers) {
    if (modifiers) modifiers->drmFormatModifierCount = 0;
  };
  empty(find<VkDrmFormatModifierPropertiesListEXT>(answer.pNext));
  empty(find<VkDrmFormatModifierPropertiesList2EXT>(answer.pNext));
}

// Nothing else may see an image's memory, which does not hold what its format says.
bool isOffered(const VkPhysicalDeviceImageFormatInfo2& info) {
  const auto* external = find<VkPhysicalDeviceExternalImageFormatInfo>(info.pNext);
  const bool isExtended = (info.flags & kExtendsUsage) == kExtendsUsage;
  // An image that shaders can store to has memory of its own.
  const bool aliasesStorage =
      (info.usage & VK_IMAGE_USAGE_STORAGE_BIT) && (info.flags & VK_IMAGE_CREATE_ALIAS_BIT);
  return info.tiling == VK_IMAGE_TILING_OPTIMAL && !(external && external->handleType != 0) &&
         !(info.flags & ~(kSharedFlags | kAttachmentFlags | kExtendsUsage |
                          VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT)) &&
         !(info.usage & ~(kOwnUsage | (isExtended ? kUsageOfBlockViews : 0))) && !aliasesStorage;
}

VkResult describeImage(const SuppliedFormats::ImageQuery& driver, const Log& log,
                       const VkPhysicalDeviceImageFormatInfo2& given,
                       VkImageFormatProperties2& answer) {
  if (!isOffered(given)) return VK_ERROR_FORMAT_NOT_SUPPORTED;
  const Format format = Format::of(given.format).value();
  auto ask = [&](const void* chain, VkFormat asked, Purpose purpose, auto& out) {
    return driver(
        {given.sType, chain, asked, given.type, given.tiling, purpose.usage, purpose.flags}, out);
  };
  Copier copier(log);
  const void* chain = given.pNext;
  copier.remove<VkImageFormatListCreateInfo>(chain);
  const Purpose purpose{given.flags, given.usage};
  const bool isMutable = given.flags & VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
  VkImageFormatProperties2 ofBlocks{answer.sType};
  VkResult result = ask(nullptr, format->blockFormat(), purposeOfBlocks(purpose), ofBlocks);
  if (result != VK_SUCCESS) return result;
  result = ask(chain, format.decoded(), purposeOfTexels(purpose, isMutable && !format->hasSigned),
               answer);
  VkImageFormatProperties& limits = answer.imageFormatProperties;
  limits.maxArrayLayers =
      std::min(limits.maxArrayLayers, ofBlocks.imageFormatProperties.maxArrayLayers);
  limits.sampleCounts = VK_SAMPLE_COUNT_1_BIT;
  return result;
}

}  // namespace

const SuppliedFormats kFormats{isEmulated, describe, describeImage};

std::optional<Format> Format::of(VkFormat format) {
  const uint32_t index = static_cast<uint32_t>(format) - kFirst;
  if (index >= 2 * std::size(kClasses)) return std::nullopt;
  return Format{&kClasses[index / 2], index % 2 == 1};
}

VkFormat Format::name() const {
  return static_cast<VkFormat>(kFirst + 2 * (formatClass - kClasses) + isSecond);
}

bool isEmulated(const Offer& offer, VkFormat format) {
  const std::optional<Format> known = Format::of(format);
  if (!known) return false;
  auto isNative = [&](VkFormat it) {
    return (offer.driver().propertiesOf(it).optimalTilingFeatures & kRequiredFeatures) ==
           kRequiredFeatures;
  };
  const bool isForced = offer.isNative("texture_compression_bc");
  return isForced || !isNative(format) || !isNative(known->sibling().name());
}

Purpose purposeOfTexels(Purpose given, bool hasSrgbViews) {
  return {(given.flags & kSharedFlags) |
              (hasSrgbViews ? VkFlags{VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT} : 0),
          (given.usage & kOwnUsage) | VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
}

// They keep every usage, since they go through the application's layouts.
Purpose purposeOfBlocks(Purpose given) {
  const bool isViewed = given.flags & VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT;
  const VkFlags ofViews = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | (given.flags & kAttachmentFlags);
  return {(given.flags & kSharedFlags) | (isViewed ? ofViews : 0), given.usage | kTransfers};
}

}  // namespace underpass::layer::bc
