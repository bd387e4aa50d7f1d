#include <cstdlib>

#include "common/platform/system.h"

namespace underpass::platform {

const char* environmentValue(const char* name) { return secure_getenv(name); }

std::map<std::string, std::string> propertiesStartingWith(const std::string&) { return {}; }

void writeToSystemLog(LogLevel, const std::string&) {}

}  // namespace underpass::platform
