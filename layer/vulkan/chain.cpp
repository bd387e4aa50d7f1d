#include "layer/vulkan/chain.h"

#include <algorithm>
#include <cstring>

#include "layer/vulkan/registry.h"

namespace underpass::layer {

VkBaseOutStructure* ChainCopy::allocate(size_t size) {
  return reinterpret_cast<VkBaseOutStructure*>(storage_.emplace_back(size).data());
}

// Makes `next` the struct at `position` in the chain.
void ChainCopy::link(size_t position, const void* next) {
  if (position == 0) {
    head_ = next;
  } else {
    owned_[position - 1]->pNext = static_cast<VkBaseOutStructure*>(const_cast<void*>(next));
  }
}

VkBaseOutStructure* ChainCopy::own(VkStructureType type) {
  if (!findInChain<void>(head_, type)) return nullptr;
  if (const auto found = std::ranges::find(owned_, type, &VkBaseOutStructure::sType);
      found != owned_.end()) {
    return *found;
  }
  const void* shared = owned_.empty() ? head_ : owned_.back()->pNext;
  for (auto* node = static_cast<const VkBaseInStructure*>(shared); node; node = node->pNext) {
    const size_t size = structSize(node->sType);
    if (size == 0) {
      leftOut_.push_back(node->sType);
      link(owned_.size(), node->pNext);
      continue;
    }
    VkBaseOutStructure* copy = allocate(size);
    std::memcpy(copy, node, size);
    link(owned_.size(), copy);
    owned_.push_back(copy);
    if (copy->sType == type) return copy;
  }
  return nullptr;
}

VkBaseOutStructure* ChainCopy::prepend(VkStructureType type, size_t size) {
  const void* rest = head_;
  VkBaseOutStructure* added = allocate(size);
  added->sType = type;
  owned_.insert(owned_.begin(), added);
  link(0, added);
  link(1, rest);
  return added;
}

void ChainCopy::remove(VkStructureType type) {
  const VkBaseOutStructure* removed = own(type);
  if (!removed) return;
  const auto place = std::ranges::find(owned_, removed);
  link(static_cast<size_t>(place - owned_.begin()), removed->pNext);
  owned_.erase(place);
}

void warnOfLeftOut(const ChainCopy& chain, const Log& log) {
  for (const VkStructureType type : chain.leftOut()) {
    log.warning("a struct of type " + std::to_string(type) +
                " is newer than this build and cannot be copied; the driver does not get it");
  }
}

}  // namespace underpass::layer
