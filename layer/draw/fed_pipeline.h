#pragma once

#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <vector>

#include "passes/core/draw_inputs.h"
#include "passes/core/planes.h"

namespace underpass::layer {

// The vertex bindings that the layer borrows. Each has a meaning only if its attribute exists.
struct FeedBindings {
  uint32_t bases = 0;
  uint32_t values = 0;
};

// A pipeline whose shaders take values from the layer at each draw, or whose draws are left out.
struct FedPipeline {
  passes::DrawInputs inputs;
  bool isSkipped = false;
  bool dynamicVertexInput = false;
  bool dynamicStride = false;
  FeedBindings bindings;      // Unless vertex input is dynamic.
  passes::PlaneTable planes;  // Until a command sets others.
};

// Planes that are not given are disabled.
inline passes::PlaneTable tableOf(const passes::ClipPlanes& request) {
  passes::PlaneTable table{.mask = request.mask & passes::maskOfFirst(request.planes.size())};
  std::ranges::copy(request.planes, table.planes.begin());
  return table;
}

inline constexpr char kNoFreeBinding[] = "no free vertex binding for per-draw values";

// Adds our attributes to the application's vertex input, in either of Vulkan's forms. They take the
// highest bindings that no attribute uses. Nothing if there are too few of those.
template <class Binding, class Attribute>
std::optional<FeedBindings> addFeedAttributes(std::vector<Binding>& bindings,
                                              std::vector<Attribute>& attributes,
                                              const passes::DrawInputs& inputs,
                                              uint32_t maxBindings, Binding binding = {},
                                              Attribute attribute = {}) {
  // The application may describe attributes that its shader does not read.
  std::erase_if(attributes, [&](const Attribute& own) {
    return own.location == inputs.basesLocation || own.location == inputs.valuesLocation;
  });
  auto add = [&](std::optional<uint32_t> location, VkFormat format, uint32_t& number) {
    if (!location) return true;
    number = maxBindings;
    do {
      if (number-- == 0) return false;
    } while (std::ranges::find(attributes, number, &Attribute::binding) != attributes.end());
    std::erase_if(bindings, [&](const Binding& own) { return own.binding == number; });
    binding.binding = attribute.binding = number;
    attribute.location = *location;
    attribute.format = format;
    bindings.push_back(binding);
    attributes.push_back(attribute);
    return true;
  };
  FeedBindings taken;
  const bool fits = add(inputs.basesLocation, VK_FORMAT_R32G32_UINT, taken.bases) &&
                    add(inputs.valuesLocation, VK_FORMAT_R32G32B32A32_UINT, taken.values);
  return fits ? std::optional(taken) : std::nullopt;
}

}  // namespace underpass::layer
