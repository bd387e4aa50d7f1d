#pragma once

#include "tests/support/pipeline.h"

namespace underpass::test {

// Creates a draw's shader objects. The result binds them one by one, and sets all the state that
// its pipeline would have. It needs headers that have the extension.
std::function<void(VkCommandBuffer)> makeShaderObjects(Device& device, Objects& owner,
                                                       const Scene& scene, const Draw& draw);

}  // namespace underpass::test
