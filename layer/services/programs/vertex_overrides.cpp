// The part of DrawEncoder that puts a draw's own vertex state in the application's place.

#include "layer/services/programs/draw_encoder.h"

namespace underpass::layer {

// With null, it gives all of the application's back.
void DrawEncoder::overrideVertexState(const Draw* draw) {
  const auto wanted = draw ? draw->vertexBuffers : std::span<const VertexBufferOverride>();
  if (wanted.empty() && now_.vertexBuffers.empty()) return;
  const bool isStale = std::exchange(now_.areOverridesStale, false);
  const BoundState::Bound& own = buffer_.state().bound;
  const auto input = draw && draw->overridesDynamicInput ? draw->state.vertexInput : std::nullopt;

  bool hasSetStrides = false;
  for (const auto& [binding, buffer] : now_.vertexBuffers) {
    if (std::ranges::count(wanted, binding, &VertexBufferOverride::binding) > 0 ||
        binding >= own.vertexBuffers.size() || !own.vertexBuffers[binding].isBound) {
      continue;
    }
    bindVertexBuffer(binding, own.vertexBuffers[binding], now_.overridesStrides);
    hasSetStrides = true;
  }
  // After the buffers, since lavapipe forgets the other strides when one is set.
  if (input != now_.vertexInput || (input && (isStale || hasSetStrides))) {
    const VertexInput given = input.value_or(own.dynamic.vertexInput.value_or(VertexInput{}));
    emit(buffer_.make<cmd::SetVertexInputEXT>(
        static_cast<uint32_t>(given.bindings.size()), given.bindings.data(),
        static_cast<uint32_t>(given.attributes.size()), given.attributes.data()));
  }
  now_.vertexInput = input;
  now_.overridesStrides = draw && draw->program.hasDynamicStrides;
  for (const VertexBufferOverride& it : wanted) {
    if (!isStale && std::ranges::count(now_.vertexBuffers, it) > 0) continue;
    bindVertexBuffer(it.binding,
                     {it.buffer.buffer, it.buffer.offset, VK_WHOLE_SIZE, it.buffer.stride},
                     now_.overridesStrides && !input);
  }
  now_.vertexBuffers.assign(wanted.begin(), wanted.end());
}

void DrawEncoder::bindVertexBuffer(uint32_t binding, const BoundBuffer& it, bool withStride) const {
  const VkDeviceSize* size = it.size != VK_WHOLE_SIZE ? &it.size : nullptr;
  const VkDeviceSize* stride = withStride && it.stride ? &*it.stride : nullptr;
  if (size || stride) {
    emit(buffer_.make<cmd::BindVertexBuffers2>(binding, 1U, &it.buffer, &it.offset, size, stride));
  } else {
    emit(buffer_.make<cmd::BindVertexBuffers>(binding, 1U, &it.buffer, &it.offset));
  }
}

}  // namespace underpass::layer
