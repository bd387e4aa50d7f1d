// Work that takes the layer through creating, binding, drawing and destroying.
#pragma once

#include "tests/support/mesa.h"
#include "tests/support/pipeline.h"

namespace underpass::test {

constexpr Route kAllRoutes[] = {Route::Whole,
                                Route::FastLinked,
                                Route::NestedAndOptimized,
#if LAVAPIPE_IS_CURRENT()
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

// Without the distances and both stages, and also without validation.
Stack stageStack();

// Clipped draws with a geometry stage, with tessellation, and with both.
std::vector<Draw> drawsWithStages();

// Each is drawn twice, from the margin of 4 pixels to the cut at 33.
constexpr uint64_t kSamplesWithStages = uint64_t{2} * (33 - 4) * (kSize - 8);

// Makes the draw's pipeline, draws directly and indirectly, waits, and destroys everything. Returns
// the number of samples that were drawn. Throws the first error.
uint64_t createAndSubmit(Device& device, const Draw& draw);

}  // namespace underpass::test
