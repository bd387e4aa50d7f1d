#pragma once

#include "tools/inspect/shader.h"

namespace underpass::tools {

// Looks for the known ways in which a shader that went through GLSL computes something else. It
// fails if an atomic operation has changed, and warns if a guarantee of exactness is lost.
void checkTranslation(const ShaderCode& original, const std::vector<uint32_t>& recompiled);

}  // namespace underpass::tools
