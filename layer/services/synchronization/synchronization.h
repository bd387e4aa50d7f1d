#pragma once

#include <span>

#include "layer/core/device.h"

namespace underpass::layer {

struct Synchronization {
  // If set, these take each submission in the driver's place.
  VkResult (*submit)(Device&, VkQueue, std::span<const VkSubmitInfo>, VkFence) = nullptr;
  VkResult (*submit2)(Device&, VkQueue, std::span<const VkSubmitInfo2>, VkFence) = nullptr;
};

}  // namespace underpass::layer
