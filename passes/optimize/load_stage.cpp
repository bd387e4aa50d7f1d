#include "passes/optimize/load_stage.h"

#include "ir/spirv/reader.h"
#include "ir/spirv/writer.h"
#include "ir/verify.h"
#include "passes/optimize/dead_code.h"
#include "passes/optimize/specialize.h"

namespace underpass::passes {

using namespace ir;

Stage loadStage(const Shader& shader) {
  std::unique_ptr<Module> module = spirv::readOrFail(shader.code);
  const EntryPoint entry = findEntryPoint(*module, shader.stage, shader.entryPoint);
  isolateEntryPoint(entry);
  specialize(*module, shader.specialization);
  return {shader, std::move(module), entry};
}

std::vector<Word> finishStage(const Stage& stage) {
  stage.entry.completeInterfaceList();
  removeUnusedGlobals(*stage.module);
#ifndef NDEBUG
  if (const std::optional<Error> fault = verify(*stage.module)) {
    const Shader& shader = stage.shader;
    if (shader.code.empty() || !verify(*loadStage(shader).module)) internalError(fault->message);
  }
#endif
  return spirv::write(*stage.module);
}

std::optional<LoweredShader> resultOf(const Stage& stage) {
  if (stage.changes.empty()) return std::nullopt;
  const Shader& shader = stage.shader;
  return LoweredShader{shader.stage, blame(shader, [&] { return finishStage(stage); }), shader.name,
                       stage.changes};
}

}  // namespace underpass::passes
