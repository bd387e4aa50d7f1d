#include "passes/stage.h"

#include "ir/print.h"
#include "ir/spirv/reader.h"
#include "ir/spirv/writer.h"
#include "ir/verify.h"
#include "passes/optimize/dead_code.h"

namespace underpass::passes {

using namespace ir;

std::string LoweredShader::report() const {
  std::string text = name;
  for (const Change& change : changes) {
    text += (&change == changes.data() ? ": " : "; ") +
            (change.detail.empty() ? change.pass : change.detail);
  }
  return text;
}

Stage Stage::load(const Shader& shader) {
  std::unique_ptr<Module> module = spirv::readOrFail(shader.code);
  const EntryPoint entry = findEntryPoint(*module, shader.stage, shader.entryPoint);
  isolateEntryPoint(entry);
  specialize(*module, shader.specialization);
  return {shader, std::move(module), entry};
}

void Stage::note(std::string_view pass, std::string detail) {
  changes.push_back({std::string(pass), std::move(detail), keepsIr ? print(*module) : ""});
}

Stage Stage::scratchCopy() const {
  std::unique_ptr<Module> copy = spirv::readOrFail(spirv::write(*module));
  const EntryPoint copied = findEntryPoint(*copy, shader.stage, entry.name());
  return {shader, std::move(copy), copied};
}

std::vector<Word> Stage::finish() const {
  entry.completeInterfaceList();
  removeUnusedGlobals(*module);
#ifndef NDEBUG
  if (const std::optional<Error> fault = verify(*module)) {
    if (shader.code.empty() || !verify(*load(shader).module)) internalError(fault->message);
  }
#endif
  return spirv::write(*module);
}

std::optional<LoweredShader> Stage::result() const {
  if (changes.empty()) return std::nullopt;
  return LoweredShader{shader.stage, blame(shader, [&] { return finish(); }), shader.name, changes};
}

}  // namespace underpass::passes
