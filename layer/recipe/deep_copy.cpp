#include "layer/recipe/deep_copy.h"

#include <underpass/clip_planes.h>

#include <cstring>

#include "layer/vulkan/registry.h"

namespace underpass::layer {

using recipe::Kind;
using recipe::Shape;

std::byte* DeepCopy::store(const void* bytes, size_t size) {
  const auto* first = static_cast<const std::byte*>(bytes);
  return storage_.emplace_back(first, first + size).data();
}

void DeepCopy::deepen(const recipe::Struct& type, std::byte* copy) {
  deepenMembers(type, copy);
  if (!type.hasChain()) return;
  auto* tail = reinterpret_cast<VkBaseInStructure*>(copy);
  for (const VkBaseInStructure* node = tail->pNext; node; node = node->pNext) {
    if (auto* extension = reinterpret_cast<VkBaseInStructure*>(copyExtension(type, *node))) {
      tail->pNext = extension;
      tail = extension;
    }
  }
  tail->pNext = nullptr;
}

// False if the whole struct is ignored.
bool DeepCopy::deepenMembers(const recipe::Struct& type, std::byte* copy) {
  if (!ignored_.clear(type, copy)) return false;
  for (const recipe::Member& member : type.members()) {
    std::byte* elements = copy + member.offset;
    uint64_t count = recipe::elementCount(type, member, copy);
    if (member.shape != Shape::Value && member.shape != Shape::FixedArray) {
      const char* source = nullptr;
      std::memcpy(&source, elements, sizeof source);
      if (!source) count = 0;
      if (count > 0 && member.kind == Kind::Text) count = std::strlen(source) + 1;
      elements = count > 0 ? store(source, static_cast<size_t>(count) * member.size) : nullptr;
      std::memcpy(copy + member.offset, &elements, sizeof elements);
    }
    for (uint64_t i = 0; member.kind == Kind::Struct && i < count; ++i) {
      deepen(recipe::structOf(member), elements + i * member.size);
    }
  }
  return true;
}

// Null if it is left out. A struct that is newer than the build belongs to a hidden extension.
std::byte* DeepCopy::copyExtension(const recipe::Struct& extended, const VkBaseInStructure& node) {
  const recipe::Struct* type = extended.findExtension(node.sType);
  if (type && type->use == recipe::Use::Recorded) {
    std::byte* copy = store(&node, type->size);
    return deepenMembers(*type, copy) ? copy : nullptr;
  }
  if (std::byte* mappings = copyHeapMappings(node)) return mappings;
  const bool isDropped = (type && type->use == recipe::Use::Dropped) ||
                         node.sType == VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS;
  if (!isDropped && structSize(node.sType) != 0) lost_ = node.sType;
  return nullptr;
}

// They hold a union, which the schema cannot describe.
std::byte* DeepCopy::copyHeapMappings([[maybe_unused]] const VkBaseInStructure& node) {
#ifdef VK_EXT_descriptor_heap
  using Info = VkShaderDescriptorSetAndBindingMappingInfoEXT;
  using Mapping = VkDescriptorSetAndBindingMappingEXT;
  if (node.sType != VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT) {
    return nullptr;
  }
  auto& info = *reinterpret_cast<Info*>(store(&node, sizeof(Info)));
  auto* mappings =
      reinterpret_cast<Mapping*>(store(info.pMappings, info.mappingCount * sizeof(Mapping)));
  info.pMappings = mappings;
  auto copySampler = [&](auto& source) {
    if (source.pEmbeddedSampler)
      source.pEmbeddedSampler = &(*this)("VkSamplerCreateInfo", *source.pEmbeddedSampler);
  };
  for (Mapping& mapping : std::span(mappings, info.mappingCount)) {
    VkDescriptorMappingSourceDataEXT& data = mapping.sourceData;
    mapping.pNext = nullptr;
    switch (mapping.source) {
      case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_CONSTANT_OFFSET_EXT:
        copySampler(data.constantOffset);
        break;
      case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_PUSH_INDEX_EXT:
        copySampler(data.pushIndex);
        break;
      case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_INDIRECT_INDEX_EXT:
        copySampler(data.indirectIndex);
        break;
      case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_INDIRECT_INDEX_ARRAY_EXT:
        copySampler(data.indirectIndexArray);
        break;
      default: break;
    }
  }
  return reinterpret_cast<std::byte*>(&info);
#else
  return nullptr;
#endif
}

}  // namespace underpass::layer
