// Plays the item freed_addresses, and a device that runs out of memory.
#pragma once

#include "tests/support/test_driver/uses.h"

namespace underpass::test::driver {

void noteAddresses(Device& device, VkPipeline pipeline, const ReceivedPipeline& stages);
void bindAddresses(const Uses& uses, VkPipelineBindPoint point, VkPipeline pipeline);
void runAddresses(const Uses& uses, VkPipelineBindPoint point);
void submitAddresses(Device& device, VkCommandBuffer commands);

}  // namespace underpass::test::driver
