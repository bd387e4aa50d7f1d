#include "layer/services/prepass/vertex_sources.h"

#include "ir/error.h"
#include "layer/services/memory/memory.h"
#include "layer/vk/vertex_formats.h"

namespace underpass::layer {
namespace {

using passes::VertexFormat;
using namespace passes::prepass;

constexpr uint32_t kLocationBytes = 16;

struct Attribute {
  const Format& format;
  BoundBuffer buffer;
  uint32_t offset;
  uint32_t stride;
  std::optional<uint32_t> divisor;

  bool isWide() const { return format.fields[0].width == 64; }
  // Of one of the locations that it takes.
  uint32_t bytesAt(uint32_t half) const {
    return std::min(format.bytes - half * kLocationBytes, kLocationBytes);
  }
};

BoundBuffer bufferOf(const Draw& draw, uint32_t binding) {
  const auto own = std::ranges::find(draw.vertexBuffers, binding, &VertexBufferOverride::binding);
  if (own != draw.vertexBuffers.end()) return own->buffer;
  const std::vector<BoundBuffer>& bound = draw.buffer.state().bound.vertexBuffers;
  return binding < bound.size() ? bound[binding] : BoundBuffer{};
}

std::optional<Attribute> attributeOf(const VertexInput& input,
                                     const VkVertexInputAttributeDescription2EXT& given,
                                     const Draw* draw) {
  const Format* format = findFormat(given.format);
  if (!format) ir::unsupported("a shader cannot decode the format of a vertex attribute");
  const auto binding = std::ranges::find(input.bindings, given.binding,
                                         &VkVertexInputBindingDescription2EXT::binding);
  if (binding == input.bindings.end()) return std::nullopt;
  Attribute it{*format, draw ? bufferOf(*draw, given.binding) : BoundBuffer{}, given.offset,
               binding->stride};
  if (it.buffer.stride && draw && draw->program.hasDynamicStrides) {
    it.stride = static_cast<uint32_t>(*it.buffer.stride);
  }
  if (binding->inputRate == VK_VERTEX_INPUT_RATE_INSTANCE) it.divisor = binding->divisor;
  return it;
}

}  // namespace

// A pipeline with dynamic vertex input is compiled for plain words, which most draws have.
std::vector<VertexFormat> formatsOf(const VertexInput& input, const Draw* draw) {
  const bool isFixed = !draw || draw->program.fixed.vertexInput;
  std::vector<VertexFormat> formats;
  for (const VkVertexInputAttributeDescription2EXT& given : input.attributes) {
    const std::optional<Attribute> it = attributeOf(input, given, draw);
    if (!it) continue;
    const bool isAligned = ((it->buffer.offset + it->offset) | it->stride) % 4 == 0;
    if (!isFixed && isAligned && !it->divisor && it->format.fields[0].width >= 32) continue;
    for (uint32_t half = 0; half * kLocationBytes < it->format.bytes; ++half) {
      VertexFormat& format = formats.emplace_back(
          VertexFormat{given.location + half, it->bytesAt(half), it->format.kind, it->format.fields,
                       isAligned, it->divisor});
      for (uint16_t i = 0; i < 4 && it->isWide(); ++i) {
        const auto first = static_cast<uint16_t>(32 * i);
        format.fields[i] = 4U * i < format.bytes ? passes::BitField{first, 32} : passes::BitField{};
      }
    }
  }
  return formats;
}

AttributeSource sourceOf(const Draw& draw, uint32_t location, VkDeviceAddress readable) {
  const VertexInput input = draw.state.vertexInput.value_or(VertexInput{});
  const Device& device = draw.buffer.device;
  for (const VkVertexInputAttributeDescription2EXT& given : input.attributes) {
    const uint32_t half = location - given.location;
    const std::optional<Attribute> it = half < 2 ? attributeOf(input, given, &draw) : std::nullopt;
    if (!it || it->format.bytes <= half * kLocationBytes) continue;
    AttributeSource source{readable, it->stride | it->bytesAt(half) / 4 << kStrideBits};
    const VkDeviceSize bytes = std::min<VkDeviceSize>(bytesIn(device, it->buffer), kNone - 64);
    const VkDeviceSize end = VkDeviceSize{it->offset} + it->format.bytes;
    if (bytes < end) return source;
    source.address = addressOf(device, it->buffer.buffer) + it->buffer.offset + it->offset +
                     VkDeviceSize{half} * kLocationBytes;
    source.elements = it->stride == 0 ? kNone : static_cast<uint>((bytes - end) / it->stride + 1);
    return source;
  }
  return {readable};
}

}  // namespace underpass::layer
