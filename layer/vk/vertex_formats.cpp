#include "layer/vk/vertex_formats.h"

#include <algorithm>

namespace underpass::layer {
namespace {

using passes::NumberKind;

#include "layer/vk/formats.inc"

}  // namespace

const Format* findFormat(VkFormat format) {
  const Format* found = std::ranges::find(kFormats, format, &Format::format);
  return found == std::end(kFormats) ? nullptr : found;
}

}  // namespace underpass::layer
