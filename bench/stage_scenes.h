#pragma once

#include "bench/side.h"

namespace underpass::bench {

struct StageScene {
  const char* name;
  const char* emulate;
  Frame (*frame)(uint32_t times);  // With that many times the work that its name says.
  bool grows = false;              // Whether it is also measured at ten times.
};

std::span<const StageScene> stageScenes();
// Of the features that build on the pre-pass.
std::span<const StageScene> featureScenes();
std::vector<StageScene> allScenes();

// Covers the screen, in two triangles a cell.
examples::Mesh grid(uint32_t columns, uint32_t rows);
// One triangle through a geometry shader, or one patch.
Frame leastFrame(std::string_view emulate);

}  // namespace underpass::bench
