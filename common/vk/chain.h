#pragma once

#include <vulkan/vulkan_core.h>

#include <underpass/clip_planes.h>

namespace underpass {

template <class T>
inline constexpr VkStructureType kStructureType = T::hasNoStructureType;

template <>
inline constexpr VkStructureType kStructureType<VkPipelineClipPlanesCreateInfoUNDERPASS> =
    VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS;

#include "common/vk/structure_types.h"

inline const VkBaseInStructure* findType(const void* chain, VkStructureType type) {
  const auto* node = static_cast<const VkBaseInStructure*>(chain);
  while (node && node->sType != type) node = node->pNext;
  return node;
}

// `chain` is a pNext, or any struct that has one. Null if there is no such struct in it.
template <class T>
const T* find(const void* chain) {
  return reinterpret_cast<const T*>(findType(chain, kStructureType<T>));
}

template <class T>
T* find(void* chain) {
  return const_cast<T*>(find<T>(static_cast<const void*>(chain)));
}

}  // namespace underpass
