#pragma once

#include "bench/modules.h"

// What is timed on a module. Each gives nothing for one that it refuses or leaves alone.
namespace underpass::bench {

// As `spirv-opt --skip-validation`.
Words throughSpirvTools(const Words& words);
Words readAndWrite(const Words& words);
// The layer's steps for one shader, without its cache. A fragment shader gets the test of one
// distance; any other is taken as the last before the rasterizer.
Words lowerClipDistances(const Words& words);

}  // namespace underpass::bench
