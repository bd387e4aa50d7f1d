#include "common/dump/schema.h"

#include <cstring>
#include <stdexcept>
#include <string>

namespace underpass::recipe {
namespace {

struct Extension {
  uint16_t extended;
  uint16_t extending;
};

#include "common/dump/schema.inc"

constexpr ObjectKind kObjectKinds[] = {
    {VK_OBJECT_TYPE_SAMPLER_YCBCR_CONVERSION,
     VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO, "VkSamplerYcbcrConversionCreateInfo"},
    {VK_OBJECT_TYPE_SAMPLER, VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, "VkSamplerCreateInfo"},
    {VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
     "VkDescriptorSetLayoutCreateInfo"},
    {VK_OBJECT_TYPE_PIPELINE_LAYOUT, VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
     "VkPipelineLayoutCreateInfo"},
    {VK_OBJECT_TYPE_RENDER_PASS, VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
     "VkRenderPassCreateInfo"},
    {VK_OBJECT_TYPE_RENDER_PASS, VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2,
     "VkRenderPassCreateInfo2"},
};

template <class Integer>
void store(std::byte* target, uint64_t value) {
  const auto narrowed = static_cast<Integer>(value);
  std::memcpy(target, &narrowed, sizeof narrowed);
}

}  // namespace

std::span<const Member> Struct::members() const { return {kMembers + firstMember, memberCount}; }

const Struct* Struct::findExtension(VkStructureType type) const {
  for (const auto& [extended, extending] : kExtensions) {
    if (&kStructs[extended] == this && kStructs[extending].structureType == type) {
      return &kStructs[extending];
    }
  }
  return nullptr;
}

const Struct& structOf(const Member& member) { return kStructs[member.type]; }

const Struct& structNamed(std::string_view name) {
  for (const Struct& candidate : kStructs) {
    if (candidate.name == name) return candidate;
  }
  throw std::logic_error("the schema has no " + std::string(name));
}

std::span<const ObjectKind, kObjectKindCount> objectKinds() { return kObjectKinds; }

uint64_t loadUnsigned(const std::byte* source, size_t size) {
  switch (size) {
    case 1: return load<uint8_t>(source);
    case 2: return load<uint16_t>(source);
    case 4: return load<uint32_t>(source);
    default: return load<uint64_t>(source);
  }
}

void storeUnsigned(std::byte* target, size_t size, uint64_t value) {
  switch (size) {
    case 1: return store<uint8_t>(target, value);
    case 2: return store<uint16_t>(target, value);
    case 4: return store<uint32_t>(target, value);
    default: return store<uint64_t>(target, value);
  }
}

uint64_t elementCount(const Struct& owner, const Member& member, const std::byte* instance) {
  if (member.shape == Shape::Value || member.shape == Shape::Pointer) return 1;
  if (member.shape == Shape::FixedArray) return member.length;
  const Member& counter = owner.members()[member.length];
  const uint64_t count = loadUnsigned(instance + counter.offset, counter.size);
  if (member.shape == Shape::Array) return count;
  // A dynamic sample count may be anything, and no mask has more than 64 bits.
  return count == VK_SAMPLE_COUNT_64_BIT ? 2 : 1;
}

}  // namespace underpass::recipe
