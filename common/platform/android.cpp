#include <android/log.h>
#include <sys/auxv.h>
#include <sys/system_properties.h>

#include <cstdint>
#include <cstdlib>

#include "common/identity.h"
#include "common/platform/system.h"

namespace underpass::platform {
namespace {

struct Search {
  const std::string& prefix;
  std::map<std::string, std::string> found;
};

void keepIfWanted(void* search, const char* name, const char* value, uint32_t /*serial*/) {
  auto& [prefix, found] = *static_cast<Search*>(search);
  if (std::string_view(name).starts_with(prefix)) found[name] = value;
}

}  // namespace

// Bionic has no secure_getenv.
const char* environmentValue(const char* name) {
  return getauxval(AT_SECURE) ? nullptr : std::getenv(name);
}

std::map<std::string, std::string> propertiesStartingWith(const std::string& prefix) {
  Search search{prefix};
  __system_property_foreach(
      [](const prop_info* property, void* search) {
        __system_property_read_callback(property, keepIfWanted, search);
      },
      &search);
  return search.found;
}

void writeToSystemLog(LogLevel level, const std::string& message) {
  constexpr int kPriorities[] = {ANDROID_LOG_ERROR, ANDROID_LOG_WARN, ANDROID_LOG_INFO,
                                 ANDROID_LOG_DEBUG};
  __android_log_write(kPriorities[static_cast<size_t>(level)], kProductName, message.c_str());
}

}  // namespace underpass::platform
