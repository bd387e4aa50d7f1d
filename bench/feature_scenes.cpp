#include "bench/shaders.h"
#include "bench/stage_scenes.h"

namespace underpass::bench {
namespace {

using namespace examples;

constexpr const char* kAllFeatures =
    "transform_feedback,geometry_streams,primitives_generated_query,multi_viewport,"
    "viewport_index_layer,fill_mode_non_solid,multi_draw_indirect,draw_indirect_count,"
    "vertex_stores,stage_point_size,pipeline_library";

Frame plain(uint32_t columns, uint32_t rows, uint32_t draws = 1) {
  return {.program = MeshPipeline::program(kPlainVertex, kTintedFragment),
          .mesh = grid(columns, rows),
          .uniforms = copyOf(Scene()),
          .draws = draws,
          .enablesCapture = true};
}

Frame captured(uint32_t times) {
  Frame frame = plain(250, 200 * times);
  frame.program = MeshPipeline::program(kCapturedVertex, kTintedFragment);
  frame.capturedBytes = 28;
  return frame;
}

Frame wireframe(uint32_t times) {
  Frame frame = plain(250, 200 * times);
  frame.program.polygonMode = VK_POLYGON_MODE_LINE;
  return frame;
}

Frame fourViews(uint32_t times) {
  Frame frame = plain(125, 100 * times);
  frame.program = MeshPipeline::program(kPlainVertex, kViewsGeometry, kTintedFragment);
  for (const float left : {0, 320, 640, 960})
    frame.program.viewports.push_back({left, 0, 320, 720, 0, 1});
  return frame;
}

// Zink sets all sixteen, and those that are not used cover the window.
Frame fourOfSixteenViews(uint32_t times) {
  Frame frame = fourViews(times);
  frame.program.viewports.resize(16, {0, 0, 1280, 720, 0, 1});
  return frame;
}

Frame smallDraws(uint32_t times) {
  Frame frame = plain(120, 50 * times, 1000 * times);
  frame.extent = {256, 256};
  return frame;
}

Frame indirect(uint32_t times) {
  Frame frame = smallDraws(times);
  frame.isIndirect = true;
  return frame;
}

constexpr StageScene kScenes[] = {
    {"100,000 triangles, captured and drawn", "transform_feedback", captured, true},
    {"a wireframe of 100,000 triangles", "fill_mode_non_solid", wireframe, true},
    {"25,000 triangles in each of four viewports", "multi_viewport", fourViews, true},
    {"the same, under twelve that are not used", "multi_viewport", fourOfSixteenViews, true},
    {"1,000 indirect draws of 12 triangles", "multi_draw_indirect", indirect, true},
    {"1,000 such draws that use none of the features", kAllFeatures, smallDraws}};

}  // namespace

std::span<const StageScene> featureScenes() { return kScenes; }

}  // namespace underpass::bench
