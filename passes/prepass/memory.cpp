#include "passes/prepass/memory.h"

#include "ir/error.h"
#include "passes/edit/device_address.h"
#include "passes/edit/narrow_numbers.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

Instruction* makeView(Module& module, Word words, std::optional<spv::Decoration> qualifier) {
  Instruction* array = module.add(Section::Globals, spv::OpTypeRuntimeArray, nullptr,
                                  {vectorType(module, uintType(module), words)});
  decorate(module, array, {spv::DecorationArrayStride, 4 * words});
  Instruction* block = module.add(Section::Globals, spv::OpTypeStruct, nullptr, {array});
  setName(module, block, words == 1 ? "underpass_Words" : "underpass_Slots");
  decorate(module, block, {spv::DecorationBlock});
  module.add(Section::Decorations, spv::OpMemberDecorate, nullptr,
             {block, 0, spv::DecorationOffset, 0});
  if (qualifier) {
    module.add(Section::Decorations, spv::OpMemberDecorate, nullptr, {block, 0, *qualifier});
  }
  return pointerType(module, spv::StorageClassPhysicalStorageBuffer, block);
}

bool isLeaf(const Instruction* type) { return !isComposite(type) || type->is(spv::OpTypeVector); }

Uint clamped(Builder& b, Instruction* index, Word count) {
  if (const std::optional<Word> known = indexValue(index)) return {b, std::min(*known, count - 1)};
  return asUint(b, index).atMost(count - 1);
}

Cursor elementOf(Cursor cursor, Instruction* type, Word index) {
  Module& module = cursor.slot.builder().module();
  Word slots = 0;
  if (cursor.isPacked) {
    slots = index / 4;
    cursor.component = index % 4;
  } else if (type->is(spv::OpTypeStruct)) {
    for (Word i = 0; i < index; ++i) slots += slotCount(module, elementType(type, i));
  } else {
    slots = index * slotCount(module, elementType(type));
  }
  cursor.slot = cursor.slot + slots;
  return cursor;
}

std::vector<Instruction*> loadWords(const Cursor& cursor, Word count) {
  Builder& b = cursor.slot.builder();
  std::vector<Instruction*> words;
  Instruction* slot = nullptr;
  for (Word i = cursor.component; i < cursor.component + count; ++i) {
    if (cursor.word || count == 1) {
      const Uint index = cursor.slot * 4 + i;
      words.push_back(cursor.memory->loadWord(cursor.word ? index + *cursor.word : index).value());
      continue;
    }
    if (!slot || i % 4 == 0) slot = cursor.memory->loadSlot(cursor.slot + i / 4);
    words.push_back(b.extract(slot, i % 4));
  }
  return words;
}

void storeWords(const Cursor& cursor, const std::vector<Instruction*>& words) {
  Builder& b = cursor.slot.builder();
  for (Word i = 0; i < words.size(); ++i) {
    if (!cursor.word && cursor.component == 0 && i % 4 == 0 && i + 4 <= words.size()) {
      Instruction* whole = b.vector({words[i], words[i + 1], words[i + 2], words[i + 3]});
      cursor.memory->storeSlot(cursor.slot + i / 4, whole);
      i += 3;
      continue;
    }
    // Never the whole slot: another variable or invocation may own the rest.
    const Uint index = cursor.slot * 4 + (cursor.component + i);
    cursor.memory->storeWord(cursor.word ? index + *cursor.word : index, {b, words[i]});
  }
}

}  // namespace

Uint asUint(Builder& b, Instruction* index) {
  Instruction* word = convertWidth(b, index, widened(b.module(), index->type()));
  return {b, b.bitcast(uintType(b.module()), word)};
}

Cursor Cursor::follow(Instruction* type, std::span<Instruction* const> path) const {
  Builder& b = slot.builder();
  Cursor cursor = *this;
  for (Instruction* step : path) {
    Word member = 0;
    if (type->is(spv::OpTypeStruct)) {
      member = indexValue(step).value_or(~Word{0});
      if (member >= type->size()) malformed("a struct has no such member");
      cursor = elementOf(cursor, type, member);
    } else if (const Uint index = clamped(b, step, elementCount(b.module(), type));
               isPacked || type->is(spv::OpTypeVector)) {
      cursor.word = index * wordsPerScalar(elementType(type));
    } else {
      cursor.slot = cursor.slot + index * slotCount(b.module(), elementType(type));
    }
    type = elementType(type, member);
  }
  return cursor;
}

bool usesVulkanMemoryModel(const Module& module) {
  const Instruction* model = module.section(Section::MemoryModel).front();
  return model && model->literal(1) == spv::MemoryModelVulkan;
}

