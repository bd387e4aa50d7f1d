#pragma once

#include "layer/stages/objects.h"
#include "layer/stages/record/command.h"

namespace underpass::layer::stages {

// Whether work that waits in these stages can be a kernel's.
bool reachesKernels(VkFlags64 dstStages);
Reliance relianceOf(VkFlags64 srcStages, VkFlags64 srcAccess, VkFlags64 dstStages);
// Nothing, unless it is a pipeline barrier.
Reliance relianceOf(const Command& command);

}  // namespace underpass::layer::stages
