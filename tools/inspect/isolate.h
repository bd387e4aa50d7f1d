#pragma once

#include <functional>
#include <string>

namespace underpass::tools {

// Runs a library that trusts its input in a child process, with limits on time and memory. An
// exception, a crash, a hang or a lack of memory there becomes a Failure that names `library`.
std::string runIsolated(const std::string& library, const std::function<std::string()>& work);

}  // namespace underpass::tools