Memory::Memory(Module& module, Base base, bool isWritten, bool isShared)
    : base_(std::move(base)), isNonPrivate_(isShared && usesVulkanMemoryModel(module)) {
  useDeviceAddresses(module);
  std::optional<spv::Decoration> qualifier;
  if (!isWritten) qualifier = spv::DecorationNonWritable;
  if (isShared && !isNonPrivate_) qualifier = spv::DecorationCoherent;
  words_ = makeView(module, 1, qualifier);
  slots_ = makeView(module, 4, qualifier);
}

Memory::Memory(Module& module, std::string_view name, Word slots)
    : variable_(addGlobalVariable(
          module, name, spv::StorageClassPrivate,
          arrayType(module, vectorType(module, uintType(module), 4), std::max(slots, 1U)))) {}

Memory Memory::at(Base base) const {
  Memory other = *this;
  other.base_ = std::move(base);
  return other;
}

Memory Memory::at(Instruction* address) const {
  return at([address](Builder&) { return address; });
}

Instruction* Memory::pointer(Uint index, bool isSlot) const {
  Builder& b = index.builder();
  if (!variable_) {
    Instruction* view = b.bitcast(isSlot ? slots_ : words_, base_(b));
    return b.access(view, {uintConstant(b.module(), 0), index.value()});
  }
  if (isSlot) return b.access(variable_, {index.value()});
  return b.access(variable_, {(index / 4).value(), (index % 4).value()});
}

Args Memory::accessOf(Args operands, Word alignment) const {
  if (variable_) return operands;
  const Word sharing = isNonPrivate_ ? spv::MemoryAccessNonPrivatePointerMask : 0;
  operands.insert(operands.end(), {spv::MemoryAccessAlignedMask | sharing, alignment});
  return operands;
}

Uint Memory::loadWord(Uint index) const {
  Instruction* word = pointer(index, false);
  return {index.builder(),
          index.builder().emit(spv::OpLoad, pointeeType(word), accessOf({word}, 4))};
}

void Memory::storeWord(Uint index, Uint value) const {
  index.builder().emit(spv::OpStore, nullptr, accessOf({pointer(index, false), value.value()}, 4));
}

Instruction* Memory::loadSlot(Uint index) const {
  Instruction* slot = pointer(index, true);
  return index.builder().emit(spv::OpLoad, pointeeType(slot), accessOf({slot}, 16));
}

void Memory::storeSlot(Uint index, Instruction* value) const {
  index.builder().emit(spv::OpStore, nullptr, accessOf({pointer(index, true), value}, 16));
}

Instruction* Cursor::load(Instruction* type) const {
  Builder& b = slot.builder();
  if (!isLeaf(type)) {
    Args parts;
    for (Word i = 0; i < elementCount(b.module(), type); ++i) {
      parts.emplace_back(elementOf(*this, type, i).load(elementType(type, i)));
    }
    return b.emit(spv::OpCompositeConstruct, type, parts);
  }
  const Word width = wordsPerScalar(type);
  Instruction* stored = width == 2 ? type : widened(b.module(), type);
  const std::vector<Instruction*> words = loadWords(*this, componentCount(type) * width);
  std::vector<Instruction*> numbers;
  for (size_t i = 0; i < words.size(); i += width) {
    numbers.push_back(
        b.bitcast(scalarType(stored), width == 2 ? b.vector({words[i], words[i + 1]}) : words[i]));
  }
  return convertWidth(b, b.vector(numbers), type);
}

void Cursor::loadInto(Instruction* pointer) const {
  Builder& b = slot.builder();
  Instruction* type = pointeeType(pointer);
  if (isLeaf(type)) return b.store(pointer, load(type));
  for (Word i = 0; i < elementCount(b.module(), type); ++i) {
    const Cursor element = elementOf(*this, type, i);
    element.loadInto(b.element(pointer, i));
  }
}

void Cursor::store(Instruction* value) const {
  Builder& b = slot.builder();
  Module& module = b.module();
  Instruction* type = value->type();
  if (!isLeaf(type)) {
    for (Word i = 0; i < elementCount(module, type); ++i) {
      const Cursor element = elementOf(*this, type, i);
      element.store(b.extract(value, i));
    }
    return;
  }
  std::vector<Instruction*> words;
  for (Word i = 0; i < componentCount(type); ++i) {
    Instruction* number = b.extract(value, i);
    if (wordsPerScalar(type) == 2) {
      Instruction* halves = b.bitcast(vectorType(module, uintType(module), 2), number);
      words.insert(words.end(), {b.extract(halves, 0), b.extract(halves, 1)});
    } else {
      words.push_back(
          b.bitcast(uintType(module), convertWidth(b, number, widened(module, number->type()))));
    }
  }
  storeWords(*this, words);
}

}  // namespace underpass::passes::prepass
