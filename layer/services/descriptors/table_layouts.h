#pragma once

#include "layer/core/kept_objects.h"

namespace underpass::layer {

// Adds the binding of a table to a layout that needs one.
std::optional<passes::DescriptorTable> addTable(const Device& device, Copier& copier,
                                                VkDescriptorSetLayoutCreateInfo& info);
// Makes room for the tables of its sets.
void addTables(Copier& copier, VkDescriptorPoolCreateInfo& info);
VkDescriptorType typeOf(const passes::DescriptorTable& table);
// Takes what the tables need from a VkPhysicalDeviceProperties2.
void reserveForTables(const DriverFacts& driver, void* answer);

}  // namespace underpass::layer
