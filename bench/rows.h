#pragma once

// The groups of rows that need Vulkan. Each prints its own.
namespace underpass::bench {

void pipelineRows();
void cycleRows();
void pointerRows();
void clippingRows();
void geometryRows();
void tessellationRows();

}  // namespace underpass::bench
