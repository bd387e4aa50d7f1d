#include "layer/draw/vertex_state.h"

#include "layer/state/device.h"

namespace underpass::layer {

void VertexState::noteBuffers(uint32_t first, uint32_t count, const VkBuffer* buffers,
                              const VkDeviceSize* offsets, const VkDeviceSize* sizes,
                              const VkDeviceSize* strides) {
  if (std::ranges::any_of(borrowed_,
                          [&](const Borrowed& ours) { return ours.binding - first < count; })) {
    giveBack();
  }
  if (buffers_.size() < first + count) buffers_.resize(first + count);
  for (uint32_t i = 0; i < count; ++i) {
    std::optional<OwnBuffer>& own = buffers_[first + i];
    if (!own) own.emplace();
    own->buffer = buffers[i];
    own->offset = offsets[i];
    own->size = sizes ? std::optional(sizes[i]) : std::nullopt;
    if (strides) own->stride = strides[i];
  }
  // Of the two commands that set a stride, the later one counts.
  for (VkVertexInputBindingDescription2EXT& binding : bindings_) {
    const uint32_t index = binding.binding - first;
    if (strides && index < count) binding.stride = static_cast<uint32_t>(strides[index]);
  }
}

void VertexState::noteInput(std::span<const VkVertexInputBindingDescription2EXT> bindings,
                            std::span<const VkVertexInputAttributeDescription2EXT> attributes) {
  borrowedInput_.reset();  // The application's command replaces it.
  giveBack();
  bindings_.assign(bindings.begin(), bindings.end());
  attributes_.assign(attributes.begin(), attributes.end());
  for (const VkVertexInputBindingDescription2EXT& binding : bindings) {
    if (binding.binding >= buffers_.size()) continue;
    std::optional<OwnBuffer>& own = buffers_[binding.binding];
    if (own && own->stride) own->stride = binding.stride;
  }
}

std::optional<FeedBindings> VertexState::borrow(const FedPipeline& pipeline) {
  borrowedStrides_ = pipeline.dynamicStride;
  if (!pipeline.dynamicVertexInput) return pipeline.bindings;
  if (borrowedInput_) return borrowedInput_;
  auto bindings = bindings_;
  auto attributes = attributes_;
  borrowedInput_ = addFeedAttributes(
      bindings, attributes, pipeline.inputs,
      device_.capabilities.driver().properties.limits.maxVertexInputBindings,
      {.sType = VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT, .divisor = 1},
      {.sType = VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT});
  if (borrowedInput_) setInput(bindings, attributes);
  return borrowedInput_;
}

void VertexState::bind(uint32_t binding, const BufferPlace& place) {
  auto ours = std::ranges::find(borrowed_, binding, &Borrowed::binding);
  if (ours == borrowed_.end()) ours = borrowed_.insert(ours, {binding});
  if (ours->place == place) return;
  ours->place = place;
  OwnBuffer buffer{place.buffer, place.offset};
  // Dynamic input has set it already, and lavapipe would then forget the strides of the others.
  if (borrowedStrides_ && !borrowedInput_) buffer.stride = 0;
  bindBuffer(binding, buffer);
}

void VertexState::giveBack() {
  if (borrowedInput_) setInput(bindings_, attributes_);
  borrowedInput_.reset();
  for (const Borrowed& ours : borrowed_) {
    if (ours.binding >= buffers_.size() || !buffers_[ours.binding]) continue;
    OwnBuffer own = *buffers_[ours.binding];
    if (!borrowedStrides_) own.stride.reset();
    bindBuffer(ours.binding, own);
  }
  borrowed_.clear();
  borrowedStrides_ = false;
}

void VertexState::forget() {
  buffers_.clear();
  bindings_.clear();
  attributes_.clear();
  borrowed_.clear();
  borrowedStrides_ = false;
  borrowedInput_.reset();
}

void VertexState::bindBuffer(uint32_t binding, const OwnBuffer& buffer) const {
  const DeviceDispatch& next = device_.next;
  if (!buffer.size && !buffer.stride) {
    return next.CmdBindVertexBuffers(handle_, binding, 1, &buffer.buffer, &buffer.offset);
  }
  const auto bind = device_.hasVersion(VK_API_VERSION_1_3) ? next.CmdBindVertexBuffers2
                                                           : next.CmdBindVertexBuffers2EXT;
  bind(handle_, binding, 1, &buffer.buffer, &buffer.offset, buffer.size ? &*buffer.size : nullptr,
       buffer.stride ? &*buffer.stride : nullptr);
}

void VertexState::setInput(
    std::span<const VkVertexInputBindingDescription2EXT> bindings,
    std::span<const VkVertexInputAttributeDescription2EXT> attributes) const {
  device_.next.CmdSetVertexInputEXT(handle_, static_cast<uint32_t>(bindings.size()),
                                    bindings.data(), static_cast<uint32_t>(attributes.size()),
                                    attributes.data());
}

}  // namespace underpass::layer
