#include "passes/robustness/robust_access.h"

#include "ir/types.h"
#include "passes/optimize/promote_variables.h"
#include "passes/prepass/capabilities.h"
#include "passes/robustness/buffer_checks.h"
#include "passes/robustness/image_checks.h"
#include "passes/robustness/vertex_checks.h"

namespace underpass::passes {
namespace {

using namespace ir;

bool moveBindings(Module& module, const Robustness& robustness,
                  const std::vector<Instruction*>& variables) {
  bool changed = false;
  for (Instruction* variable : variables) {
    const DescriptorTable* table = tableOf(robustness, variable);
    if (!table || decoration(variable, spv::DecorationBinding) != table->binding) continue;
    removeDecoration(variable, spv::DecorationBinding);
    decorate(module, variable, {spv::DecorationBinding, table->driverBindingOf(table->binding)});
    changed = true;
  }
  return changed;
}

void checkDescriptors(Stage& stage, const Robustness& robustness) {
  Module& module = *stage.module;
  const EntryPoint& entry = stage.entry;
  std::vector<Instruction*> variables;
  for (Instruction* global : module.globals()) {
    if (global->is(spv::OpVariable) && tableOf(robustness, global)) variables.push_back(global);
  }
  if (variables.empty()) return;
  // A proof that an index is below a length follows values, and not variables.
  if (std::ranges::count(entry.instructions(), spv::OpArrayLength, &Instruction::op) > 0) {
    promoteVariables(module);
  }
  const RangeChecks& checks = robustness.checks[Robustness::indexOf(entry.stage())];
  Places places(entry, robustness, variables);
  BufferChecks buffers(places, checks, robustness.hasNullDescriptors);
  ImageChecks images(places, checks, robustness.hasNullDescriptors);
  buffers.splitComposites(entry);
  std::vector<Guard> guards;
  places.follow([&](Instruction* it) {
    buffers.check(it, guards);
    images.check(it, guards);
  });
  const size_t count = guards.size() + buffers.chooseResults();
  applyGuards(entry, guards);
  if (moveBindings(module, robustness, variables) || count > 0) {
    stage.note(kRobustAccessPass, "checks " + std::to_string(count) + " accesses to descriptors");
  }
}

// The pre-pass's own fetch is robust.
bool fetchesVertices(const Pipeline& pipeline) {
  return pipeline.state.fetchesVertices || std::ranges::any_of(pipeline.stages, [&](auto& it) {
           return prepass::isEmulated(it.shader.stage, pipeline.target);
         });
}

void run(Pipeline& pipeline) {
  const Robustness& robustness = pipeline.state.robustness;
  for (Stage& stage : pipeline.stages) {
    blame(stage.shader, [&] { checkDescriptors(stage, robustness); });
  }
  Stage& first = pipeline.stages[0];
  if (!first.is(spv::ExecutionModelVertex) || !robustness.checks[0].vertexInputs ||
      fetchesVertices(pipeline)) {
    return;
  }
  blame(first.shader, [&] {
    if (!checkVertexInputs(first.entry, pipeline.target, pipeline.drawInputs)) {
      pipeline.state.fetchesVertices = true;
    } else if (const auto location = pipeline.drawInputs.limitsLocation) {
      first.note(kRobustAccessPass,
                 "takes the limits of its attributes at location " + std::to_string(*location));
    }
  });
}

}  // namespace

Pass robustAccessPass() {
  return {.name = kRobustAccessPass,
          .isAskedFor =
              [](const Shader&, const PipelineState& state, const Target&) {
                return !state.robustness.tables.empty() || state.robustness.checks[0].vertexInputs;
              },
          .runOnPipeline = run};
}

}  // namespace underpass::passes
