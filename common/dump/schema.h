#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>

// The layout of the structs that a recipe can hold, from vk.xml. The layer writes by it and the
// command reads by it.
namespace underpass::recipe {

enum class Kind : uint8_t { Unsigned, Signed, Float, Bool, Text, Bytes, Struct, Handle };

enum class Shape : uint8_t {
  Value,
  FixedArray,
  Pointer,     // To one element.
  Array,       // Another member counts the elements.
  SampleMask,  // Another member counts their bits.
};

struct Member {
  const char* name;
  uint16_t offset;
  Kind kind;
  uint16_t size;  // Of one element.
  Shape shape;
  uint16_t length;  // Of a fixed array; or the index of the member that counts.
  bool mayBeNull;   // The pointer, even if there are elements.
  bool mayLackObject;
  uint32_t type;  // A struct's index, or a handle's VkObjectType.
};

enum class Use : uint8_t {
  Recorded,
  Dropped,      // It must not be replayed.
  Unsupported,  // It holds something that cannot be copied blindly.
};

inline constexpr auto kNoStructureType = VK_STRUCTURE_TYPE_MAX_ENUM;

struct Struct {
  const char* name;
  VkStructureType structureType;
  uint16_t size;
  Use use;
  bool holdsFeatures;  // Then only those that are on are written.
  uint16_t firstMember;
  uint16_t memberCount;  // Without sType and pNext.

  std::span<const Member> members() const;
  bool hasChain() const { return structureType != kNoStructureType; }
  // Null unless this build knows that such a struct can be in this one's chain.
  const Struct* findExtension(VkStructureType type) const;
};

const Struct& structOf(const Member& member);
// Only for names that the schema has.
const Struct& structNamed(std::string_view name);

// An object that pipelines depend on, and a way to create it.
struct ObjectKind {
  VkObjectType type;
  VkStructureType structureType;
  const char* createInfo;
};

inline constexpr size_t kObjectKindCount = 6;
std::span<const ObjectKind, kObjectKindCount> objectKinds();

template <class T>
T load(const std::byte* source) {
  T value;
  std::memcpy(static_cast<void*>(&value), source, sizeof(T));
  return value;
}

uint64_t loadUnsigned(const std::byte* source, size_t size);
void storeUnsigned(std::byte* target, size_t size, uint64_t value);
// How many elements `member` has in this instance of its struct.
uint64_t elementCount(const Struct& owner, const Member& member, const std::byte* instance);

// Stands for an object that the layer did not see being created, or does not record.
inline constexpr char kUnknownObject[] = "unknown";

}  // namespace underpass::recipe
