#pragma once

#include "tests/support/pipeline.h"

namespace underpass::test {

// Makes a draw's pipeline from four libraries, the fragment shader's first. Their modules, layout
// and render pass are gone before they are linked.
VkPipeline linkFromLibraries(Device& device, Objects& owner, const Scene& scene, const Draw& draw,
                             VkPipelineLayout layout);

}  // namespace underpass::test
