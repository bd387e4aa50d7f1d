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

bool hasAlpha(VkFormat format) {
  // Each update of a descriptor asks, mostly about the formats of Vulkan 1.0.
  static constexpr auto kOfFirst = [] {
    std::array<bool, 256> all{};
    for (const size_t it : kWithAlpha) {
      if (it < all.size()) all[it] = true;
    }
    return all;
  }();
  return static_cast<size_t>(format) < kOfFirst.size() ? kOfFirst[format]
                                                       : std::ranges::count(kWithAlpha, format) > 0;
}

const Format* findFormat(VkFormat format) {
  const auto found = std::ranges::lower_bound(kSorted, format, {}, &Format::format);
  return found == kSorted.end() || found->format != format ? nullptr : &*found;
}

}  // namespace underpass::layer
