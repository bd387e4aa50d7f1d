// Shaders for scenes.
#pragma once

#include "tests/support/scene.h"

namespace underpass::test {

// Each of these compiles `source` after a prelude.

// Declares `position`, `color`, `float distanceIn(int)`, the output `outColor` at location 0, and
// `void place()`, which writes it and gl_Position. `header` comes first, to redeclare built-ins.
Shader vertexShader(const std::string& source, const std::string& header = "",
                    const GlslOptions& options = {});

// Declares `color`, `outColor`, `sampler2D levels`, `uint stores[]` and `int pixel()`.
Shader fragmentShader(const std::string& source = "void main() { outColor = color; }",
                      const GlslOptions& options = {});

// Hands on a triangle's positions and colours at level 1, and then runs `statements`. Its inputs
// and outputs have `clip` clip distances, and `ME` is its invocation.
Shader controlShader(int clip, const std::string& statements);

// Declares nothing.
Shader glslShader(Stage stage, const std::string& source, const GlslOptions& options = {});

// The shader after `underpass opt` with these options.
Shader afterOpt(Shader shader, const std::string& options);

// The value is the number of vertices.
enum class Primitive : uint8_t { Point = 1, Line, Triangle };

// Stages that draw the vertices as they are: the first `clip` distance attributes become clip
// distances, and the next `cull` become cull distances.
struct Program {
  int clip = 1;
  int cull = 0;
  Primitive primitive = Primitive::Triangle;
  bool tessellation = false;
  bool geometry = false;
  // Whether every stage hands the distances on in the built-ins. Otherwise they travel as plain
  // varyings, and only the last stage writes the built-ins.
  bool relay = true;
  std::string fragment = "void main() { outColor = color; }";  // Empty for no such stage.
  GlslOptions options;
};

Draw drawWith(const Program& program, std::vector<Vertex> vertices);

// The same picture, from a draw that is safe to make natively. Lavapipe 22.3 packs both arrays into
// vec4 slots, and corrupts its outputs when four or fewer cull distances straddle two (as in 3 +
// 2). Such a program is padded with clip distances that keep everything.
Draw referenceDrawWith(Program program, std::vector<Vertex> vertices);

}  // namespace underpass::test
