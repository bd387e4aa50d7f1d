#pragma once

#include "layer/services/descriptors/stage_set_layout.h"
#include "layer/services/memory/memory.h"

namespace underpass::layer {

// Only a set that is lasting, or has a table, has a record.
struct DescriptorSet : Object {
  static constexpr auto kType = VK_OBJECT_TYPE_DESCRIPTOR_SET;

  std::shared_ptr<const SetLayout> layout;
  SetAllocation allocation;
  bool isLasting = false;
  std::span<uint32_t> words;  // Of its table.
  Cleanup ofWords;
  std::mutex mutex;
  std::map<const StageSetLayout*, StageSetLayout::Copy> copies;
};

}  // namespace underpass::layer
