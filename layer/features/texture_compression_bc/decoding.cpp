#include "layer/features/texture_compression_bc/decoding.h"

#include "layer/features/texture_compression_bc/contract.h"
#include "layer/features/texture_compression_bc/scratch.h"

namespace underpass::layer::bc {
namespace {

constexpr uint32_t kS3tc[] = {
#include "layer/features/texture_compression_bc/s3tc.comp.inc"
};
constexpr uint32_t kRgtc[] = {
#include "layer/features/texture_compression_bc/rgtc.comp.inc"
};
constexpr uint32_t kBc6h[] = {
#include "layer/features/texture_compression_bc/bc6h.comp.inc"
};
constexpr uint32_t kBc7[] = {
#include "layer/features/texture_compression_bc/bc7.comp.inc"
};

constexpr uint32_t kAlignment = 32;  // The longest row of one block.

Helper kernelOf(Format format) {
  const uint32_t sign = format.isSigned() ? kIsSigned : 0;
  switch (format->codec) {
    case Codec::Bc1Opaque: return {"s3tc", kS3tc, kNoAlpha};
    case Codec::Bc1: return {"s3tc", kS3tc, kOneBitAlpha};
    case Codec::Bc2: return {"s3tc", kS3tc, kExplicitAlpha};
    case Codec::Bc3: return {"s3tc", kS3tc, kInterpolatedAlpha};
    case Codec::Bc4: return {"rgtc", kRgtc, sign};
    case Codec::Bc5: return {"rgtc", kRgtc, sign | kHasGreen};
    case Codec::Bc6h: return {"bc6h", kBc6h, sign};
    default: return {"bc7", kBc7};
  }
}

uint32_t volumeOf(VkExtent3D extent) { return extent.width * extent.height * extent.depth; }

// The texels of `part`, which counts blocks from the start of `whole`, as far as `whole` has them.
Box texelsOf(const Box& part, const Box& whole, uint32_t side) {
  const uint32_t x = part.offset.x * side, y = part.offset.y * side;
  return {{whole.offset.x + static_cast<int32_t>(x), whole.offset.y + static_cast<int32_t>(y),
           whole.offset.z + part.offset.z},
          {std::min(part.extent.width * side, whole.extent.width - x),
           std::min(part.extent.height * side, whole.extent.height - y), part.extent.depth}};
}

// Fills the scratch with pieces of uploads. A round then gathers their blocks, decodes them, and
// copies the results into the image.
class Decoder {
 public:
  Decoder(CommandBuffer& buffer, const CompressedImage& image, VkImageLayout layout, Writes writes)
      : buffer_(buffer),
        driver_(buffer.device.driver),
        image_(image),
        layout_(layout),
        writesBlocks_(writes == Writes::TexelsAndBlocks && image.keepsBlocks()),
        scratches_(buffer.device.service<Scratches>()),
        scratch_(scratches_.of(buffer)),
        targets_(image.parts().first(std::ranges::count_if(
            image.parts(), [](const Parts::Part& it) { return it.decodes.has_value(); }))),
        blockBytes_(image.format->blockBytes),
        decodedBytes_(kBlockSide * kBlockSide * image.format->texelBytes) {}

  void add(const Upload& upload) {
    const VkExtent3D whole = upload.blocks.extent;
    const uint32_t most = (DecodingScratch::kBytes - kAlignment) / bytesPerBlock();
    VkExtent3D step{std::min(whole.width, most), 1, 1};
    step.height = std::min(whole.height, most / step.width);
    step.depth = std::min(whole.depth, most / volumeOf(step));
    for (uint32_t z = 0; z < whole.depth; z += step.depth) {
      for (uint32_t y = 0; y < whole.height; y += step.height) {
        for (uint32_t x = 0; x < whole.width; x += step.width) {
          addPiece(upload,
                   {{static_cast<int32_t>(x), static_cast<int32_t>(y), static_cast<int32_t>(z)},
                    {std::min(step.width, whole.width - x), std::min(step.height, whole.height - y),
                     std::min(step.depth, whole.depth - z)}});
        }
      }
    }
  }

  void finishRound() {
    barrier(buffer_, kTransferWork | kComputeWork, kTransferWork | kComputeWork);
    for (const Piece& piece : pieces_) {
      std::visit([&](const auto& source) { gather(piece, source); }, piece.upload->source);
    }
    barrier(buffer_, kTransferWork, kTransferWork | kComputeWork);
    for (size_t i = 0; i < targets_.size(); ++i) dispatch(i);
    barrier(buffer_, kComputeWork, kTransferWork);
    for (const Piece& piece : pieces_) {
      for (size_t i = 0; i < targets_.size(); ++i) writeTexels(piece, i);
      if (writesBlocks_) writeBlocks(piece);
    }
    pieces_.clear();
    used_ = 0;
  }

 private:
  // In the scratch it has the texels for each target, and then its blocks.
  struct Piece {
    const Upload* upload;
    Box box;  // In blocks, from the upload's start.
    uint32_t start;
  };

  uint32_t bytesPerBlock() const {
    return blockBytes_ + static_cast<uint32_t>(targets_.size()) * decodedBytes_;
  }
  uint32_t texelsAt(const Piece& piece, size_t target) const {
    return piece.start + static_cast<uint32_t>(target) * volumeOf(piece.box.extent) * decodedBytes_;
  }
  uint32_t blocksAt(const Piece& piece) const { return texelsAt(piece, targets_.size()); }

