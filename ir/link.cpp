#include "ir/link.h"

#include <unordered_map>
#include <unordered_set>

#include "ir/annotations.h"
#include "ir/error.h"

namespace underpass::ir {
namespace {

class Importer {
 public:
  Importer(Module& into, Module& from) : into_(into), from_(from) {}

  EntryPoint run(const EntryPoint& entry) {
    expandDecorationGroups(from_);
    copyPreamble();
    for (const Instruction* global : from_.globals()) copyGlobal(global);
    for (const Function* function : from_.functions()) copyFunction(function);
    Instruction* declaration = copy(entry.declaration(), into_.section(Section::EntryPoints));
    for (const Section section : {Section::ExecutionModes, Section::Names, Section::Decorations}) {
      for (Instruction* annotation : from_.section(section)) {
        if (isWanted(annotation)) copy(annotation, into_.section(section));
      }
    }
    for (const auto& [operand, value] : forward_) operand->set(copyOf(value));
    return {into_, declaration};
  }

 private:
  void copyPreamble() {
    for (const Instruction* it : from_.section(Section::Capabilities)) {
      into_.addCapability(static_cast<spv::Capability>(it->literal(0)));
    }
    for (const Instruction* it : from_.section(Section::Extensions)) {
      into_.addExtension(it->string(0));
    }
    for (const Instruction* it : from_.section(Section::Imports)) {
      copies_[it] = into_.importSet(it->string(0));
    }
  }

  bool isWanted(Instruction* annotation) const {
    const Instruction* target = annotation->value(0);
    return copies_.contains(target) && !shared_.contains(target) &&
           !(Decoration::matches(annotation) &&
             Decoration{annotation}.kind() == spv::DecorationSpecId);
  }

  Instruction* copyOf(const Instruction* value) const {
    const auto found = copies_.find(value);
    if (found == copies_.end()) unsupported(value->describe() + " cannot go to another module");
    return found->second;
  }

  Instruction* typeOf(const Instruction* original) const {
    return original->hasType() ? copyOf(original->type()) : nullptr;
  }

  // Those that are not copied yet become 0. Returns whether there is none such.
  bool translate(Args& args) const {
    bool isWhole = true;
    for (Arg& arg : args) {
      if (!arg.value) continue;
      const auto found = copies_.find(arg.value);
      isWhole &= found != copies_.end();
      arg = found != copies_.end() ? Arg(found->second) : Arg(0);
    }
    return isWhole;
  }

  Instruction* copy(const Instruction* original, InstructionList& list) {
    if (original->isUnknown() || original->firstRawOperand() != original->size()) {
      unsupported(original->describe() + " must be copied, but is newer than this build");
    }
    Args args = original->args();
    translate(args);
    Instruction* made = into_.create(original->op(), typeOf(original), args);
    for (const Operand& operand : original->operands()) {
      if (operand.value() && !args[operand.index()].value) {
        forward_.emplace_back(&made->operand(operand.index()), operand.value());
      }
    }
    list.append(made);
    return copies_[original] = made;
  }

  void copyGlobal(const Instruction* global) {
    Args args = global->args();
    if (!isInternable(global) || !translate(args)) return void(copy(global, into_.globals()));
    copies_[global] = into_.intern(global->op(), typeOf(global), args);
    shared_.insert(global);
  }

  void copyFunction(const Function* original) {
    Function* made = copy(original, into_.section(Section::Functions))->asFunction();
    for (const Instruction* parameter : original->parameters()) copy(parameter, made->parameters());
    for (const Block* block : original->blocks()) {
      Block* own = copy(block, made->blockList())->asBlock();
      for (const Instruction* instruction : block->body()) copy(instruction, own->body());
    }
    made->epilogue().append(into_.create(spv::OpFunctionEnd, nullptr));
  }

  Module& into_;
  Module& from_;
  std::unordered_map<const Instruction*, Instruction*> copies_;
  std::unordered_set<const Instruction*> shared_;
  std::vector<std::pair<Operand*, const Instruction*>> forward_;
};

}  // namespace

EntryPoint importEntryPoint(Module& into, const EntryPoint& entry) {
  return Importer(into, entry.module()).run(entry);
}

}  // namespace underpass::ir
