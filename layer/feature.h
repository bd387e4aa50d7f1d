#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace underpass::layer {

// What the layer can provide in a driver's place.
enum Feature : uint8_t {
  kClipDistance,
  kCullDistance,
  kDrawParameters,
  kGeometryShader,
  kTessellationShader
};

// As settings spell them.
inline constexpr std::array<std::string_view, 5> kFeatureNames{
    "clip_distance", "cull_distance", "draw_parameters", "geometry_shader", "tessellation_shader"};

template <class T>
using PerFeature = std::array<T, kFeatureNames.size()>;

}  // namespace underpass::layer
