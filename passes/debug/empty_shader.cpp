#include "passes/debug/empty_shader.h"

#include "ir/constants.h"
#include "ir/types.h"
#include "passes/edit/interface_vectors.h"
#include "passes/optimize/dead_code.h"

namespace underpass::passes {

using namespace ir;

namespace {

spv::Op endingOf(spv::ExecutionModel stage) {
  switch (stage) {
    // Returning would write depth, and undefined colours.
    case spv::ExecutionModelFragment: return spv::OpKill;
    case spv::ExecutionModelTaskEXT: return spv::OpEmitMeshTasksEXT;
    default: return spv::OpReturn;
  }
}

bool isEmpty(const EntryPoint& entry) {
  const std::vector<Instruction*> code = entry.instructions();
  return code.size() == 1 && code[0]->is(endingOf(entry.stage())) &&
         (code[0]->size() == 0 || indexValue(code[0]->value(0)) == 0U);
}

// The payload stays, since the mesh shader may expect it.
Args noTasks(const EntryPoint& entry) {
  Args args(3, uintConstant(entry.module(), 0));
  for (Instruction* variable : entry.interfaceList()) {
    if (storageClass(variable) != spv::StorageClassTaskPayloadWorkgroupEXT) continue;
    args.emplace_back(variable);
    break;
  }
  return args;
}

}  // namespace

bool emptyShader(const EntryPoint& entry) {
  if (isEmpty(entry)) return false;
  Module& module = entry.module();
  entry.completeInterfaceList();

  Function* function = entry.function();
  Block* first = function->entryBlock();
  for (Instruction* instruction : function->instructions()) instruction->erase();
  for (Block* block : function->blocks()) {
    if (block != first) block->erase();
  }

  const Interface interface(entry);
  Builder b = Builder::atEnd(module, first);
  for (const spv::BuiltIn builtIn : {spv::BuiltInTaskCountNV, spv::BuiltInPrimitiveCountNV}) {
    if (const InterfaceItem* count = interface.output(builtIn)) {
      Instruction* pointer = pointerTo(b, *count, nullptr);
      b.store(pointer, nullConstant(module, count->type));
    }
  }
  const spv::Op ending = endingOf(entry.stage());
  b.emit(ending, nullptr, ending == spv::OpEmitMeshTasksEXT ? noTasks(entry) : Args{});
  removeUnusedGlobals(module);
  return true;
}

Pass placeholderPass() {
  return {.name = kPlaceholderPass,
          .isAskedFor = [](const Shader& shader, const PipelineState&,
                           const Target&) { return shader.isPlaceholder; },
          .runOnStage =
              [](Stage& stage, const Target&, const Colour&) {
                emptyShader(stage.entry);
                stage.note(kPlaceholderPass);
              }};
}

}  // namespace underpass::passes
