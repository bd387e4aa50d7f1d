#pragma once

#include <string_view>

#include "layer/vulkan/dispatch.h"

namespace underpass::layer::stages {

enum class CommandId : uint16_t;

// The start of each generated struct, which holds a command's parameters and all that they point
// to.
struct Command {
  CommandId id;
  const Command* next;
  const void* object;  // What the layer knows of the pipeline or layout that it names.

  template <class T>
  const T& as() const {
    return static_cast<const T&>(*this);
  }
  template <class T>
  const T* tryAs() const {
    return id == T::kId ? &as<T>() : nullptr;
  }
};

struct CommandKind {
  void (*play)(const DeviceDispatch& driver, VkCommandBuffer handle, const Command& command);
  // Null unless it sets state. Then it wholly replaces an earlier command with the same key.
  uint64_t (*keyOf)(const Command& command);
};

const CommandKind& kindOf(const Command& command);
uint64_t mixKey(uint64_t key, uint64_t part);

// Points the table's entries at the functions that hand commands to their CommandBuffer.
void holdAll(DeviceDispatch& table);
// Whether an extension has a command that would overtake the held ones.
bool hasUnheldCommand(std::string_view extension);

// The bits have the same values in every form of these flags.
template <class Flags>
Flags withoutEmulatedStages(Flags stages, VkFlags emulated) {
  if (!(stages & emulated)) return stages;
  return static_cast<Flags>((stages & ~VkFlags64{emulated}) | VK_PIPELINE_STAGE_VERTEX_SHADER_BIT);
}

}  // namespace underpass::layer::stages
