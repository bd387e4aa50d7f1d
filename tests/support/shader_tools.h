// Turns text into SPIR-V and back for tests. Failures throw std::runtime_error with the tool's
// message.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace underpass::test {

using Spirv = std::vector<uint32_t>;

enum class Stage { Vertex, TessControl, TessEval, Geometry, Fragment, Compute, Task, Mesh };

struct GlslOptions {
  int spirvMinor = 0;
  bool lineInfo = false;   // As glslang's -g.
  bool debugInfo = false;  // As glslang's -gVS.
  bool hlsl = false;
};

// Compiles the entry point "main", without optimizing.
Spirv compileGlsl(Stage stage, const std::string& source, const GlslOptions& options = {});

// Keeps numeric ids.
Spirv assemble(const std::string& text, int spirvMinor = 0);

// Friendly names, no header, no indentation.
std::string disassemble(const Spirv& spirv);

// Empty when valid for the lowest Vulkan version that takes the module's SPIR-V version.
std::string validate(const Spirv& spirv);

}  // namespace underpass::test
