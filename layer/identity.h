#pragma once

namespace underpass::layer {

inline constexpr char kLayerName[] = "VK_LAYER_UNDERPASS_lowering";
inline constexpr char kProductName[] = "Underpass";

}  // namespace underpass::layer
