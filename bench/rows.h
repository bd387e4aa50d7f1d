#pragma once

#include <string>

// The groups of rows that need Vulkan. Each prints its own.
namespace underpass::bench {

void pipelineRows();
void cycleRows();
void pointerRows();
void clippingRows();
void geometryRows();
void tessellationRows();
void featureRows();
void textureRows();
void growthRows();
void descriptorRows();
void recordingRows();
void startRows();
void countRows();

// What startRows() measures, in a process of its own.
inline constexpr const char* kStartOption = "--start";
void drawFirstFrame(const std::string& stage, const std::string& route);

}  // namespace underpass::bench
