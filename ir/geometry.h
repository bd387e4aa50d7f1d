#pragma once

#include <string_view>

#include "ir/entry_point.h"

namespace underpass::ir {

// What a geometry shader's execution modes declare.
struct Geometry {
  spv::ExecutionMode input;   // InputPoints and so on, or Triangles.
  spv::ExecutionMode output;  // OutputPoints, OutputLineStrip or OutputTriangleStrip.
  std::string_view inputName;
  std::string_view outputName;
  Word verticesIn;
  Word verticesPerPrimitive;  // Of the output.
  Word maxVerticesOut;
  Word invocations;
};

Geometry geometryOf(const EntryPoint& entry);

}  // namespace underpass::ir
