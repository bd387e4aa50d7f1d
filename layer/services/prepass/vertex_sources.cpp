#include "layer/services/prepass/vertex_sources.h"

#include "layer/services/memory/memory.h"
#include "layer/services/programs/vertex_attribute.h"

namespace underpass::layer {
namespace {

using passes::VertexFormat;
using namespace passes::prepass;

constexpr uint32_t kLocationBytes = 16;

// Of one of the locations that it takes.
uint32_t bytesAt(const VertexAttribute& it, uint32_t half) {
  return std::min(it.format.bytes - half * kLocationBytes, kLocationBytes);
}

}  // namespace

// A pipeline with dynamic vertex input is compiled for plain words, which most draws have.
std::vector<VertexFormat> formatsOf(const VertexInput& input, const Draw* draw) {
  const bool isFixed = !draw || draw->program.fixed.vertexInput;
  std::vector<VertexFormat> formats;
  for (const VkVertexInputAttributeDescription2EXT& given : input.attributes) {
    const std::optional<VertexAttribute> it = attributeOf(input, given, draw);
    if (!it) continue;
    const bool isAligned = ((it->buffer.offset + it->offset) | it->stride) % 4 == 0;
    if (!isFixed && isAligned && !it->divisor && it->format.fields[0].width >= 32) continue;
    for (uint32_t half = 0; half * kLocationBytes < it->format.bytes; ++half) {
      VertexFormat& format = formats.emplace_back(
          VertexFormat{given.location + half, bytesAt(*it, half), it->format.kind,
                       it->format.fields, isAligned, it->divisor});
      for (uint16_t i = 0; i < 4 && it->format.fields[0].width == 64; ++i) {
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
    const std::optional<VertexAttribute> it =
        half < 2 ? attributeOf(input, given, &draw) : std::nullopt;
    if (!it || it->format.bytes <= half * kLocationBytes) continue;
    AttributeSource source{readable, it->stride | bytesAt(*it, half) / 4 << kStrideBits};
    const VkDeviceSize bytes = std::min<VkDeviceSize>(bytesIn(device, it->buffer), kNone - 64);
    source.elements = it->elementsIn(bytes);
    if (source.elements == 0) return source;
    source.address = addressOf(device, it->buffer.buffer) + it->buffer.offset + it->offset +
                     VkDeviceSize{half} * kLocationBytes;
    return source;
  }
  return {readable};
}

}  // namespace underpass::layer
