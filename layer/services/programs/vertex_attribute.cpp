#include "layer/services/programs/vertex_attribute.h"

#include "ir/error.h"
#include "layer/core/command_buffer.h"

namespace underpass::layer {
namespace {

BoundBuffer bufferOf(const Draw& draw, uint32_t binding) {
  const auto own = std::ranges::find(draw.vertexBuffers, binding, &VertexBufferOverride::binding);
  if (own != draw.vertexBuffers.end()) return own->buffer;
  const std::vector<BoundBuffer>& bound = draw.buffer.state().bound.vertexBuffers;
  return binding < bound.size() ? bound[binding] : BoundBuffer{};
}

}  // namespace

std::optional<VertexAttribute> attributeOf(const VertexInput& input,
                                           const VkVertexInputAttributeDescription2EXT& given,
                                           const Draw* draw) {
  const Format* format = findFormat(given.format);
  if (!format) ir::unsupported("a shader cannot decode the format of a vertex attribute");
  const auto binding = std::ranges::find(input.bindings, given.binding,
                                         &VkVertexInputBindingDescription2EXT::binding);
  if (binding == input.bindings.end()) return std::nullopt;
  VertexAttribute it{*format, draw ? bufferOf(*draw, given.binding) : BoundBuffer{}, given.offset,
                     binding->stride};
  if (it.buffer.stride && draw && draw->program.hasDynamicStrides) {
    it.stride = static_cast<uint32_t>(*it.buffer.stride);
  }
  if (binding->inputRate == VK_VERTEX_INPUT_RATE_INSTANCE) it.divisor = binding->divisor;
  return it;
}

}  // namespace underpass::layer
