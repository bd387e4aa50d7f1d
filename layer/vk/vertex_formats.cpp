#include "layer/vk/vertex_formats.h"

#include <algorithm>

namespace underpass::layer {
namespace {

using passes::NumberKind;

#include "layer/vk/formats.inc"

constexpr auto kSorted = [] {
  std::array all = std::to_array(kFormats);
  std::ranges::sort(all, {}, &Format::format);
  return all;
}();

}  // namespace

const Format* findFormat(VkFormat format) {
  const auto found = std::ranges::lower_bound(kSorted, format, {}, &Format::format);
  return found == kSorted.end() || found->format != format ? nullptr : &*found;
}

}  // namespace underpass::layer
