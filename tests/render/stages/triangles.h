// Triangles that reach the rasterizer from any stage, and show all that it makes of them.
#pragma once

#include "tests/render/stages/patches.h"

namespace underpass::test {

inline constexpr Stage kLastStages[] = {Stage::Vertex, Stage::TessEval, Stage::Geometry};

// A vertex has its normalized coordinates, and a number whose whole part is `choice`. The last
// stage declares `outputs`, and runs `code` for each vertex, with that as `value`. The picture has
// a flat value and the facing, a smooth value plus `shown`, and the depth.
Recipe trianglesFrom(Stage last, const std::string& code = "", const std::string& shown = "0",
                     const std::string& outputs = "");

// Makes these the next draws' vertices, and returns their number.
uint32_t bindTriangles(Studio& s, const std::vector<Vec4>& vertices);
// Triangle i has the choice i % choices, and every third faces the other way. All of them overlap.
std::vector<Vec4> overlappingTriangles(uint32_t count, uint32_t choices = 1);

// Lavapipe garbles a geometry shader's triangles in line and point mode. So the script is given the
// stage to use for one that hands triangles on, which in the reference is the vertex shader.
Outcome compareOutlined(const Stack& stack, const std::function<Script(Stage geometry)>& script,
                        const Canvas& canvas = {});

// The picture has eight panels, of four bands each.
inline constexpr uint32_t kPanelHeight = 4 * kBandHeight;
VkViewport panel(uint32_t number, float left = 0, float width = kWidth);
// Moves on to the next panel, in all of whose bands the reference must draw unless `empty`.
void enterPanel(Studio& s, const std::string& name, bool empty = false);

inline constexpr VkRect2D kEverywhere{{}, {kWidth, kHeight}};

}  // namespace underpass::test
