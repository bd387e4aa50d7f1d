#pragma once

#include "layer/services/descriptors/descriptor_set.h"

namespace underpass::layer {

// These fill the tables of descriptor sets, on a device that has them.

void keepTables(Device& device);
// For a new set.
void giveTable(const Device& device, VkDescriptorSet handle, DescriptorSet& set);
// Each returns what the driver must get. That is the application's own, or else lies in the arena.
const VkWriteDescriptorSet* followWrites(const Device& device, Arena& arena,
                                         std::span<const VkWriteDescriptorSet> writes);
const VkCopyDescriptorSet* followCopies(const Device& device, Arena& arena,
                                        std::span<const VkCopyDescriptorSet> copies);
// Returns false if the driver cannot get the update as it is.
bool followTemplate(const Device& device, const DescriptorSet& set, const UpdateTemplate& updates,
                    const void* data);

}  // namespace underpass::layer
