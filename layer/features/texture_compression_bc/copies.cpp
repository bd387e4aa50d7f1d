// Copies to a compressed image are decoded, and copies from one read its blocks. The older commands
// and the newer ones have regions with the same members.

#include "layer/core/hook.h"
#include "layer/features/texture_compression_bc/decoding.h"
#include "layer/features/texture_compression_bc/hooks.h"

namespace underpass::layer::bc {
namespace {

VkOffset3D blockAt(VkOffset3D texel) {
  constexpr int32_t kSide = kBlockSide;
  return {texel.x / kSide, texel.y / kSide, texel.z};
}

Box boxOf(const VkImageSubresourceLayers& part, VkOffset3D offset, VkExtent3D extent, bool isVolume,
          uint32_t layers) {
  if (isVolume) return {offset, extent};
  offset.z = static_cast<int32_t>(part.baseArrayLayer);
  extent.depth = std::min(part.layerCount, layers - part.baseArrayLayer);
  return {offset, extent};
}

// Only formats with the same block extent can be copied to each other.
bool hasBlocksOfFour(VkFormat format) {
  return (format >= VK_FORMAT_BC1_RGB_UNORM_BLOCK && format <= VK_FORMAT_ASTC_4x4_SRGB_BLOCK) ||
         format == VK_FORMAT_ASTC_4x4_SFLOAT_BLOCK;
}

// Each returns whether it has done the copy.

template <class Region>
bool upload(CommandBuffer& buffer, VkBuffer source, VkImage target, VkImageLayout layout,
            uint32_t count, const Region* regions) {
  const auto image = CompressedImage::of(buffer.device, target);
  if (!image) return false;
  std::vector<Upload> uploads;
  for (const Region& it : std::span(regions, count)) {
    const VkDeviceSize rowBytes = VkDeviceSize{image->format->blockBytes} *
                                  blocksIn(std::max(it.bufferRowLength, it.imageExtent.width));
    const uint32_t rows = blocksIn(std::max(it.bufferImageHeight, it.imageExtent.height));
    uploads.push_back({BlocksInBuffer{source, it.bufferOffset, rowBytes, rowBytes * rows},
                       it.imageSubresource.mipLevel,
                       boxOf(it.imageSubresource, blockAt(it.imageOffset), blocksIn(it.imageExtent),
                             image->isVolume, image->layers)});
  }
  decode(buffer, *image, layout, uploads, Writes::TexelsAndBlocks);
  return true;
}

template <class Region>
bool download(CommandBuffer& buffer, VkImage source, VkImageLayout layout, VkBuffer target,
              uint32_t count, const Region* regions) {
  const auto image = CompressedImage::of(buffer.device, source);
  if (!image) return false;
  for (const Region& it : std::span(regions, count)) {
    const CompressedImage::Level blocks = image->blocksOf(it.imageSubresource.mipLevel);
    VkBufferImageCopy region{
        it.bufferOffset,     blocksIn(it.bufferRowLength), blocksIn(it.bufferImageHeight),
        it.imageSubresource, blockAt(it.imageOffset),      blocksIn(it.imageExtent)};
    region.imageSubresource.mipLevel = blocks.level;
    buffer.device.driver.CmdCopyImageToBuffer(buffer.handle, blocks.image, layout, target, 1,
                                              &region);
  }
  return true;
}

template <class Region>
bool copy(CommandBuffer& buffer, VkImage source, VkImageLayout sourceLayout, VkImage target,
          VkImageLayout targetLayout, uint32_t count, const Region* regions) {
  const Device& device = buffer.device;
  const auto from = CompressedImage::of(device, source), to = CompressedImage::of(device, target);
  if (!from && !to) return false;
  const auto record = device.objects.find<Image>(source);  // A swapchain's image has none.
  const bool isVolume = record && record->isVolume;
  const uint32_t side = !from && record && hasBlocksOfFour(record->format) ? kBlockSide : 1;
  std::vector<Upload> uploads;
  for (const Region& it : std::span(regions, count)) {
    VkImageCopy region{it.srcSubresource, it.srcOffset, it.dstSubresource, it.dstOffset, it.extent};
    if (from) {
      const CompressedImage::Level blocks = from->blocksOf(it.srcSubresource.mipLevel);
      source = blocks.image;
      region.srcSubresource.mipLevel = blocks.level;
      region.srcOffset = blockAt(it.srcOffset);
      region.extent = blocksIn(it.extent);
    }
    if (!to) {
      device.driver.CmdCopyImage(buffer.handle, source, sourceLayout, target, targetLayout, 1,
                                 &region);
      continue;
    }
    const Box texels =
        boxOf(region.srcSubresource, region.srcOffset, region.extent, isVolume,
              record ? record->layers : to->layers + it.srcSubresource.baseArrayLayer);
    uploads.push_back(
        {BlocksInImage{source, sourceLayout, region.srcSubresource.mipLevel, isVolume, side,
                       texels},
         it.dstSubresource.mipLevel,
         boxOf(it.dstSubresource, blockAt(it.dstOffset),
               side == 1 ? texels.extent : blocksIn(texels.extent), to->isVolume, to->layers)});
  }
  if (to) decode(buffer, *to, targetLayout, uploads, Writes::TexelsAndBlocks);
  return true;
}

template <auto Entry, auto Emulate>
struct OlderCopy {
  void operator()(CommandBuffer& buffer, auto... parameters) const {
    if (Emulate(buffer, parameters...)) return;
    (buffer.device.driver.*Entry)(buffer.handle, parameters...);
  }
};

void upload2(CommandBuffer& buffer, const VkCopyBufferToImageInfo2* it) {
  if (upload(buffer, it->srcBuffer, it->dstImage, it->dstImageLayout, it->regionCount,
             it->pRegions)) {
    return;
  }
  buffer.device.driver.CmdCopyBufferToImage2(buffer.handle, it);
}

void download2(CommandBuffer& buffer, const VkCopyImageToBufferInfo2* it) {
  if (download(buffer, it->srcImage, it->srcImageLayout, it->dstBuffer, it->regionCount,
               it->pRegions)) {
    return;
  }
  buffer.device.driver.CmdCopyImageToBuffer2(buffer.handle, it);
}

void copy2(CommandBuffer& buffer, const VkCopyImageInfo2* it) {
  if (copy(buffer, it->srcImage, it->srcImageLayout, it->dstImage, it->dstImageLayout,
           it->regionCount, it->pRegions)) {
    return;
  }
  buffer.device.driver.CmdCopyImage2(buffer.handle, it);
}

}  // namespace

void hookCopies(Device& device) {
  using Table = DeviceDispatch;
  hook<&Table::CmdCopyBufferToImage,
       OlderCopy<&Table::CmdCopyBufferToImage, upload<VkBufferImageCopy>>{}>(device);
  hook<&Table::CmdCopyImageToBuffer,
       OlderCopy<&Table::CmdCopyImageToBuffer, download<VkBufferImageCopy>>{}>(device);
  hook<&Table::CmdCopyImage, OlderCopy<&Table::CmdCopyImage, copy<VkImageCopy>>{}>(device);
  hook<&Table::CmdCopyBufferToImage2, upload2>(device);
  hook<&Table::CmdCopyImageToBuffer2, download2>(device);
  hook<&Table::CmdCopyImage2, copy2>(device);
}

}  // namespace underpass::layer::bc
