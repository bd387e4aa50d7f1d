#include "layer/vk/vertex_formats.h"

#include <algorithm>

#include "passes/prepass/contract.h"

namespace underpass::layer {
namespace {

using namespace passes::prepass;

#include "layer/vk/formats.inc"

}  // namespace

const Format* findFormat(VkFormat format) {
  const Format* found = std::ranges::find(kFormats, format, &Format::format);
  return found == std::end(kFormats) ? nullptr : found;
}

}  // namespace underpass::layer
