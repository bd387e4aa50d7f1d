#pragma once

#include "passes/prepass/kernel.h"
#include "passes/prepass/prepass.h"

// Each turns one stage into a kernel, and fills in its part of the program.
namespace underpass::passes::prepass {

std::vector<FetchedAttribute> convertVertexStage(Stage& stage, const Layout& outputs,
                                                 Program& program);

struct PatchLayouts {
  Layout inputs;    // Of the control shader.
  Layout patch;     // What that writes once,
  Layout vertices;  // and for each vertex.
  Layout outputs;   // Of the evaluation shader.
};

// A patch's outputs live in memory that nothing clears. Call this before linking.
void storeInitializers(const ir::EntryPoint& control);

// `storesId`: the outputs include the patch's number, for the fragment shader.
void convertTessellationStages(Stage& control, Stage& evaluation, const PatchLayouts& layouts,
                               bool storesId, Program& program);

// It reads the stream that is the program's last so far.
void convertGeometryStage(Stage& stage, const Layout& inputs, const Layout& outputs,
                          Program& program);

}  // namespace underpass::passes::prepass