  void addPiece(const Upload& upload, const Box& box) {
    const uint32_t bytes =
        (volumeOf(box.extent) * bytesPerBlock() + kAlignment - 1) & ~(kAlignment - 1);
    if (used_ + bytes > DecodingScratch::kBytes) finishRound();
    pieces_.push_back({&upload, box, std::exchange(used_, used_ + bytes)});
  }

  void gather(const Piece& piece, const BlocksInBuffer& source) const {
    const auto& [offset, extent] = piece.box;
    const VkDeviceSize rowBytes = VkDeviceSize{extent.width} * blockBytes_;
    std::vector<VkBufferCopy> runs;
    for (uint32_t row = 0; row < extent.height * extent.depth; ++row) {
      const VkDeviceSize from = source.offset + VkDeviceSize{blockBytes_} * offset.x +
                                (offset.y + row % extent.height) * source.rowBytes +
                                (offset.z + row / extent.height) * source.sliceBytes;
      if (runs.empty() || runs.back().srcOffset + runs.back().size != from) {
        runs.push_back({from, blocksAt(piece) + row * rowBytes, 0});
      }
      runs.back().size += rowBytes;
    }
    driver_.CmdCopyBuffer(buffer_.handle, source.buffer, scratch_.buffer->handle(),
                          static_cast<uint32_t>(runs.size()), runs.data());
  }

  void gather(const Piece& piece, const BlocksInImage& source) const {
    VkBufferImageCopy region =
        regionOf(texelsOf(piece.box, source.texels, source.side), source.level, source.isVolume);
    region.bufferOffset = blocksAt(piece);
    driver_.CmdCopyImageToBuffer(buffer_.handle, source.image, source.layout,
                                 scratch_.buffer->handle(), 1, &region);
  }

  void dispatch(size_t target) const {
    const PipelineLayout& layout = scratches_.layout();
    constexpr auto kPoint = VK_PIPELINE_BIND_POINT_COMPUTE;
    const Helper kernel = kernelOf(targets_[target].decodes.value());
    driver_.CmdBindPipeline(buffer_.handle, kPoint,
                            pipelineOf(buffer_.device, kernel, &layout).handle);
    driver_.CmdBindDescriptorSets(buffer_.handle, kPoint, layout.handle, 0, 1, &scratch_.set, 0,
                                  nullptr);
    for (const Piece& piece : pieces_) {
      // They share no byte, but validation sees only the descriptor.
      if (target > 0 || &piece != pieces_.data()) barrier(buffer_, kComputeWork, kComputeWork);
      const DecodeJob job{blocksAt(piece), texelsAt(piece, target), piece.box.extent.width,
                          volumeOf(piece.box.extent)};
      driver_.CmdPushConstants(buffer_.handle, layout.handle, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                               sizeof job, &job);
      driver_.CmdDispatch(buffer_.handle, (job.count + kBlocksInGroup - 1) / kBlocksInGroup, 1, 1);
    }
  }

  void writeTexels(const Piece& piece, size_t target) const {
    const Upload& upload = *piece.upload;
    const Box texels = texelsOf(texelsOf(piece.box, upload.blocks, 1),
                                {{}, image_.extentOf(upload.level)}, kBlockSide);
    VkBufferImageCopy region = regionOf(texels, upload.level, image_.isVolume);
    region.bufferOffset = texelsAt(piece, target);
    region.bufferRowLength = piece.box.extent.width * kBlockSide;
    region.bufferImageHeight = piece.box.extent.height * kBlockSide;
    driver_.CmdCopyBufferToImage(buffer_.handle, scratch_.buffer->handle(), targets_[target].handle,
                                 layout_, 1, &region);
  }

  void writeBlocks(const Piece& piece) const {
    const CompressedImage::Level blocks = image_.blocksOf(piece.upload->level);
    VkBufferImageCopy region =
        regionOf(texelsOf(piece.box, piece.upload->blocks, 1), blocks.level, image_.isVolume);
    region.bufferOffset = blocksAt(piece);
    driver_.CmdCopyBufferToImage(buffer_.handle, scratch_.buffer->handle(), blocks.image, layout_,
                                 1, &region);
  }

  CommandBuffer& buffer_;
  const DeviceDispatch& driver_;
  const CompressedImage& image_;
  const VkImageLayout layout_;
  const bool writesBlocks_;
  Scratches& scratches_;
  const DecodingScratch& scratch_;
  const std::span<const Parts::Part> targets_;
  const uint32_t blockBytes_;
  const uint32_t decodedBytes_;  // Of one block.
  std::vector<Piece> pieces_;
  uint32_t used_ = 0;
};

}  // namespace

VkBufferImageCopy regionOf(const Box& box, uint32_t level, bool isVolume) {
  VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1},
                           .imageOffset = box.offset,
                           .imageExtent = box.extent};
  if (isVolume) return region;
  region.imageSubresource.baseArrayLayer = std::exchange(region.imageOffset.z, 0);
  region.imageSubresource.layerCount = std::exchange(region.imageExtent.depth, 1);
  return region;
}

void decode(CommandBuffer& buffer, const CompressedImage& image, VkImageLayout layout,
            std::span<const Upload> uploads, Writes writes) {
  runBetweenCommands(buffer, [&](Dispatcher& dispatcher) {
    dispatcher.noteOwnDispatch();
    Decoder decoder(buffer, image, layout, writes);
    for (const Upload& upload : uploads) {
      const VkExtent3D extent = upload.blocks.extent;
      if (extent.width > 0 && extent.height > 0 && extent.depth > 0) decoder.add(upload);
    }
    decoder.finishRound();
  });
}

void attachDecoding(Device& device, const VkDeviceCreateInfo& info) {
  device.services.get<Scratches>(device, info);
}

}  // namespace underpass::layer::bc
