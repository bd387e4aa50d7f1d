#pragma once

#include "layer/core/device.h"
#include "layer/vk/copier.h"

namespace underpass::layer {

// A feature may put this among the services of a device that keeps samplers.
struct SamplerStep {
  // Turns the application's create info into the driver's.
  void (*edit)(const Device& device, Copier& copier, VkSamplerCreateInfo& info);
};

}  // namespace underpass::layer
