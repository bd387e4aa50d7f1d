#pragma once

#include <string_view>
#include <vector>

#include "passes/core/planes.h"

namespace underpass {

// Clip planes as settings and the command line spell them. Nothing here depends on the locale. Use
// an error's message alone: it is not about SPIR-V.

ir::Result<std::vector<float>> parseNumbers(std::string_view text);
ir::Result<std::vector<passes::Plane>> parsePlanes(std::string_view text);
// Decimal, 0x or 0b.
ir::Result<uint32_t> parsePlaneMask(std::string_view text);
// A number is a location.
passes::ClipVertex parseClipVertex(std::string_view text);

}  // namespace underpass
