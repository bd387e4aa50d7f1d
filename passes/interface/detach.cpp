#include "passes/interface/detach.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/error.h"
#include "ir/types.h"
#include "passes/interface/split_accesses.h"

namespace underpass::passes {
namespace {

using namespace ir;

// Enough for any built-in, per vertex.
constexpr size_t kMaxArrayDepth = 2;
constexpr Word kMaxConvertedLength = 64;

Instruction* initializerOf(const Instruction* variable) {
  return variable->size() > 1 ? variable->value(1) : nullptr;
}

// `type`, inside the item's per-vertex array if it has one.
Instruction* withVertices(Module& module, const InterfaceItem& item, Instruction* type) {
  if (!item.perVertex) return type;
  return module.intern(spv::OpTypeArray, nullptr, {type, pointeeType(item.variable)->value(1)});
}

// Zink gives built-in arrays a stride, which a Private variable may not have.
Instruction* withoutStrides(Module& module, Instruction* type, size_t depth = 0) {
  if (!type->is(spv::OpTypeArray) || depth == kMaxArrayDepth) return type;
  Instruction* element = withoutStrides(module, elementType(type), depth + 1);
  if (element == elementType(type) && !decoration(type, spv::DecorationArrayStride)) return type;
  return module.intern(spv::OpTypeArray, nullptr, {element, type->value(1)});
}

// Between an array type and that one.
Instruction* convert(Builder& b, Instruction* value, Instruction* type) {
  if (value->type() == type || !type->is(spv::OpTypeArray)) return value;
  const Word count = elementCount(b.module(), type);
  if (count > kMaxConvertedLength)
    unsupported(value->describe() + " is too long an array to convert");
  Args elements;
  for (Word i = 0; i < count; ++i)
    elements.emplace_back(convert(b, b.extract(value, i), elementType(type)));
  return b.emit(spv::OpCompositeConstruct, type, elements);
}

Instruction* makeShadow(Module& module, const InterfaceItem& item) {
  Instruction* type = withoutStrides(
      module, item.member ? withVertices(module, item, item.type) : pointeeType(item.variable));
  Instruction* initializer = initializerOf(item.variable);
  if (initializer && !initializer->is(spv::OpConstantNull)) {
    const bool isComposite =
        initializer->is(spv::OpConstantComposite) || initializer->is(spv::OpSpecConstantComposite);
    if (item.perVertex || (item.member && !isComposite)) {
      unsupported(item.variable->describe() + " has an initializer that cannot be split");
    }
    if (item.member) initializer = initializer->value(*item.member);
  } else if (item.isOutput) {
    initializer = nullConstant(module, type);
  }
  if (initializer && initializer->type() != type) {
    initializer = module.add(Section::Globals, initializer->op(), type, initializer->args());
  }
  return addGlobalVariable(module, item.name, spv::StorageClassPrivate, type, initializer);
}

void redirect(Module& module, const Access& access, Instruction* variable, const Path& path) {
  Instruction* user = access.user();
  Builder b = Builder::before(module, user);
  Instruction* pointer = b.access(variable, path);
  Instruction* type = pointeeType(pointer);
  access.use->set(pointer);
  if (access.isStore()) {
    user->operand(1).set(convert(b, user->value(1), type));
  } else if (access.isLoad() && user->type() != type) {
    user->replaceUsesWith(convert(b, b.load(pointer), user->type()));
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

void detachVariable(Module& module, Instruction* variable, Instruction* shadow) {
  for (const Access& access : splitAccesses(module, variable, 0)) {
    redirect(module, access, shadow, access.path);
  }
  retire(module, variable, shadow);
}

// Null when no member is left. `numbers` gives each kept member's new place.
Instruction* makeSmallerBlock(Module& module, const InterfaceItem& item, const Instruction* block,
                              const std::map<Word, Word>& numbers) {
  if (numbers.empty()) return nullptr;
  auto keptOperands = [&](const Instruction* composite) {
    Args kept;
    for (const auto& [member, number] : numbers) kept.emplace_back(composite->value(member));
    return kept;
  };
  Instruction* type = module.add(Section::Globals, spv::OpTypeStruct, nullptr, keptOperands(block));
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
  Instruction* initializer = initializerOf(item.variable);
  if (initializer) {
    initializer =
        initializer->is(spv::OpConstantNull)
            ? nullConstant(module, type)
            : module.add(Section::Globals, initializer->op(), type, keptOperands(initializer));
  }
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

void detachMembers(Module& module, const InterfaceItem& item,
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
      redirect(module, access, shadow->second, path);
    } else if (const auto number = numbers.find(member); number != numbers.end()) {
      path[position] = uintConstant(module, number->second);
      redirect(module, access, smaller, path);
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
  for (const InterfaceItem& item : items) {
    shadows.push_back(makeShadow(module, item));
    if (item.member) {
      BlockEdit& edit = edits[item.variable->id()];
      edit.item = &item;
      edit.shadows[*item.member] = shadows.back();
    } else {
      detachVariable(module, item.variable, shadows.back());
    }
  }

  std::unordered_set<Instruction*> blocks;
  for (const auto& [id, edit] : edits) {
    blocks.insert(blockType(edit.item->variable));
    detachMembers(module, *edit.item, edit.shadows);
  }
  if (!blocks.empty()) undecorateUnusedBlocks(module, std::move(blocks));
  return shadows;
}

}  // namespace underpass::passes
