// The tessellation shaders that the tests share.
#pragma once

#include "tests/render/stages/studio.h"

namespace underpass::test {

#define UNDERPASS_WITHOUT_TESSELLATION(suite) \
  UNDERPASS_ON(suite, Platform::OwnGeometry, Platform::Played, Platform::SwiftShader)
#define UNDERPASS_ON_LAVAPIPE_WITHOUT_TESSELLATION(suite) \
  UNDERPASS_ON(suite, Platform::OwnGeometry, Platform::Played)

// Has `colors[]` coming in, and `setLevels(float)`.
inline std::string controlShader(uint32_t vertices, const std::string& source) {
  return "layout(vertices = " + std::to_string(vertices) + R"() out;
    layout(location = 0) in vec4 colors[];
    void setLevels(float level) {
      gl_TessLevelOuter = float[](level, level, level, level);
      gl_TessLevelInner = float[](level, level);
    })" + source;
}

// Has `tile(vec4)`, which gives each of 16 patches four by eight pixels of the band.
inline std::string evaluationShader(const std::string& modes, const std::string& source) {
  return "layout(" + modes + R"() in;
    layout(location = 0) out vec4 color;
    void tile(vec4 c) {
      gl_Position = at((vec2(gl_PrimitiveID % 16, 0) + gl_TessCoord.xy) * vec2(4, 8));
      gl_PointSize = 1;
      color = c;
    })" + source;
}

// Each tile shows the sum of its patch's vertices, weighted by their order, and their number.
inline Recipe tiles(const std::string& modes = "quads", const std::string& level = "3") {
  return {.control = controlShader(1, R"(
            layout(location = 0) patch out vec4 sum;
            void main() {
              setLevels()" + level + R"();
              vec4 total = vec4(0, gl_PatchVerticesIn, 0, 1);
              for (int i = 0; i < gl_PatchVerticesIn; ++i) total.rgb += colors[i].rgb * (i + 1);
              sum = total;
            })"),
          .evaluation = evaluationShader(modes, R"(
            layout(location = 0) patch in vec4 sum;
            void main() { tile(sum); })")};
}

inline Script drawingPatches(const Recipe& recipe, uint32_t patches = 5) {
  return [=](Studio& s) {
    s.use(recipe);
    s.beginPass();
    s.band("the patches");
    s.draw(patches * recipe.patchSize);
    s.endPass();
  };
}

}  // namespace underpass::test
