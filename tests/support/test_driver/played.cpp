#include "tests/support/test_driver/played.h"

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>
#include <sstream>
#include <stdexcept>

namespace underpass::test::driver {
namespace {

// A VkBool32 or a uint32_t in a query's chain.
struct Member {
  const char* name;
  VkStructureType structure;
  size_t offset;
};

// A driver has a name as long as it has one of its origins.
struct Origin {
  const char* name;
  const char* origin;
};

struct Alias {
  const char* alias;
  const char* newest;
};

struct Enumerant {
  const char* name;
  const char* enumeration;
  int64_t value;
};

struct Profile {
  uint32_t apiVersion;
  std::vector<const char*> hide;
  std::vector<const char*> lacks;
  std::vector<const char*> extensions;
  std::vector<std::pair<const char*, uint32_t>> limits;
};
using Profiles = std::map<std::string, Profile>;

#include "tests/support/test_driver/tables.inc"

std::set<std::string> namesIn(const char* variable, const Profiles& choices) {
  const char* value = std::getenv(variable);
  std::istringstream list(value ? value : "");
  std::set<std::string> names;
  for (std::string name; std::getline(list, name, ',');) {
    if (!choices.contains(name)) {
      std::string text = std::string(variable) + " names \"" + name + "\", which is none of:";
      for (const auto& [choice, profile] : choices) text += " " + choice;
      throw std::invalid_argument(text);
    }
    names.insert(name);
  }
  return names;
}

// Calls `visit(member, value)` for each of `members` that is in the chain.
template <typename Visit>
void forEachIn(const void* chain, std::span<const Member> members, const Visit& visit) {
  auto* node = static_cast<VkBaseOutStructure*>(const_cast<void*>(chain));
  for (; node; node = node->pNext) {
    for (const Member& member : members) {
      if (member.structure != node->sType) continue;
      visit(member, *reinterpret_cast<uint32_t*>(reinterpret_cast<char*>(node) + member.offset));
    }
  }
}

}  // namespace

std::optional<Played> Played::fromEnvironment() try {
  const Profiles allItems = items();
  const Profiles allProfiles = profiles();
  const std::set<std::string> chosen = namesIn("UNDERPASS_TEST_PLAY", allProfiles);
  if (chosen.size() > 1) throw std::invalid_argument("UNDERPASS_TEST_PLAY names several drivers");
  const Profile profile = chosen.empty() ? Profile{} : allProfiles.at(*chosen.begin());

  Played played;
  played.apiVersion_ = profile.apiVersion;
  played.extensions_.insert(profile.extensions.begin(), profile.extensions.end());
  played.lacking_.insert(profile.lacks.begin(), profile.lacks.end());
  played.limits_.insert(profile.limits.begin(), profile.limits.end());

  std::set<std::string>& hidden = played.items_;
  hidden.insert(profile.hide.begin(), profile.hide.end());
  for (const std::string& name : namesIn("UNDERPASS_TEST_KEEP", allItems)) {
    hidden.erase(name);
    const Profile& item = allItems.at(name);
    // A driver with a geometry stage of its own gains nothing by keeping it.
    if (item.lacks.empty() || !played.lacks(item.lacks[0])) continue;
    for (const char* kept : item.lacks) played.lacking_.erase(kept);
    played.extensions_.insert(item.lacks.begin(), item.lacks.end());
    for (const auto& [limit, value] : item.limits) played.limits_.erase(limit);
  }
  hidden.merge(namesIn("UNDERPASS_TEST_HIDE", allItems));
  for (const std::string& name : hidden) {
    const Profile& item = allItems.at(name);
    played.lacking_.insert(item.lacks.begin(), item.lacks.end());
    for (const auto& [limit, value] : item.limits) {
      uint32_t& lowest = played.limits_.emplace(limit, value).first->second;
      lowest = std::min(lowest, value);
    }
  }
  if (played.plays(kFutureExtension)) played.extensions_.insert(kFutureExtensionName);
  played.addWhatFollows();
  return played;
} catch (const std::invalid_argument& error) {
  std::fprintf(stderr, "UNDERPASS_TEST_DRIVER: %s\n", error.what());
  return std::nullopt;
}

void Played::addWhatFollows() {
  if (lacks("geometryShader") && lacks("tessellationShader")) {
    lacking_.insert("shaderTessellationAndGeometryPointSize");
  }
  // A name's rows are together, and after those of its origins.
  for (const Origin* row = std::begin(kOrigins); row != std::end(kOrigins);) {
    const std::string_view name = row->name;
    bool has = false;
    for (; row != std::end(kOrigins) && row->name == name; ++row) has |= !lacks(row->origin);
    if (!has) lacking_.insert(name);
  }
  for (const Enumerant& one : kEnumerants) {
    if (lacks(one.name)) lackingValues_[{one.enumeration, one.value}] = one.name;
  }
}

bool Played::offersExtension(std::string_view name) const {
  return !lacks(name) && (!apiVersion_ || extensions_.contains(name));
}

std::string_view Played::lackingName(std::string_view enumeration, int64_t value) const {
  const auto found = lackingValues_.find({enumeration, value});
  return found == lackingValues_.end() ? "" : found->second;
}

void Played::narrow(VkPhysicalDeviceFeatures2& features) const {
  constexpr std::string_view kFaked[] = {"shaderClipDistance",
                                         "shaderCullDistance",
                                         "multiViewport",
                                         "fillModeNonSolid",
                                         "geometryStreams",
                                         "robustBufferAccess2",
                                         "vertexPipelineStoresAndAtomics",
                                         "shaderTessellationAndGeometryPointSize"};
  forEachIn(&features, kFeatures, [&](const Member& feature, VkBool32& value) {
    if ((plays(kVortek) || plays(kArmWrapper)) && std::ranges::count(kFaked, feature.name)) return;
    if (lacks(feature.name) || !lackingName("VkStructureType", feature.structure).empty()) {
      value = VK_FALSE;
    }
  });
}

void Played::narrow(VkPhysicalDeviceProperties2& properties) const {
  uint32_t& version = properties.properties.apiVersion;
  if (apiVersion_ && VK_API_VERSION_MINOR(version) > VK_API_VERSION_MINOR(apiVersion_)) {
    version = apiVersion_ | VK_API_VERSION_PATCH(version);
  }
  if (plays(kVortek)) std::strcpy(properties.properties.deviceName, "Vortek (llvmpipe)");
  if (plays(kFreedAddresses) || plays(kArmWrapper)) {
    const Member ids[] = {{"", VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
                           offsetof(VkPhysicalDeviceDriverProperties, driverID)},
                          {"", VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES,
                           offsetof(VkPhysicalDeviceVulkan12Properties, driverID)}};
    forEachIn(&properties, ids, [&](const Member&, uint32_t& id) {
      id = plays(kArmWrapper) ? VK_DRIVER_ID_ARM_PROPRIETARY : VK_DRIVER_ID_MESA_V3DV;
    });
  }
  forEachIn(&properties, kLimits, [&](const Member& limit, uint32_t& value) {
    if (limits_.contains(limit.name)) value = std::min(value, limits_.at(limit.name));
  });
}

Limits Played::limits(const VkPhysicalDeviceProperties& reported) const {
  Limits limits = limits_;
  const VkPhysicalDeviceProperties2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, nullptr,
                                         reported};
  forEachIn(&head, kLimits,
            [&](const Member& limit, uint32_t value) { limits[limit.name] = value; });
  return limits;
}

std::vector<const char*> aliasesOf(std::string_view command) {
  std::vector<const char*> aliases;
  for (const auto& [alias, newest] : kAliases) {
    if (newest == command) aliases.push_back(alias);
  }
  return aliases;
}

std::vector<EnabledFeature> enabledFeatures(const VkDeviceCreateInfo& info) {
  const VkPhysicalDeviceFeatures2 head{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, const_cast<void*>(info.pNext),
      info.pEnabledFeatures ? *info.pEnabledFeatures : VkPhysicalDeviceFeatures{}};
  std::vector<EnabledFeature> enabled;
  forEachIn(&head, kFeatures, [&](const Member& feature, VkBool32 value) {
    if (value) enabled.push_back({feature.name, feature.structure});
  });
  return enabled;
}

}  // namespace underpass::test::driver
