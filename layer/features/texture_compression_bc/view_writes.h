#pragma once

#include <atomic>

#include "layer/features/texture_compression_bc/decoding.h"

// A view in an uncompressed format shows an image's blocks. An attachment is decoded after its
// render pass. A shader's stores cannot be seen, so storable images are decoded wherever a command
// may wait for one, if the recordings so far have left them in the general layout.
namespace underpass::layer::bc {

// What such a view shows.
struct BlockView {
  std::shared_ptr<CompressedImage> image;  // Null in any other view.
  uint32_t level = 0;
  uint32_t firstLayer = 0;  // Or slice.
  uint32_t layers = 0;
};

// A volume's one layer stands for all its slices.
BlockView layersOf(const std::shared_ptr<CompressedImage>& image, uint32_t level, uint32_t first,
                   uint32_t count);
// For its layouts, which belong to all the slices of a volume.
VkImageSubresourceRange rangeOf(const BlockView& view);

// What a barrier or a render pass does to a range.
struct ImageChange {
  std::shared_ptr<CompressedImage> image;
  VkImageSubresourceRange range;
  std::optional<VkImageLayout> layout;  // Empty if that stays.
  bool releases = false;                // Otherwise the command's queue family owns the range.
};

// A device's. Safe to use from any thread.
class WritableViews {
 public:
  explicit WritableViews(bool hasSynchronization2) : ignoresEqualLayouts(hasSynchronization2) {}

  // Follows a storable image for as long as the result lasts. Its views would not do, since one may
  // be made and bound after the commands that store to it are recorded.
  Cleanup follow(const std::shared_ptr<CompressedImage>& image);
  // A secondary's changes count only for itself, until it is executed.
  void note(CommandBuffer& buffer, const ImageChange& change);
  void noteExecution(CommandBuffer& buffer, const CommandBuffer& secondary);
  // These add layers in the general layout: those of a range, and all that the buffer's queue
  // family may use.
  void addGeneral(const CommandBuffer& buffer, const CompressedImage& image,
                  const VkImageSubresourceRange& range, std::vector<BlockView>& all);
  void addStorable(const CommandBuffer& buffer, std::vector<BlockView>& all);

  const bool ignoresEqualLayouts;  // Of a barrier, whatever they say.
  std::atomic<size_t> attachments = 0;
  std::atomic<size_t> storables = 0;

 private:
  struct Followed {
    struct Layer {
      bool isGeneral = false;
      uint32_t owner = VK_QUEUE_FAMILY_IGNORED;
    };

    void apply(const ImageChange& change, uint32_t family);
    Followed seenBy(const CommandBuffer& buffer) const;
    // With a family, only those that it may use.
    void addGeneral(const VkImageSubresourceRange& range, std::optional<uint32_t> family,
                    std::vector<BlockView>& all) const;

    std::shared_ptr<CompressedImage> image;
    std::vector<Layer> layers;  // Level by level, as of the last command that was recorded.
  };

  std::mutex mutex_;
  std::map<const CompressedImage*, Followed> followed_;
};

void noteBlockView(ImageView& view, const BlockView& shown, VkImageUsageFlags usage);
const BlockView* blockViewOf(const ImageView& view);

// The layouts that the application takes the image to have.
struct Transition {
  VkImageLayout ofTexels;  // Now. A render pass changes only that of the blocks.
  VkImageLayout wanted;    // The blocks have it, and all parts have it afterwards.
};
// Waits for all earlier commands, and all later ones wait for it. `area` counts blocks.
void decodeAttachment(CommandBuffer& buffer, const BlockView& view, Transition transition,
                      VkRect2D area);

// Where a recording stands.
struct PassState {
  static PassState& of(CommandBuffer& buffer) { return buffer.recordingData.get<PassState>(); }

  bool isInPass = false;      // Or between the parts of a suspended one.
  bool startsInPass = false;  // It resumes one that another command buffer has suspended.
};

// Decodes all that this recording's shaders may have stored to, if it is outside a render pass.
// `named` is decoded in any case.
void decodeStores(CommandBuffer& buffer, std::vector<BlockView> named = {});

}  // namespace underpass::layer::bc
