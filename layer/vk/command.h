#pragma once

#include "common/vk/dispatch.h"

namespace underpass::layer {

class Copier;
struct Program;
enum class CommandId : uint16_t;

// The start of each generated struct, which holds a command's parameters and all that they point
// to.
struct Command {
  CommandId id;
  const Command* next;

  template <class T>
  const T& as() const {
    return static_cast<const T&>(*this);
  }
  template <class T>
  const T* tryAs() const {
    return id == T::kId ? &as<T>() : nullptr;
  }
};

// Copies what a command points to. This one is for those that point to nothing.
inline bool deepen(Copier&, Command&) { return true; }

#include "layer/vk/commands.h"

// For commands of the layer's own extensions. It sets the state `slot` to `value`.
struct SetPrivateState : Command {
  static constexpr auto kId = CommandId::SetPrivateState;
  const void* slot;
  const void* value;
};

inline constexpr size_t kCommandCount = static_cast<size_t>(SetPrivateState::kId) + 1;

struct CommandKind {
  void (*play)(const DeviceDispatch& driver, VkCommandBuffer handle, const Command& command);
  // Null unless it sets state. Then it wholly replaces an earlier command with the same key.
  uint64_t (*keyOf)(const Command& command);
  bool isDraw;
};

extern const CommandKind* const kCommandKinds;

inline const CommandKind& kindOf(const Command& command) {
  return kCommandKinds[static_cast<size_t>(command.id)];
}

inline uint64_t mixKey(uint64_t key, uint64_t part) {
  key = (key ^ part) * 0x9E3779B97F4A7C15U + 1;
  return key ^ key >> 29;
}

template <class T>
const T& strided(const T* first, uint32_t index, uint32_t stride) {
  return *reinterpret_cast<const T*>(reinterpret_cast<const char*>(first) + size_t{index} * stride);
}

}  // namespace underpass::layer
