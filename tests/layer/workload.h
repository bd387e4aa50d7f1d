// Work that takes the layer through creating, binding, drawing and destroying.
#pragma once

#include "tests/support/pipeline.h"

namespace underpass::test {

constexpr Route kAllRoutes[] = {Route::Whole,
                                Route::FastLinked,
                                Route::NestedAndOptimized,
#if LAVAPIPE_IS_CURRENT
                                Route::Objects,
                                Route::LinkedObjects,
                                Route::ObjectBinaries
#endif
};

// Without validation, which is slow and whose locks would put threads in order.
Stack workloadStack();

// It clips, and takes planes and draw parameters per draw.
Draw drawWithValues();

// Makes the draw's shaders by the route, records it `count` times with different values, and
// destroys everything. Nothing is submitted. Throws the first error.
void createAndRecord(Device& device, const Draw& draw, Route route, uint32_t count);

}  // namespace underpass::test
