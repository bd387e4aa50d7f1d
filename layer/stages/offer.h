#pragma once

#include "layer/capabilities.h"

// What applications are told while stages are emulated.
namespace underpass::layer::stages {

bool hidesExtension(std::string_view name);
void advertise(const Capabilities& capabilities, VkPhysicalDeviceFeatures& features);
void advertiseChained(const Capabilities& capabilities, VkPhysicalDeviceFeatures2& features);
void advertise(const Capabilities& capabilities, VkPhysicalDeviceLimits& limits);

}  // namespace underpass::layer::stages
