#pragma once

#include "passes/prepass/kernel.h"
#include "passes/prepass/prepass.h"

// Each turns one stage into a kernel, and fills in its part of the plan.
namespace underpass::passes::prepass {

// `storesId`: the outputs include the primitive's number, for the fragment shader.
void convertVertexStage(Stage& stage, std::span<const VertexFormat> formats, const Layout& outputs,
                        bool storesId, PrepassPlan& plan);

struct PatchLayouts {
  Layout inputs;                          // Of the control shader.
  Layout patch;                           // What that writes once, but for the levels,
  Layout vertices;                        // and for each vertex.
  Layout outputs;                         // Of the evaluation shader.
  std::optional<ir::Word> inputVertices;  // Of the control shader, unless each draw says.
};

// A patch's outputs live in memory that nothing clears. Call this before linking.
void storeInitializers(const ir::EntryPoint& control);

TessellationPlan planTessellation(const Stage& control, const Stage& evaluation);
void convertTessellationStages(Stage& control, Stage& evaluation, const PatchLayouts& layouts,
                               bool storesId, PrepassPlan& plan);

void convertGeometryStage(Stage& stage, const Layout& inputs, const Layout& outputs,
                          const PrepassPlan& plan);

}  // namespace underpass::passes::prepass
