#pragma once

#include "layer/core/device.h"

namespace underpass::layer {

// Hooks the commands that count on the driver having got the earlier submissions.
void hookWaits(Device& device);

// Calls `poll` until it gives something other than VK_NOT_READY, for as long as a queue's thread
// has submissions. The driver cannot wait for what it has not got.
VkResult pollWhileSubmitting(const Device& device, const std::function<VkResult()>& poll);

}  // namespace underpass::layer
