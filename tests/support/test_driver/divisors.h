// Plays the items divisor_ext and divisor_first_instance: a driver that has only
// VK_KHR_vertex_attribute_divisor. The real driver's EXT form does the work.
#pragma once

#include "tests/support/test_driver/uses.h"

namespace underpass::test::driver {

// From the real driver's name to the played one's, and back.
void renameDivisorExtension(const Played& played, std::vector<VkExtensionProperties>& offered);
void restoreDivisorExtension(const Played& played, std::vector<const char*>& enabled);

void fillDivisorProperties(const Played& played, PFN_vkGetPhysicalDeviceProperties2 next,
                           VkPhysicalDevice gpu, VkPhysicalDeviceProperties2& properties);

// These follow the divisors that a draw would have.
void noteDivisors(Device& device, const VkGraphicsPipelineCreateInfo& info, VkPipeline pipeline);
void bindDivisors(const Uses& uses, VkPipelineBindPoint point, VkPipeline pipeline);
void setDivisors(const Uses& uses, std::span<const VkVertexInputBindingDescription2EXT> bindings);

// For a draw whose first instance may be other than 0.
void useFirstInstance(const Uses& uses);

}  // namespace underpass::test::driver
