#include "passes/draw/patch_vertices.h"

#include "passes/edit/replace_input.h"

namespace underpass::passes {
namespace {

bool isAskedFor(const Shader& shader, const PipelineState& state, const Target&) {
  return state.lowerings[kPatchVertices] &&
         (shader.stage == spv::ExecutionModelTessellationControl ||
          shader.stage == spv::ExecutionModelTessellationEvaluation);
}

PatchSize controlOutputSize(const Pipeline& pipeline) {
  for (const Stage& stage : pipeline.stages) {
    if (!isAskedFor(stage.shader, pipeline.state, pipeline.target)) continue;
    if (const auto size = stage.entry.mode(spv::ExecutionModeOutputVertices)) return {size};
  }
  return {};
}

void run(Pipeline& pipeline) {
  for (Stage& stage : pipeline.stages) {
    if (!isAskedFor(stage.shader, pipeline.state, pipeline.target)) continue;
    blame(stage.shader, [&] {
      const bool isControl = stage.is(spv::ExecutionModelTessellationControl);
      const PatchSize size = isControl ? pipeline.state.controlPoints : controlOutputSize(pipeline);
      if (lowerPatchVertices(stage.entry, size, stage.parameters))
        stage.note(kLoweringNames[kPatchVertices]);
    });
  }
}

}  // namespace

Pass patchVerticesPass() {
  return {.name = kLoweringNames[kPatchVertices], .isAskedFor = isAskedFor, .runOnPipeline = run};
}

bool lowerPatchVertices(const ir::EntryPoint& entry, const PatchSize& size,
                        Parameters& parameters) {
  if (size.vertices) return replaceWithConstant(entry, spv::BuiltInPatchVertices, *size.vertices);
  return size.perDraw && replaceAtEntry(entry, spv::BuiltInPatchVertices, [&](ir::Builder& b) {
           return parameters.load(b, Parameter::PatchVertices);
         });
}

}  // namespace underpass::passes
