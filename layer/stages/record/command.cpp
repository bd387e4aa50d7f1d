// The frame round the generated code.

#include "layer/recipe/schema.h"
#include "layer/stages/record/command_buffer.h"

namespace underpass::layer::stages {

// Structs that this build does not know belong to hidden extensions, and are left out.
static void* copyChain(Arena& arena, const void* chain);

template <class T>
static T* copyDeep(Arena& arena, const T* source, size_t count) {
  T* copy = arena.copy(source, count);
  for (size_t i = 0; copy && i < count; ++i) deepen(arena, copy[i]);
  return copy;
}

// Only the pointer that its type needs is valid.
static void dropIgnored(VkWriteDescriptorSet& write) {
  const Descriptors kind = descriptorsOf(write.descriptorType);
  if (kind != Descriptors::Images) write.pImageInfo = nullptr;
  if (kind != Descriptors::Buffers) write.pBufferInfo = nullptr;
  if (kind != Descriptors::TexelBuffers) write.pTexelBufferView = nullptr;
}

template <class... Parts>
static uint64_t keyFrom(Parts... parts) {
  uint64_t key = 0;
  const auto bitsOf = []<class T>(T part) {
    if constexpr (std::is_pointer_v<T>) {
      return recipe::handleBits(part);
    } else {
      return static_cast<uint64_t>(part);
    }
  };
  ((key = mixKey(key, bitsOf(parts))), ...);
  return key;
}

template <class T, class... Parameters>
static VKAPI_ATTR void VKAPI_CALL hold(VkCommandBuffer handle, Parameters... parameters) {
  CommandBuffer& buffer = CommandBuffer::of(handle);
  try {
    T& command = *new (buffer.arena().take(sizeof(T))) T{{T::kId}, parameters...};
    deepen(buffer.arena(), command);
    buffer.take(command);
  } catch (...) {
    buffer.failFromException();
  }
}

#include "layer/stages/commands.inc"

const CommandKind& kindOf(const Command& command) {
  return kKinds[static_cast<size_t>(command.id)];
}

uint64_t mixKey(uint64_t key, uint64_t part) {
  key = (key ^ part) * 0x9E3779B97F4A7C15U + 1;
  return key ^ key >> 29;
}

bool hasUnheldCommand(std::string_view extension) {
  return std::ranges::count(kUnheldExtensions, extension) > 0;
}

}  // namespace underpass::layer::stages
