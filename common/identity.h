#pragma once

namespace underpass {

inline constexpr char kLayerName[] = "VK_LAYER_UNDERPASS_lowering";
inline constexpr char kProductName[] = "Underpass";

}  // namespace underpass
