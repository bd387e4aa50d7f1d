#include "ir/instruction.h"

#include "ir/error.h"
#include "ir/function.h"
#include "ir/grammar.h"

namespace underpass::ir {

void appendString(Args& args, std::string_view text) {
  for (size_t start = 0; start <= text.size(); start += 4) {
    Word word = 0;
    for (size_t i = start; i < start + 4 && i < text.size(); ++i) {
      word |= Word{static_cast<unsigned char>(text[i])} << (8 * (i - start));
    }
    args.emplace_back(word);
  }
}

Instruction* Instruction::missingType() const {
  malformed(describe() + " is used as a value but has no type");
}

Operand& Instruction::operand(size_t index) const {
  if (index >= size_) malformed(describe() + " has too few operands");
  return operands_[index];
}

Instruction* Instruction::value(size_t index) const {
  Instruction* value = operand(index).value();
  if (!value) malformed(describe() + " has a number where an id belongs");
  return value;
}

Word Instruction::literal(size_t index) const { return operand(index).word(); }

std::string Instruction::string(size_t index) const {
  std::string text;
  for (;; ++index) {
    const Word word = literal(index);
    for (int shift = 0; shift < 32; shift += 8) {
      const char letter = static_cast<char>(word >> shift);
      if (letter == 0) return text;
      text += letter;
    }
  }
}

Args Instruction::args(size_t from) const {
  Args result;
  result.reserve(size_);
  for (const Operand& operand : operands(from)) result.push_back(operand.arg());
  return result;
}

bool Instruction::isPinned() const {
  for (const Operand* use : uses()) {
    if (use->isRaw()) return true;
  }
  return false;
}

void Instruction::replaceUsesWith(Instruction* replacement) {
  if (replacement == this) return;
  for (Operand* use : uses()) {
    if (use->isRaw()) {
      unsupported(describe() + " must change, but " + use->user()->describe() +
                  " is newer than this build and may refer to it");
    }
    use->set(replacement);
  }
}

Block* Instruction::block() const {
  Instruction* owner = list_ ? list_->owner() : nullptr;
  return owner && owner->is(spv::OpLabel) ? static_cast<Block*>(owner) : nullptr;
}

Function* Instruction::function() const {
  Instruction* owner = list_ ? list_->owner() : nullptr;
  if (!owner) return nullptr;
  return owner->is(spv::OpFunction) ? static_cast<Function*>(owner) : owner->function();
}

Block* Instruction::asBlock() {
  if (!is(spv::OpLabel)) malformed(describe() + " is used as a block");
  return static_cast<Block*>(this);
}

Function* Instruction::asFunction() {
  if (!is(spv::OpFunction)) malformed(describe() + " is used as a function");
  return static_cast<Function*>(this);
}

void Instruction::unlink() {
  if (!list_) return;
  (previous_ ? previous_->next_ : list_->first_) = next_;
  (next_ ? next_->previous_ : list_->last_) = previous_;
  list_ = nullptr;
  previous_ = next_ = nullptr;
}

void Instruction::erase() {
  unlink();
  for (Operand& operand : operands()) operand.set(0);
  while (annotations_) annotations_->user_->erase();
}

std::string Instruction::describe() const {
  return spirv::opName(op()) + (id_ ? " %" + std::to_string(id_) : "");
}

}  // namespace underpass::ir
