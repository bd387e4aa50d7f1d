#include "passes/core/stage.h"

#include "ir/print.h"
#include "ir/spirv/reader.h"
#include "ir/spirv/writer.h"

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

void Stage::note(std::string_view pass, std::string detail) {
  changes.push_back({std::string(pass), std::move(detail), keepsIr ? print(*module) : ""});
}

Stage Stage::scratchCopy() const {
  std::unique_ptr<Module> copy = spirv::readOrFail(spirv::write(*module));
  const EntryPoint copied = findEntryPoint(*copy, shader.stage, entry.name());
  return {shader, std::move(copy), copied};
}

}  // namespace underpass::passes
