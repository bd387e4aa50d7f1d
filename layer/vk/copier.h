#pragma once

#include <optional>

#include "common/vk/chain.h"
#include "layer/base/log.h"
#include "layer/vk/arena.h"
#include "layer/vk/ignored_state.h"
#include "layer/vk/stage_masks.h"

namespace underpass::layer {

// Makes all the layer's copies of Vulkan structs. They live as long as it does.
class Copier : public Arena {
 public:
  explicit Copier(const Log& log) : log_(log) {}
  Copier(const Copier&) = delete;

  // A create info with all that it points to. What Vulkan ignores is null in the copy, and code,
  // names and outputs are dropped from its chains.
  template <class Info>
  Info& copyDeep(const Info& info) {
    return *static_cast<Info*>(copyChain(&info));
  }
  void* copyChain(const void* chain);

  // These change a chain, which may be read-only or shared between threads. So the structs up to
  // the one that is meant are copied, and a later call may copy that one again.
  template <class T>
  T* edit(const void*& chain) {
    return static_cast<T*>(edit(chain, kStructureType<T>));
  }
  template <class T>
  T& editOrAdd(const void*& chain) {
    T* existing = edit<T>(chain);
    return existing ? *existing : add(chain, T{kStructureType<T>});
  }
  template <class T>
  T& add(const void*& chain, const T& added) {
    return *static_cast<T*>(prepend(chain, &added));
  }
  template <class T>
  void remove(const void*& chain) {
    edit(chain, kStructureType<T>, true);
  }
  void* edit(const void*& chain, VkStructureType type, bool removes = false);
  void* prepend(const void*& chain, const void* node);

  // For a struct of unknown size, which cannot be copied.
  void warnOfLeftOut(VkStructureType type) const;

  // What deep copies follow.
  IgnoredState ignored;
  StageMasks masks;
  bool marksUnknown = false;  // With a bare VkBaseInStructure, which no driver may get.

  // What they met.
  std::optional<VkStructureType> unknown;
  std::optional<VkStructureType> shallow;  // Its copy still points to the application's memory.

 private:
  const Log& log_;
};

}  // namespace underpass::layer
