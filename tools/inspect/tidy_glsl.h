#pragma once

#include <string>
#include <string_view>

namespace underpass::tools {

// Shortens what SPIRV-Cross spells at length, such as 0.100000001490116119384765625 for 0.1,
// and adds an extension that it forgets.
std::string tidyGlsl(std::string_view text);

}  // namespace underpass::tools
