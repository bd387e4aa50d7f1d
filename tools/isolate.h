#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace underpass::tools {

// Runs work that may crash or hang in a child process. That, an exception or a lack of memory there
// becomes a Failure that names `subject`. The caller must have no other thread.
std::string runIsolated(const std::string& subject, std::chrono::seconds timeout,
                        const std::function<std::string()>& work);

// The same for a library that trusts its input, with limits on its processor time and memory.
std::string runLibrary(const std::string& library, const std::function<std::string()>& work);

}  // namespace underpass::tools
