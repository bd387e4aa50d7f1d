#include "ir/entry_point.h"

#include <unordered_set>

#include "ir/effects.h"
#include "ir/error.h"
#include "ir/grammar.h"
#include "ir/interface.h"

namespace underpass::ir {

EntryPoint EntryPoint::add(Module& module, spv::ExecutionModel stage, Function* function,
                           std::string_view name) {
  Args args{stage, function};
  appendString(args, name);
  return {module, module.add(Section::EntryPoints, spv::OpEntryPoint, nullptr, args)};
}

spv::ExecutionModel EntryPoint::stage() const {
  return static_cast<spv::ExecutionModel>(declaration_->literal(0) & spv::ExecutionModelMax);
}

size_t EntryPoint::firstInterfaceOperand() const { return 2 + name().size() / 4 + 1; }

std::vector<Instruction*> EntryPoint::interfaceList() const {
  std::vector<Instruction*> variables;
  std::unordered_set<const Instruction*> seen;  // Before SPIR-V 1.4 a variable may be repeated.
  for (const Operand& operand : declaration_->operands(firstInterfaceOperand())) {
    if (operand.value() && seen.insert(operand.value()).second) {
      variables.push_back(operand.value());
    }
  }
  return variables;
}

void EntryPoint::setInterfaceList(const std::vector<Instruction*>& variables) const {
  Args args{stage(), function()};
  appendString(args, name());
  args.insert(args.end(), variables.begin(), variables.end());
  module_->rewrite(declaration_, spv::OpEntryPoint, args);
}

void EntryPoint::completeInterfaceList() const {
  const bool listsEveryGlobal = module_->header().version >= spirvVersion(1, 4);
  std::vector<Instruction*> variables;
  std::unordered_set<const Instruction*> listed;
  auto list = [&](Instruction* variable) {
    if ((listsEveryGlobal || isInterfaceVariable(variable)) && listed.insert(variable).second) {
      variables.push_back(variable);
    }
  };
  for (Instruction* variable : interfaceList()) list(variable);
  const std::vector<Function*> tree = callTree(function());
  const std::unordered_set<const Function*> reachable(tree.begin(), tree.end());
  for (Instruction* global : module_->globals()) {
    if (!global->is(spv::OpVariable) || listed.contains(global)) continue;
    for (const Operand* use : global->uses()) {
      if (use->isRaw() || isDebugInfo(use->user()) || !reachable.contains(use->user()->function()))
        continue;
      list(global);
      break;
    }
  }
  setInterfaceList(variables);
}

Instruction* EntryPoint::findMode(spv::ExecutionMode which) const {
  for (Instruction* annotation : function()->annotations()) {
    if (annotation->is(spv::OpExecutionMode) && annotation->literal(1) == which) return annotation;
  }
  return nullptr;
}

std::optional<Word> EntryPoint::mode(spv::ExecutionMode which) const {
  const Instruction* found = findMode(which);
  if (!found) return std::nullopt;
  return found->size() > 2 ? found->literal(2) : 0;
}

void EntryPoint::setMode(spv::ExecutionMode which, const Args& parameters) const {
  Args args{function(), which};
  args.insert(args.end(), parameters.begin(), parameters.end());
  removeMode(which);
  module_->add(Section::ExecutionModes, spv::OpExecutionMode, nullptr, args);
}

bool EntryPoint::removeMode(spv::ExecutionMode which) const {
  bool removed = false;
  for (Instruction* annotation : function()->annotations()) {
    if (!annotation->is(spv::OpExecutionMode) || annotation->literal(1) != which) continue;
    annotation->erase();
    removed = true;
  }
  return removed;
}

std::vector<Instruction*> EntryPoint::instructions() const {
  std::vector<Instruction*> all;
  for (const Function* reached : callTree(function())) {
    for (const Block* block : reached->blocks()) {
      for (Instruction* instruction : block->body()) all.push_back(instruction);
    }
  }
  return all;
}

std::vector<EntryPoint> entryPoints(Module& module) {
  std::vector<EntryPoint> result;
  for (Instruction* declaration : module.section(Section::EntryPoints)) {
    if (declaration->is(spv::OpEntryPoint)) result.emplace_back(module, declaration);
  }
  return result;
}

EntryPoint findEntryPoint(Module& module, spv::ExecutionModel stage, std::string_view name) {
  for (const EntryPoint& entry : entryPoints(module)) {
    if (entry.stage() == stage && entry.name() == name) return entry;
  }
  malformed("there is no " + stageName(stage) + " entry point named \"" + std::string(name) + "\"");
}

std::string stageName(spv::ExecutionModel stage) {
  switch (stage) {
    case spv::ExecutionModelVertex: return "vertex";
    case spv::ExecutionModelTessellationControl: return "tessellation_control";
    case spv::ExecutionModelTessellationEvaluation: return "tessellation_evaluation";
    case spv::ExecutionModelGeometry: return "geometry";
    case spv::ExecutionModelFragment: return "fragment";
    case spv::ExecutionModelGLCompute: return "compute";
    case spv::ExecutionModelTaskNV:
    case spv::ExecutionModelTaskEXT: return "task";
    case spv::ExecutionModelMeshNV:
    case spv::ExecutionModelMeshEXT: return "mesh";
    default: return spirv::enumerantName("ExecutionModel", stage);
  }
}

}  // namespace underpass::ir
