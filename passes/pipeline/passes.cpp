#include "passes/pipeline/passes.h"

#include "passes/debug/colours.h"
#include "passes/debug/empty_shader.h"
#include "passes/debug/treatment_pass.h"
#include "passes/debug/workarounds.h"
#include "passes/distances/lower_distances.h"
#include "passes/draw/draw_parameters.h"
#include "passes/draw/draw_values.h"
#include "passes/draw/patch_vertices.h"
#include "passes/draw/vertex_id.h"
#include "passes/geometry/counted_emits.h"
#include "passes/planes/add_planes.h"
#include "passes/prepass/prepass.h"
#include "passes/replace/check_replacements.h"
#include "passes/robustness/robust_access.h"

namespace underpass::passes {

std::span<const Pass> allPasses() {
  constexpr auto kVertex = spv::ExecutionModelVertex;
  constexpr auto kGeometry = spv::ExecutionModelGeometry;
  static const Pass kPasses[] = {
      // Must come before any edit, so that a dump shows the replacement as it was read.
      replacePass(),
      // These two must come before the lowerings, which then find no code to lower.
      placeholderPass(),
      treatmentPass<kSkip, emptyShader>(),
      // Must come before zero_variables, which then zeroes only what can still run.
      treatmentPass<kFoldSpecConstants, foldSpecConstants>(),
      // Must come before the lowerings, since it is meant for the application's variables only.
      treatmentPass<kZeroVariables, zeroVariables>(),
      // Must come before the pre-pass, which takes the stages away.
      treatmentPass<kDropRelaxedPrecision, dropRelaxedPrecision>(),
      // Must come before clip_planes and the pre-pass, which both follow Position's invariance.
      treatmentPass<kInvariantPosition, makePositionInvariant>(),
      // Must come before paint, which overwrites what it looks at.
      treatmentPass<kShowNan, showNonFinite>(),
      // Must come before distances, which tints the painted colour for show_clipped.
      treatmentPass<kPaint, paintFragments>(),
      // Must come before draw_values, since a dynamic size is a per-draw value.
      patchVerticesPass(),
      // These two must come before draw_parameters, since they read BaseVertex.
      loweringPass<kVertexIdAddBase, kVertex, addBaseToVertexId>(),
      loweringPass<kVertexIdZeroBase, kVertex, subtractBaseFromVertexId>(),
      // Must come before clip_planes and the pre-pass, which size outputs by OutputVertices.
      loweringPass<kGsCounters, kGeometry, lowerToCountedEmits>(),
      // Must come before draw_values, since it asks for per-draw values.
      drawParametersPass(),
      // Must come before draw_values, for per-draw planes, and before distances, for its own.
      clipPlanesPass(),
      // Must come before the pre-pass, whose kernels fetch the attributes that it adds.
      drawValuesPass(),
      // Must come after draw_values, which cannot do without a free attribute as this one can, and
      // before the pre-pass, which asks what descriptor sets a stage uses.
      robustAccessPass(),
      // Must come before distances, which then sees only the raster and fragment shaders.
      prepass::prepassPass(),
      // Must come last: it takes the varyings that are left, and each stage is written after it.
      distancesPass(),
  };
  static_assert(std::size(kPasses) <= kMaxPasses);
  return kPasses;
}

}  // namespace underpass::passes
