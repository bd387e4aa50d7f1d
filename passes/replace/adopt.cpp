#include "passes/replace/adopt.h"

#include "ir/spirv/reader.h"
#include "ir/spirv/writer.h"
#include "ir/verify.h"

namespace underpass::passes {

using namespace ir;

namespace {

EntryPoint chooseEntryPoint(Module& module, spv::ExecutionModel stage, const std::string& name) {
  const std::vector<EntryPoint> all = entryPoints(module);
  if (all.empty()) unsupported("it has no entry point");
  std::vector<EntryPoint> candidates;
  for (const EntryPoint& entry : all) {
    if (entry.stage() != stage) continue;
    if (entry.name() == name) return entry;
    candidates.push_back(entry);
  }
  if (candidates.size() > 1) {
    unsupported("it has several " + stageName(stage) + " entry points, and none is named \"" +
                name + "\"");
  }
  if (!candidates.empty()) return candidates[0];
  const std::string found = stageName(all[0].stage());
  if (found == stageName(stage)) {
    unsupported("it is a " + found + " shader of another extension than the original's");
  }
  unsupported("it is a " + found + " shader, not a " + stageName(stage) + " shader");
}

void rename(const EntryPoint& entry, const std::string& name) {
  Args args{entry.stage(), entry.function()};
  appendString(args, name);
  for (Instruction* variable : entry.interfaceList()) args.emplace_back(variable);
  entry.module().rewrite(entry.declaration(), spv::OpEntryPoint, args);
}

// HLSL puts these modes in the control shader. GLSL cannot say them there, and glslang gives every
// evaluation shader a spacing and a vertex order, which would contradict them.
void restoreTessellationModes(const EntryPoint& entry, const Signature& original) {
  const ModeGroups& groups = modeGroups();
  if (entry.stage() == spv::ExecutionModelTessellationEvaluation) {
    if (!original.mode(groups.spacing)) entry.removeMode(spv::ExecutionModeSpacingEqual);
    if (!original.mode(groups.winding)) entry.removeMode(spv::ExecutionModeVertexOrderCcw);
  }
  if (entry.stage() != spv::ExecutionModelTessellationControl) return;
  std::vector<spv::ExecutionMode> lost;
  for (const ModeGroup* group :
       {&groups.domain, &groups.spacing, &groups.winding, &groups.pointMode}) {
    for (const spv::ExecutionMode mode : group->modes) {
      if (entry.mode(mode)) return;  // It was not written in GLSL.
      if (original.modes.contains(mode)) lost.push_back(mode);
    }
  }
  for (const spv::ExecutionMode mode : lost) entry.setMode(mode);
}

}  // namespace

std::vector<Word> adopt(std::span<const Word> code, const std::string& entryPoint,
                        const Signature& original) {
  const std::unique_ptr<Module> module = spirv::readOrFail(code);
  if (const std::optional<Error> fault = verify(*module)) malformed(fault->message);
  const EntryPoint entry = chooseEntryPoint(*module, original.stage, entryPoint);
  if (entry.function()->blocks().empty()) malformed("its entry point has no body");
  if (entry.name() != entryPoint) rename(entry, entryPoint);
  restoreTessellationModes(entry, original);
  return spirv::write(*module);
}

}  // namespace underpass::passes
