#pragma once

#include "passes/core/stage.h"
#include "passes/prepass/memory.h"

namespace underpass::passes::prepass {

// The raster shader's attributes, which are four words each. It is told of the draw by a
// StoredDraw, or by an Assembly and Sources.
inline constexpr ir::Word kDrawLocation = 0;
inline constexpr ir::Word kLayerLocation =
    4;  // The layer that is being drawn, and how many there are.
inline constexpr ir::Word kFirstSourceLocation = 5;

struct StoredDraw {
  uint64_t records;
  uint32_t lastVertex;
  uint32_t viewIndex;
};

// The vertex that an invocation of the raster shader hands on.
struct RasterVertex {
  Memory memory;
  Uint slot;
  ir::Instruction* isDrawn = nullptr;  // If it may not be.
};
using VertexSource = std::function<RasterVertex(ir::Builder&)>;

VertexSource storedVertices(ir::Word slots, bool areOfOneView);
// These declare the input, and load it.
ir::Instruction* loadAttribute(ir::Builder& b, std::string_view name, ir::Word location);
Uint loadBuiltIn(ir::Builder& b, spv::BuiltIn which);

struct RasterRequest {
  Layout layout;
  VertexSource source;
  bool makesPoints = false;
  bool mayDrawCorners = false;  // As points, by the polygon mode.
  bool hasPrimitiveId = false;  // In the record.
  bool isClipped = false;       // So the rasterizer has no need of the distances.
  bool hidesEdges = false;      // Those that clipping made inside a polygon.
  bool hasFacing = false;       // In the record, since the rasterizer gets no triangles.
  bool setsViewports = false;   // The layer does, so the rasterizer gets no ViewportIndex.
  bool rasterizes = true;
};

// Turns a copy of the last stage before the rasterizer into the vertex shader that hands its
// outputs on. Gives the fragment shader, if there is one, varyings for the built-ins that it can no
// longer have. Returns whether it needs the layer as an attribute.
bool makeRasterShader(Stage& raster, Stage* fragment, const RasterRequest& request,
                      const Target& target);

}  // namespace underpass::passes::prepass
