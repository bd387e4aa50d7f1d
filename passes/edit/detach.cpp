#include "passes/edit/detach.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/error.h"
#include "ir/types.h"
#include "passes/edit/initializers.h"
#include "passes/edit/narrow_numbers.h"
#include "passes/edit/private_form.h"
#include "passes/edit/split_accesses.h"

namespace underpass::passes {
namespace {

using namespace ir;

// `type`, inside the item's per-vertex array if it has one.
Instruction* withVertices(Module& module, const InterfaceItem& item, Instruction* type) {
  if (!item.perVertex) return type;
  return module.intern(spv::OpTypeArray, nullptr, {type, pointeeType(item.variable)->value(1)});
}

using Reshape = std::function<Instruction*(Instruction* constant, Instruction* type)>;

// The initializer of a variable of `type`, which takes a part of the item's variable. `reshape`
// makes one vertex's value. Null if there is none.
Instruction* carryInitializer(Module& module, const InterfaceItem& item, Instruction* type,
                              const Reshape& reshape) {
  Instruction* initializer = initializerOf(item.variable);
  if (!initializer) return nullptr;
  if (initializer->is(spv::OpConstantNull)) return nullConstant(module, type);
  if (!item.perVertex) return reshape(initializer, type);
  return composeConstant(module, type, [&](Word vertex) {
    return reshape(partOf(module, initializer, vertex), elementType(type));
  });
}

Instruction* makeShadow(Module& module, PrivateForm& form, const InterfaceItem& item) {
  Instruction* type = form.typeFor(item.member ? withVertices(module, item, item.type)
                                               : pointeeType(item.variable));
  Instruction* initializer =
      carryInitializer(module, item, type, [&](Instruction* whole, Instruction* wanted) {
        return form.convertConstant(item.member ? partOf(module, whole, *item.member) : whole,
                                    wanted);
      });
  if (!initializer && item.isOutput) initializer = nullConstant(module, type);
  return addGlobalVariable(module, item.name, spv::StorageClassPrivate, type, initializer);
}

void redirect(Module& module, PrivateForm& form, const Access& access, Instruction* variable,
              const Path& path) {
  Instruction* user = access.user();
  Builder b = Builder::before(module, user);
  Instruction* pointer = b.access(variable, path);
  Instruction* type = pointeeType(pointer);
  access.use->set(pointer);
  if (access.isStore()) {
    user->operand(1).set(form.convert(b, user->value(1), type));
  } else if (access.isLoad() && user->type() != type) {
    user->replaceUsesWith(form.convert(b, b.load(pointer), user->type()));
    user->erase();
  }
}

// What is left of its uses are interface lists and debug information.
void retire(Module& module, Instruction* variable, Instruction* successor) {
  eraseUnusedChains(variable);
  module.moveToEnd(variable);
  variable->replaceUsesWith(successor);
  variable->erase();
}

void detachVariable(Module& module, PrivateForm& form, Instruction* variable, Instruction* shadow) {
  for (const Access& access : splitAccesses(module, variable, 0)) {
    redirect(module, form, access, shadow, access.path);
  }
  retire(module, variable, shadow);
}

// Null when no member is left. `numbers` gives each kept member's new place.
Instruction* makeSmallerBlock(Module& module, const InterfaceItem& item, const Instruction* block,
                              const std::map<Word, Word>& numbers) {
  if (numbers.empty()) return nullptr;
  std::vector<Word> kept;
  Args members;
  for (const auto& [member, number] : numbers) {
    kept.push_back(member);
    members.emplace_back(block->value(member));
  }
  Instruction* type = module.add(Section::Globals, spv::OpTypeStruct, nullptr, members);
  copyAnnotations(module, block, type);
  for (Instruction* annotation : type->annotations()) {
    const std::optional<Word> member = annotatedMember(annotation);
    if (!member) continue;
    if (const auto found = numbers.find(*member); found != numbers.end()) {
      annotation->operand(1).set(found->second);
    } else {
      annotation->erase();
    }
  }

  type = withVertices(module, item, type);
  Instruction* initializer =
      carryInitializer(module, item, type, [&](Instruction* whole, Instruction* smaller) {
        return composeConstant(module, smaller,
                               [&](Word i) { return partOf(module, whole, kept[i]); });
      });
  const spv::StorageClass storage = storageClass(item.variable);
  Instruction* variable =
      module.add(Section::Globals, spv::OpVariable, pointerType(module, storage, type),
                 initializer ? Args{storage, initializer} : Args{storage});
  copyAnnotations(module, item.variable, variable);
  return variable;
}

Instruction* blockType(const Instruction* variable) {
  Instruction* type = pointeeType(variable);
  return type->is(spv::OpTypeArray) ? elementType(type) : type;
}

void detachMembers(Module& module, PrivateForm& form, const InterfaceItem& item,
                   const std::map<Word, Instruction*>& shadows) {
  const Instruction* block = blockType(item.variable);
  std::map<Word, Word> numbers;
  for (Word member = 0; member < block->size(); ++member) {
    if (!shadows.contains(member)) numbers.emplace(member, numbers.size());
  }
  Instruction* smaller = makeSmallerBlock(module, item, block, numbers);

  const size_t position = item.perVertex ? 1 : 0;
  for (const Access& access : splitAccesses(module, item.variable, position + 1)) {
    const Word member = indexValue(access.path[position]).value_or(~Word{0});
    Path path = access.path;
    if (const auto shadow = shadows.find(member); shadow != shadows.end()) {
      path.erase(path.begin() + static_cast<ptrdiff_t>(position));
      redirect(module, form, access, shadow->second, path);
    } else if (const auto number = numbers.find(member); number != numbers.end()) {
      path[position] = uintConstant(module, number->second);
      redirect(module, form, access, smaller, path);
    } else {
      malformed("an interface block has no such member");
    }
  }
  retire(module, item.variable, smaller ? smaller : shadows.begin()->second);
}

// Values of an old block's type may live on, but it must not look like a built-in block any more.
void undecorateUnusedBlocks(Module& module, std::unordered_set<Instruction*> blocks) {
  for (const Instruction* global : module.globals()) {
    if (isInterfaceVariable(global)) blocks.erase(blockType(global));
  }
  std::ranges::for_each(blocks, removeDecorations);
}

}  // namespace

std::vector<Instruction*> detach(Module& module, const std::vector<InterfaceItem>& items) {
  struct BlockEdit {
    const InterfaceItem* item;
    std::map<Word, Instruction*> shadows;
  };
  std::map<Word, BlockEdit> edits;  // By id, for a deterministic order.
  std::vector<Instruction*> shadows;
  PrivateForm form(module);
  for (const InterfaceItem& item : items) {
    if (!item.builtIn && !edits.contains(item.variable->id()))
      prepareNarrowAccesses(module, item.variable);
    shadows.push_back(makeShadow(module, form, item));
    if (item.member) {
      BlockEdit& edit = edits[item.variable->id()];
      edit.item = &item;
      edit.shadows[*item.member] = shadows.back();
    } else {
      detachVariable(module, form, item.variable, shadows.back());
    }
  }

  std::unordered_set<Instruction*> blocks;
  for (const auto& [id, edit] : edits) {
    blocks.insert(blockType(edit.item->variable));
    detachMembers(module, form, *edit.item, edit.shadows);
  }
  if (!blocks.empty()) undecorateUnusedBlocks(module, std::move(blocks));
  return shadows;
}

}  // namespace underpass::passes
