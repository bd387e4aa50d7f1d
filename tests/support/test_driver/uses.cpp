#include "tests/support/test_driver/uses.h"

namespace underpass::test::driver {

bool Uses::feature(std::string_view name, bool used) const {
  if (!used || !device.played.lacks(name)) return true;
  reportViolation(command_, name);
  return false;
}

bool Uses::value(std::string_view enumeration, int64_t value) const {
  return feature(device.played.lackingName(enumeration, value));
}

void Uses::flags(std::string_view enumeration, VkFlags flags) const {
  for (; flags; flags &= flags - 1) value(enumeration, flags & -flags);
}

void Uses::chain(const void* chain) const {
  for (auto* node = static_cast<const VkBaseInStructure*>(chain); node; node = node->pNext) {
    value("VkStructureType", node->sType);
  }
}

void Uses::limit(std::string_view name, uint64_t used) const {
  const auto found = device.limits.find(name);
  if (found == device.limits.end() || used <= found->second) return;
  reportViolation(command_, "more than " + std::string(name),
                  std::to_string(used) + " of " + std::to_string(found->second));
}

}  // namespace underpass::test::driver
