#include "layer/services/descriptors/descriptor_words.h"

#include "layer/core/hook.h"
#include "layer/services/images/images.h"
#include "layer/vk/vertex_formats.h"
#include "passes/core/robustness.h"

namespace underpass::layer {
namespace {

struct BufferView : Object {
  static constexpr auto kType = VK_OBJECT_TYPE_BUFFER_VIEW;

  uint32_t word = 0;
};

VkResult createView(Device& device, const VkBufferViewCreateInfo* info,
                    const VkAllocationCallbacks* allocator, VkBufferView* created) {
  auto view = std::make_shared<BufferView>();
  const Format* format = findFormat(info->format);
  // Of the formats that it does not know, only A8 can be in a buffer.
  const VkDeviceSize texels =
      bytesIn(device, {info->buffer, info->offset, info->range}) / (format ? format->bytes : 1);
  view->word = static_cast<uint32_t>(std::min<VkDeviceSize>(texels, INT32_MAX))
                   << passes::kTexelCountShift |
               uint32_t{!hasAlpha(info->format)};
  require(device.driver.CreateBufferView(device.handle, info, allocator, created));
  device.objects.add(*created, std::move(view));
  return VK_SUCCESS;
}

// Calls `use` with a value of the type that such descriptors are given in.
template <class Use>
void withInfoOf(VkDescriptorType type, Use use) {
  switch (dataOf(type)) {
    case DescriptorData::Images: return use(VkDescriptorImageInfo{});
    case DescriptorData::Buffers: return use(VkDescriptorBufferInfo{});
    case DescriptorData::TexelBuffers: return use(VkBufferView{});
    case DescriptorData::Chained: return;
  }
}

}  // namespace

DescriptorWords::DescriptorWords(Device& device)
    : device_(device),
      standIns_(device.offer.uses("null_descriptor") ? &device.services.get<StandIns>(device)
                                                     : nullptr),
      checksBuffers_(device.offer.uses("robust_buffer_access2")),
      checksImages_(device.offer.uses("robust_image_access2")) {
  if (checksImages_) keepImages(device);
  if (!checksBuffers_ && !standIns_) return;
  keepBufferSizes(device);
  hook<&DeviceDispatch::CreateBufferView, createView>(device);
  hookDestruction<&DeviceDispatch::DestroyBufferView, BufferView>(device);
}

bool DescriptorWords::describes(VkDescriptorType type) const {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE: return checksImages_ || standIns_;
    case VK_DESCRIPTOR_TYPE_MUTABLE_EXT: return true;
    default:
      return type >= VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER &&
             type <= VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC && (checksBuffers_ || standIns_);
  }
}

uint32_t DescriptorWords::wordOf(const VkDescriptorBufferInfo& it) const {
  if (it.buffer == VK_NULL_HANDLE) return 0;
  const VkDeviceSize range =
      it.range == VK_WHOLE_SIZE ? bytesIn(device_, {it.buffer, it.offset}) : it.range;
  return static_cast<uint32_t>(std::min<VkDeviceSize>(range, UINT32_MAX));
}

uint32_t DescriptorWords::wordOf(VkBufferView view) const {
  const auto* known = view == VK_NULL_HANDLE ? nullptr : device_.objects.peek<BufferView>(view);
  return known ? known->word : 0;
}

uint32_t DescriptorWords::wordOf(const VkDescriptorImageInfo& it) const {
  if (it.imageView == VK_NULL_HANDLE) return 0;
  const auto* view = checksImages_ ? device_.objects.peek<ImageView>(it.imageView) : nullptr;
  if (!view) return passes::kImageIsPresent;
  const bool isOpaque = !hasAlpha(view->format);
  auto isOne = [&](VkComponentSwizzle from) -> uint32_t {
    return from == VK_COMPONENT_SWIZZLE_ONE || (from == VK_COMPONENT_SWIZZLE_A && isOpaque);
  };
  const auto [r, g, b, a] = view->components;
  const uint32_t base = view->info.subresourceRange.baseMipLevel;
  return isOne(r) | isOne(g) << 1 | isOne(b) << 2 |
         isOne(a == VK_COMPONENT_SWIZZLE_IDENTITY ? VK_COMPONENT_SWIZZLE_A : a) << 3 |
         passes::kImageIsPresent |
         (std::max(static_cast<uint32_t>(view->minLod), base) - base) << passes::kLeastLevelShift;
}

bool DescriptorWords::read(VkDescriptorType type, const void* first, size_t stride,
                           std::span<uint32_t> words) const {
  bool hasNull = false;
  withInfoOf(type, [&]<class Info>(Info info) {
    for (size_t i = 0; i < words.size(); ++i) {
      std::memcpy(&info, static_cast<const std::byte*>(first) + i * stride,
                  sizeof(std::array<Info, 1>));
      const uint32_t word = words[i] = wordOf(info);
      hasNull |= word == 0;
    }
  });
  return hasNull && standIns_;
}

}  // namespace underpass::layer
