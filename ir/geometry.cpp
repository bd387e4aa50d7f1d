#include "ir/geometry.h"

#include "ir/error.h"

namespace underpass::ir {
namespace {

struct Primitive {
  spv::ExecutionMode mode;
  std::string_view name;
  Word vertices;
};

constexpr Primitive kInputs[] = {
    {spv::ExecutionModeInputPoints, "points", 1},
    {spv::ExecutionModeInputLines, "lines", 2},
    {spv::ExecutionModeInputLinesAdjacency, "lines_adjacency", 4},
    {spv::ExecutionModeTriangles, "triangles", 3},
    {spv::ExecutionModeInputTrianglesAdjacency, "triangles_adjacency", 6},
};

constexpr Primitive kOutputs[] = {
    {spv::ExecutionModeOutputPoints, "points", 1},
    {spv::ExecutionModeOutputLineStrip, "line_strip", 2},
    {spv::ExecutionModeOutputTriangleStrip, "triangle_strip", 3},
};

const Primitive& declared(const EntryPoint& entry, std::span<const Primitive> choices,
                          const char* side) {
  for (const Primitive& choice : choices) {
    if (entry.mode(choice.mode)) return choice;
  }
  malformed(std::string("the geometry shader declares no ") + side + " primitive");
}

}  // namespace

Geometry geometryOf(const EntryPoint& entry) {
  const Primitive& input = declared(entry, kInputs, "input");
  const Primitive& output = declared(entry, kOutputs, "output");
  const std::optional<Word> most = entry.mode(spv::ExecutionModeOutputVertices);
  if (!most) malformed("the geometry shader does not declare OutputVertices");
  return {.input = input.mode,
          .output = output.mode,
          .inputName = input.name,
          .outputName = output.name,
          .verticesIn = input.vertices,
          .verticesPerPrimitive = output.vertices,
          .maxVerticesOut = *most,
          .invocations = entry.mode(spv::ExecutionModeInvocations).value_or(1)};
}

}  // namespace underpass::ir
