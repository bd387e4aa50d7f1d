#pragma once

#include <map>
#include <string>

#include "common/platform/log_level.h"

// All that differs between operating systems. The build takes one of the files beside this.
namespace underpass::platform {

// Null if it is unset, or if the process has more privileges than whoever set it.
const char* environmentValue(const char* name);

// The system properties whose names start with `prefix`, by name.
std::map<std::string, std::string> propertiesStartingWith(const std::string& prefix);

// For systems on which nobody sees an application's standard error.
void writeToSystemLog(LogLevel level, const std::string& message);

}  // namespace underpass::platform
