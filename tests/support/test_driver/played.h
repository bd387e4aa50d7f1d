// What the test driver takes away from the real one.
#pragma once

#include <vulkan/vulkan_core.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace underpass::test::driver {

using Limits = std::map<std::string_view, uint32_t>;

// The items that add something, and so have nothing to say in items.ini.
constexpr const char* kEmptyDispatches = "empty_dispatches";
constexpr const char* kLaxAccess = "lax_access";
constexpr const char* kTwoQueues = "two_queues";
constexpr const char* kFreedAddresses = "freed_addresses";
constexpr const char* kVortek = "vortek";
constexpr const char* kArmWrapper = "arm_wrapper";
constexpr const char* kFutureExtension = "future_extension";
constexpr std::string_view kFutureExtensionName = "VK_EXT_from_the_future";

// Everything goes by its name in Vulkan's registry: versions, extensions, features, limits,
// commands, enumerants, and SPIR-V's capabilities and extensions. A feature or limit that is in
// two structures has one name, so the two always agree.
class Played {
 public:
  // From UNDERPASS_TEST_PLAY, _HIDE and _KEEP. Empty, after a message, if a name is unknown.
  static std::optional<Played> fromEnvironment();

  bool lacks(std::string_view name) const { return lacking_.contains(name); }
  bool plays(const char* item) const { return items_.contains(item); }
  bool offersExtension(std::string_view name) const;
  // The name of this value of an enumeration, such as "VkFormat", if it is lacking; else empty.
  std::string_view lackingName(std::string_view enumeration, int64_t value) const;

  void narrow(VkPhysicalDeviceFeatures2& features) const;
  void narrow(VkPhysicalDeviceProperties2& properties) const;
  // Vulkan 1.0's limits as they are reported, and those others that the profile sets.
  Limits limits(const VkPhysicalDeviceProperties& reported) const;

 private:
  void addWhatFollows();

  uint32_t apiVersion_ = 0;                // 0 leaves the version and the extensions alone.
  std::set<std::string_view> extensions_;  // Also those that are newer than the registry.
  std::set<std::string_view> lacking_;
  std::map<std::pair<std::string_view, int64_t>, std::string_view> lackingValues_;
  Limits limits_;
  std::set<std::string> items_;
};

// The other names of a command, or none if `command` is not its newest name.
std::vector<const char*> aliasesOf(std::string_view command);

struct EnabledFeature {
  std::string_view name;
  VkStructureType structure;
};
std::vector<EnabledFeature> enabledFeatures(const VkDeviceCreateInfo& info);

}  // namespace underpass::test::driver
