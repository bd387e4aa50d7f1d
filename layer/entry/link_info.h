#pragma once

#include <vulkan/vk_layer.h>

#include "common/vk/chain.h"

namespace underpass::layer {

// Returns our link in the loader's list of layers, and moves the list on for the next layer. The
// loader owns that struct and expects it to be written to.
template <class LoaderInfo>
auto takeLink(const void* chain, VkStructureType type) -> decltype(LoaderInfo{}.u.pLayerInfo) {
  while (const auto* info = reinterpret_cast<const LoaderInfo*>(findType(chain, type))) {
    if (info->function == VK_LAYER_LINK_INFO) {
      auto* link = info->u.pLayerInfo;
      const_cast<LoaderInfo*>(info)->u.pLayerInfo = link->pNext;
      return link;
    }
    chain = info->pNext;
  }
  return nullptr;
}

}  // namespace underpass::layer
