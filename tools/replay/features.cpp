#include "tools/replay/features.h"

#include "common/dump/schema.h"

namespace underpass::tools::replay {
namespace {

void dropMissing(const recipe::Struct& type, void* wanted, const void* offered,
                 std::vector<std::string>& missing) {
  for (const recipe::Member& member : type.members()) {
    if (member.kind != recipe::Kind::Bool) continue;
    std::byte* feature = static_cast<std::byte*>(wanted) + member.offset;
    const std::byte* support = static_cast<const std::byte*>(offered) + member.offset;
    if (recipe::loadUnsigned(feature, member.size) && !recipe::loadUnsigned(support, member.size)) {
      missing.push_back(std::string(type.name) + "::" + member.name);
      recipe::storeUnsigned(feature, member.size, VK_FALSE);
    }
  }
}

}  // namespace

std::vector<std::string> dropMissingFeatures(const Gpu& gpu, VkDeviceCreateInfo& info) {
  std::vector<std::string> missing;
  const recipe::Struct& coreType = recipe::structNamed("VkPhysicalDeviceFeatures");
  VkPhysicalDeviceFeatures core;
  vkGetPhysicalDeviceFeatures(gpu.handle(), &core);
  if (auto* wanted = const_cast<VkPhysicalDeviceFeatures*>(info.pEnabledFeatures)) {
    dropMissing(coreType, wanted, &core, missing);
  }
  const recipe::Struct& device = recipe::structNamed("VkDeviceCreateInfo");
  auto* node = static_cast<VkBaseOutStructure*>(const_cast<void*>(info.pNext));
  for (; node; node = node->pNext) {
    const recipe::Struct& type = *device.findExtension(node->sType);
    if (node->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2) {
      auto* wanted = reinterpret_cast<VkPhysicalDeviceFeatures2*>(node);
      dropMissing(coreType, &wanted->features, &core, missing);
    } else if (type.holdsFeatures) {
      std::vector<VkBaseOutStructure> offered(type.size / sizeof(VkBaseOutStructure) + 1);
      offered[0].sType = node->sType;
      gpu.queryFeatures(offered[0]);
      dropMissing(type, node, offered.data(), missing);
    }
  }
  return missing;
}

}  // namespace underpass::tools::replay
