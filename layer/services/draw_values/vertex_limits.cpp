#include "layer/services/draw_values/vertex_limits.h"

#include <bit>

#include "layer/services/programs/vertex_attribute.h"
#include "passes/core/robustness.h"

namespace underpass::layer {
namespace {

using passes::VertexLimits;

struct LastLimits {
  std::tuple<const Variant*, const Command*, uint32_t> source;
  BufferPlace place;
};

// As a value of InstanceIndex.
uint32_t instanceLimit(uint32_t elements, uint32_t divisor, uint32_t first) {
  if (divisor == 1) return elements;
  if (elements <= first) return 0;
  const uint64_t limit = first + uint64_t{elements - first} * divisor;
  return divisor == 0 || limit > UINT32_MAX ? UINT32_MAX : static_cast<uint32_t>(limit);
}

VertexLimits limitsOf(const Draw& draw, const VertexInput& input, uint32_t locations,
                      uint32_t firstInstance) {
  VertexLimits limits;
  limits.ofLocation.fill(UINT32_MAX);
  std::pair<uint32_t, VkDeviceSize> sized{UINT32_MAX, 0};  // The last binding, and its bytes.
  for (const VkVertexInputAttributeDescription2EXT& given : input.attributes) {
    if (given.location >= VertexLimits::kLocations || !(locations >> given.location & 1)) continue;
    const std::optional<VertexAttribute> it = attributeOf(input, given, &draw);
    if (!it) continue;
    if (sized.first != given.binding)
      sized = {given.binding, bytesIn(draw.buffer.device, it->buffer)};
    uint32_t& limit = limits.ofLocation[given.location] = it->elementsIn(sized.second);
    if (it->divisor) limit = instanceLimit(limit, *it->divisor, firstInstance);
    uint32_t& least = it->divisor ? limits.instances : limits.vertices;
    least = std::min(least, limit);
    limits.perInstance |= uint32_t{it->divisor.has_value()} << given.location;
    limits.withoutAlpha |= uint32_t{it->format.fields[3].width == 0} << given.location;
  }
  return limits;
}

}  // namespace

const BufferPlace& placeOfLimits(const Draw& draw, uint32_t locations) {
  LastLimits& last = draw.buffer.recordingData.get<LastLimits>();
  const VertexInput input = draw.state.vertexInput.value_or(VertexInput{});
  const uint32_t firstInstance = input.divides() ? firstInstanceOf(*draw.command).value_or(0) : 0;
  const std::tuple source(draw.variant, draw.buffer.state().bound.lastOfVertexInput, firstInstance);
  if (last.source == source) return last.place;
  VertexLimits limits = limitsOf(draw, input, locations, firstInstance);
  const size_t bytes =
      offsetof(VertexLimits, ofLocation) + sizeof(uint32_t) * std::bit_width(locations);
  last = {source, reserveUpload(draw.buffer, bytes)};
  limits.addressLow = static_cast<uint32_t>(last.place.address);
  limits.addressHigh = static_cast<uint32_t>(last.place.address >> 32);
  std::memcpy(last.place.bytes, &limits, bytes);
  return last.place;
}

}  // namespace underpass::layer
