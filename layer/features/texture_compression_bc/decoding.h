#pragma once

#include <variant>

#include "layer/features/texture_compression_bc/compressed_image.h"
#include "layer/services/compute/compute.h"

namespace underpass::layer::bc {

// Here z counts the slices of a 3D image, and the layers of any other.
struct Box {
  VkOffset3D offset;
  VkExtent3D extent;
};

struct BlocksInBuffer {
  VkBuffer buffer;
  VkDeviceSize offset;
  VkDeviceSize rowBytes;
  VkDeviceSize sliceBytes;
};

// In an image of the driver's, which may be compressed itself.
struct BlocksInImage {
  VkImage image;
  VkImageLayout layout;
  uint32_t level;
  bool isVolume;
  uint32_t side;  // Its texels along one block.
  Box texels;
};

// Blocks that go to a part of one level.
struct Upload {
  std::variant<BlocksInBuffer, BlocksInImage> source;
  uint32_t level;
  Box blocks;
};

// Where a box of an image is, in the terms of a copy.
VkBufferImageCopy regionOf(const Box& box, uint32_t level, bool isVolume);

enum class Writes { Texels, TexelsAndBlocks };

// Copies are all that reads the sources and writes the image, so the application's barriers hold
// as they are. It gives the application's compute state back. Throws DriverFailure.
void decode(CommandBuffer& buffer, const CompressedImage& image, VkImageLayout layout,
            std::span<const Upload> uploads, Writes writes);

void attachDecoding(Device& device, const VkDeviceCreateInfo& info);

}  // namespace underpass::layer::bc
