#pragma once

#include "passes/core/stage.h"
#include "passes/prepass/layout.h"

namespace underpass::passes::prepass {

// The raster shader's attributes: State::raster, and the layer that is being drawn.
inline constexpr ir::Word kRecordsLocation = 0;
inline constexpr ir::Word kLayerLocation = 1;

struct RasterRequest {
  Layout layout;
  ir::Word slots = 0;  // Of a record.
  bool makesPoints = false;
  bool mayDrawCorners = false;  // As points, by the polygon mode.
  bool hasPrimitiveId = false;  // In the record.
  bool isClipped = false;       // So the rasterizer has no need of the distances.
  bool hidesEdges = false;      // Those that clipping made inside a polygon.
  bool rasterizes = true;
};

// Turns a copy of the last stage before the rasterizer into the vertex shader that hands its stored
// outputs on. Gives the fragment shader, if there is one, varyings for the built-ins that it can no
// longer have. Returns whether it needs the layer as an attribute.
bool makeRasterShader(Stage& raster, Stage* fragment, const RasterRequest& request,
                      const Target& target);

// Frees a shader that stays in its own stage from the capabilities of emulated ones.
void dropStageCapabilities(Stage& stage, const Target& target);

}  // namespace underpass::passes::prepass
