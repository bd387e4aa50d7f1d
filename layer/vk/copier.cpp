#include "layer/vk/copier.h"

#include "common/vk/registry.h"
#include "layer/vk/command.h"

namespace underpass::layer {
namespace {

// Null for a struct that is dropped, and nothing for one that the generated code cannot copy.
using Copy = std::optional<void*>;

}  // namespace

template <class T>
static T* copyDeep(Copier& copier, const T* source, size_t count) {
  T* copy = copier.copy(source, count);
  for (size_t i = 0; copy && i < count; ++i) deepen(copier, copy[i]);
  return copy;
}

template <class T>
static Copy copyAs(Copier& copier, const VkBaseInStructure* node) {
  T* copy = copier.copy(reinterpret_cast<const T*>(node), 1);
  return deepen(copier, *copy) ? copy : nullptr;
}

#include "layer/vk/copier.inc"

void* Copier::copyChain(const void* chain) {
  for (auto* node = static_cast<const VkBaseInStructure*>(chain); node; node = node->pNext) {
    if (const Copy deep = copyStruct(*this, node)) {
      if (*deep) return *deep;
      continue;
    }
    const size_t size = structSize(node->sType);
    if (size == 0) unknown = node->sType;
    if (size == 0 && !marksUnknown) continue;
    void* own = copy(static_cast<const void*>(node), std::max(size, sizeof *node));
    if (node->sType == kStructureType<VkPipelineClipPlanesCreateInfoUNDERPASS>) {
      // The layer's own struct is not in vk.xml. One plane too many is enough to be refused.
      auto& planes = *static_cast<VkPipelineClipPlanesCreateInfoUNDERPASS*>(own);
      planes.planeCount = std::min(planes.planeCount, VK_MAX_CLIP_PLANES_UNDERPASS + 1);
      planes.pPlanes = copy(planes.pPlanes, planes.planeCount);
      planes.pClipVertexName = copyText(planes.pClipVertexName);
    } else {
      shallow = node->sType;
    }
    static_cast<VkBaseOutStructure*>(own)->pNext =
        static_cast<VkBaseOutStructure*>(copyChain(node->pNext));
    return own;
  }
  return nullptr;
}

void* Copier::edit(const void*& chain, VkStructureType type, bool removes) {
  if (!findType(chain, type)) return nullptr;
  VkBaseInStructure head{.pNext = static_cast<const VkBaseInStructure*>(chain)};
  VkBaseInStructure* last = &head;
  VkBaseInStructure* own = nullptr;
  for (bool isDone = false; !isDone;) {
    const VkBaseInStructure* node = last->pNext;
    const size_t size = structSize(node->sType);
    isDone = node->sType == type;
    if (size == 0) warnOfLeftOut(node->sType);
    if (size == 0 || (isDone && removes)) {
      last->pNext = node->pNext;
    } else {
      own = static_cast<VkBaseInStructure*>(copy(static_cast<const void*>(node), size));
      last->pNext = own;
      last = own;
    }
  }
  chain = head.pNext;
  return removes ? nullptr : own;
}

void* Copier::prepend(const void*& chain, const void* node) {
  const size_t size = structSize(static_cast<const VkBaseInStructure*>(node)->sType);
  auto* own = static_cast<VkBaseInStructure*>(copy(node, size));
  own->pNext = static_cast<const VkBaseInStructure*>(std::exchange(chain, own));
  return own;
}

void Copier::warnOfLeftOut(VkStructureType type) const {
  log_.warning("a struct of type " + std::to_string(type) +
               " is newer than this build and cannot be copied; the driver does not get it");
}

}  // namespace underpass::layer
