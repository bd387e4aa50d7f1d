#pragma once

#include "layer/pipeline/describe.h"

namespace underpass::layer {

// Decides by the settings and their filters what is done to a pipeline whose shaders are described.
// `ownPlanes` are the application's, which come before those of the settings.
void chooseLowerings(const Device& device, std::optional<passes::ClipPlanes> ownPlanes,
                     PipelineDescription& description);

}  // namespace underpass::layer
