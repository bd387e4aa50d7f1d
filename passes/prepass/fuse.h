#pragma once

#include "passes/core/pipeline_state.h"
#include "passes/prepass/prepass.h"
#include "passes/prepass/raster_shader.h"

// A fused raster shader needs no dispatch and no memory. For each corner that the rasterizer gets,
// it fetches a whole primitive, runs the vertex shader on it and then the geometry shader, and
// keeps only its own vertex. If that is made from one corner, the other corners are left out.
namespace underpass::passes::prepass {

struct FusedStages {
  const Stage& vertex;
  const Stage* geometry;  // Or null.
  const Layout& between;  // What the vertex shader writes.
  const Layout& outputs;  // What the last one does.
  bool givesId = false;   // Among those, since no geometry shader does.
  bool needsOneCorner = false;
};

// Whether running them many times over cannot be told from once, and costs little more.
bool canFuse(const FusedStages& stages, const PrepassPlan& plan, const PipelineState& state,
             const Target& target);

// Copies the stages into the raster shader's module, and fills in the plan.
RasterVertex runFused(ir::Builder& b, const FusedStages& stages,
                      std::span<const VertexFormat> formats, PrepassPlan& plan);

// Whether its float controls matter. Moving a number is no computation.
bool computesWithFloats(const ir::EntryPoint& entry);

}  // namespace underpass::passes::prepass
