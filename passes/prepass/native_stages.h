#pragma once

#include "passes/core/pass.h"

// Which shaders the driver can run in their own stage, and what they must lose for that.
namespace underpass::passes::prepass {

// False for null.
bool reads(const Stage* stage, spv::BuiltIn builtIn);

// Whether a shader before the rasterizer uses an emulated feature that only the pre-pass gives. A
// capture is no such use, since that depends on the draw.
bool usesWhatDriverLacks(Pipeline& pipeline);

// Frees the stages that the driver gets from the capabilities of emulated features, and from what
// is left of their use.
void fitToDriver(Pipeline& pipeline);

}  // namespace underpass::passes::prepass
