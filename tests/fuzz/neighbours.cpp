#include "tests/fuzz/neighbours.h"

#include <map>

#include "ir/constants.h"
#include "ir/spirv/writer.h"
#include "ir/types.h"
#include "passes/edit/insert_code.h"

namespace underpass::test {
namespace {

using namespace ir;

// A vertex shader whose distances are negative, so that the stages behind it must deal with them.
void writeOutputs(Builder& b) {
  Module& module = b.module();
  module.addCapability(spv::CapabilityClipDistance);
  module.addCapability(spv::CapabilityCullDistance);
  Instruction* value = floatConstant(module, -1);
  Instruction* position = splatConstant(module, value, 4);
  b.store(
      passes::addBuiltIn(module, spv::StorageClassOutput, spv::BuiltInPosition, position->type()),
      position);
  for (const spv::BuiltIn builtIn : {spv::BuiltInClipDistance, spv::BuiltInCullDistance}) {
    Instruction* type = arrayType(module, value->type(), 2);
    Instruction* array = passes::addBuiltIn(module, spv::StorageClassOutput, builtIn, type);
    b.store(b.element(array, 1), value);
  }
}

std::vector<Word> plainCode(spv::ExecutionModel stage) {
  Module module;
  module.addCapability(spv::CapabilityTessellation);
  module.add(Section::MemoryModel, spv::OpMemoryModel, nullptr,
             {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
  Builder b = Builder::inNewFunction(module, "main", voidType(module));
  if (stage == spv::ExecutionModelVertex) writeOutputs(b);
  b.returnValue();
  const EntryPoint entry = EntryPoint::add(module, stage, b.function(), "main");
  if (stage == spv::ExecutionModelFragment) {
    entry.setMode(spv::ExecutionModeOriginUpperLeft);
  } else if (stage != spv::ExecutionModelVertex) {
    entry.setMode(spv::ExecutionModeOutputVertices, {3});
    entry.setMode(spv::ExecutionModeTriangles);
  }
  entry.completeInterfaceList();
  return spirv::write(module);
}

passes::Shader plainShader(spv::ExecutionModel stage) {
  static std::map<spv::ExecutionModel, std::vector<Word>> codes;
  std::vector<Word>& code = codes[stage];
  if (code.empty()) code = plainCode(stage);
  return {.stage = stage, .entryPoint = "main", .code = code, .name = "a neighbour"};
}

}  // namespace

std::vector<passes::Shader> withNeighbours(const std::vector<passes::Shader>& shaders,
                                           bool needsFragmentShader) {
  std::map<spv::ExecutionModel, passes::Shader> byStage;
  for (const passes::Shader& shader : shaders) {
    if (shader.stage > spv::ExecutionModelFragment) return {shader};
    byStage.emplace(shader.stage, shader);
  }
  auto demand = [&](spv::ExecutionModel stage) { byStage.emplace(stage, plainShader(stage)); };
  demand(spv::ExecutionModelVertex);
  if (byStage.contains(spv::ExecutionModelTessellationControl) ||
      byStage.contains(spv::ExecutionModelTessellationEvaluation)) {
    demand(spv::ExecutionModelTessellationControl);
    demand(spv::ExecutionModelTessellationEvaluation);
  }
  if (needsFragmentShader) demand(spv::ExecutionModelFragment);

  std::vector<passes::Shader> pipeline;
  pipeline.reserve(byStage.size());
  for (const auto& [stage, shader] : byStage) pipeline.push_back(shader);
  return pipeline;
}

}  // namespace underpass::test
