#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <vector>

#include "layer/log.h"

namespace underpass::layer {

template <class T>
const T* findInChain(const void* chain, VkStructureType type) {
  for (auto* node = static_cast<const VkBaseInStructure*>(chain); node; node = node->pNext) {
    if (node->sType == type) return reinterpret_cast<const T*>(node);
  }
  return nullptr;
}

// For chains that the application gave us to fill in.
template <class T>
T* findInOutputChain(void* chain, VkStructureType type) {
  return const_cast<T*>(findInChain<T>(chain, type));
}

// An editable pNext chain. The application's may be read-only or shared between threads, so the
// structs up to an edited one are copied and the rest are shared. A struct of unknown size cannot
// be copied, and is left out.
class ChainCopy {
 public:
  explicit ChainCopy(const void* chain) : head_(chain) {}
  ChainCopy(const ChainCopy&) = delete;
  ChainCopy(ChainCopy&&) = default;
  ChainCopy& operator=(ChainCopy&&) = default;

  const void* head() const { return head_; }
  const std::vector<VkStructureType>& leftOut() const { return leftOut_; }

  // Null if the chain has no such struct.
  template <class T>
  T* edit(VkStructureType type) {
    return reinterpret_cast<T*>(own(type));
  }
  // A struct that is added is zeroed.
  template <class T>
  T& editOrAdd(VkStructureType type) {
    VkBaseOutStructure* existing = own(type);
    return *reinterpret_cast<T*>(existing ? existing : prepend(type, sizeof(T)));
  }
  void remove(VkStructureType type);

 private:
  VkBaseOutStructure* own(VkStructureType type);
  VkBaseOutStructure* prepend(VkStructureType type, size_t size);
  VkBaseOutStructure* allocate(size_t size);
  void link(size_t position, const void* next);

  const void* head_;
  std::vector<VkBaseOutStructure*> owned_;  // The front of the chain, in order.
  std::vector<std::vector<std::byte>> storage_;
  std::vector<VkStructureType> leftOut_;
};

void warnOfLeftOut(const ChainCopy& chain, const Log& log);

}  // namespace underpass::layer
