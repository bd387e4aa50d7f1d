#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "layer/recipe/ignored_state.h"

namespace underpass::layer {

// Copies create infos with all that they point to, by the schema, so that they outlast the call.
// Code, names and outputs in chains are dropped, and so is whatever Vulkan ignores.
class DeepCopy {
 public:
  explicit DeepCopy(IgnoredState ignored = {}) : ignored_(std::move(ignored)) {}
  DeepCopy(const DeepCopy&) = delete;

  // `name` is the struct's. The copy lives as long as this object.
  template <class Info>
  Info& operator()(const char* name, const Info& source) {
    std::byte* copy = store(&source, sizeof source);
    deepen(recipe::structNamed(name), copy);
    return *reinterpret_cast<Info*>(copy);
  }

  // The type of a struct that this build knows but cannot copy; nothing if there was none.
  std::optional<VkStructureType> lost() const { return lost_; }

 private:
  std::byte* store(const void* bytes, size_t size);
  void deepen(const recipe::Struct& type, std::byte* copy);
  bool deepenMembers(const recipe::Struct& type, std::byte* copy);
  std::byte* copyExtension(const recipe::Struct& extended, const VkBaseInStructure& node);
  std::byte* copyHeapMappings(const VkBaseInStructure& node);

  IgnoredState ignored_;
  std::deque<std::vector<std::byte>> storage_;
  std::optional<VkStructureType> lost_;
};

}  // namespace underpass::layer
