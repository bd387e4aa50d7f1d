#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace underpass::layer {

// What the layer can provide in a driver's place.
enum Feature : uint8_t { kClipDistance, kCullDistance, kDrawParameters, kGeometryShader };

// As settings spell them.
inline constexpr std::array<std::string_view, 4> kFeatureNames{
    "clip_distance", "cull_distance", "draw_parameters", "geometry_shader"};

template <class T>
using PerFeature = std::array<T, kFeatureNames.size()>;

}  // namespace underpass::layer
