#include "passes/edit/replace_input.h"

#include "ir/constants.h"
#include "ir/error.h"
#include "ir/grammar.h"
#include "ir/types.h"
#include "passes/edit/detach.h"
#include "passes/edit/insert_code.h"
#include "passes/edit/split_accesses.h"

namespace underpass::passes {
namespace {

using namespace ir;

// The Private variable that now stands for it, or null.
Instruction* detachIfRead(const EntryPoint& entry, spv::BuiltIn builtIn) {
  const Interface interface(entry);
  const InterfaceItem* item = interface.input(builtIn);
  if (!item || !item->read) return nullptr;
  const bool isBool = builtIn == spv::BuiltInFrontFacing;
  const Instruction* type = item->type;
  if (item->perVertex ||
      (isBool ? !type->is(spv::OpTypeBool) : !type->is(spv::OpTypeInt) || type->literal(0) != 32)) {
    malformed(spirv::enumerantName("BuiltIn", builtIn) +
              (isBool ? " is not a boolean" : " is not a 32-bit integer"));
  }
  Instruction* shadow = detach(entry.module(), {*item})[0];
  const Interface rest(entry);
  if (const InterfaceItem* twin = rest.input(builtIn); twin && twin->read) {
    malformed("two variables are " + spirv::enumerantName("BuiltIn", builtIn));
  }
  return shadow;
}

}  // namespace

bool replaceWithConstant(const EntryPoint& entry, spv::BuiltIn builtIn, Word value) {
  Instruction* shadow = detachIfRead(entry, builtIn);
  if (!shadow) return false;
  Instruction* constant = scalarConstant(entry.module(), pointeeType(shadow), value);
  for (const Access& access : splitAccesses(entry.module(), shadow, 0)) {
    if (!access.isLoad())
      unsupported(access.user()->describe() + " does more than load a built-in");
    // The load keeps its id, which an unknown instruction may use.
    entry.module().rewrite(access.user(), spv::OpCopyObject, {constant});
    if (access.user()->isPinned()) continue;
    access.user()->replaceUsesWith(constant);
    access.user()->erase();
  }
  return true;
}

bool replaceAtEntry(const EntryPoint& entry, spv::BuiltIn builtIn,
                    const std::function<Instruction*(Builder&)>& compute) {
  Instruction* shadow = detachIfRead(entry, builtIn);
  if (!shadow) return false;
  runAtEntry(entry, "underpass_compute_" + spirv::enumerantName("BuiltIn", builtIn),
             [&](Builder& b) { b.store(shadow, b.bitcast(pointeeType(shadow), compute(b))); });
  return true;
}

}  // namespace underpass::passes
