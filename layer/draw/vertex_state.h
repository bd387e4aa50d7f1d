#pragma once

#include "layer/draw/fed_pipeline.h"
#include "layer/draw/scratch.h"

namespace underpass::layer {

// A command buffer's vertex buffers and dynamic vertex input, as the application set them. The
// layer borrows from that state for its own attributes, and gives it back before the application
// could notice.
class VertexState {
 public:
  VertexState(const Device& device, VkCommandBuffer handle) : device_(device), handle_(handle) {}

  // Call these before passing the application's command on. `sizes` and `strides` may be null.
  void noteBuffers(uint32_t first, uint32_t count, const VkBuffer* buffers,
                   const VkDeviceSize* offsets, const VkDeviceSize* sizes,
                   const VkDeviceSize* strides);
  void noteInput(std::span<const VkVertexInputBindingDescription2EXT> bindings,
                 std::span<const VkVertexInputAttributeDescription2EXT> attributes);

  // Makes the pipeline's own attributes known to the driver. Nothing if they do not fit.
  std::optional<FeedBindings> borrow(const FedPipeline& pipeline);
  void bind(uint32_t binding, const BufferPlace& place);
  void giveBack();
  // For when Vulkan makes all of it undefined.
  void forget();

 private:
  struct OwnBuffer {
    VkBuffer buffer;
    VkDeviceSize offset;
    std::optional<VkDeviceSize> size;
    std::optional<VkDeviceSize> stride;
  };
  struct Borrowed {
    uint32_t binding;
    BufferPlace place;
  };

  void bindBuffer(uint32_t binding, const OwnBuffer& buffer) const;
  void setInput(std::span<const VkVertexInputBindingDescription2EXT> bindings,
                std::span<const VkVertexInputAttributeDescription2EXT> attributes) const;

  const Device& device_;
  VkCommandBuffer handle_;
  std::vector<std::optional<OwnBuffer>> buffers_;  // By binding.
  std::vector<VkVertexInputBindingDescription2EXT> bindings_;
  std::vector<VkVertexInputAttributeDescription2EXT> attributes_;

  std::vector<Borrowed> borrowed_;
  bool borrowedStrides_ = false;
  std::optional<FeedBindings> borrowedInput_;
};

}  // namespace underpass::layer
