#include "ir/operand_decoder.h"

#include "ir/effects.h"

namespace underpass::ir::spirv {
namespace {

bool endsString(Word word) { return ((word - 0x01010101U) & ~word & 0x80808080U) != 0; }

class Decoder {
 public:
  Decoder(std::span<const Word> words, const Instruction* first, std::vector<Field>& fields)
      : words_(words), first_(first), fields_(fields) {}

  bool run(spv::Op op) {
    const OpInfo* info = findOp(op);
    if (op == spv::OpExtInst && first_ && extendedSetOf(first_) == ExtendedSet::Unknown) {
      // Such a set may mix literals with ids.
      take(Category::Id, 1);
      take(Category::Literal, 1);
    } else if (info) {
      sequence(info->operands);
    }
    takeRest(Category::Raw);
    return complete_;
  }

 private:
  size_t remaining() const { return words_.size() - position_; }

  bool take(Category category, size_t count, const OperandKind* kind = nullptr) {
    if (count > remaining()) return complete_ = false;
    fields_.push_back(
        {category, static_cast<uint16_t>(position_), static_cast<uint16_t>(count), kind});
    position_ += count;
    return true;
  }

  void takeRest(Category category) {
    if (remaining() > 0) take(category, remaining());
  }

  // These return false where decoding must stop: at damage, or at something too new.
  bool sequence(Slice slice) {
    for (const OperandSpec& spec : operandSpecs(slice)) {
      if (spec.quantifier != Quantifier::One && remaining() == 0) continue;
      do {
        if (!operand(kindOf(spec))) return false;
      } while (spec.quantifier == Quantifier::Many && remaining() > 0);
    }
    return true;
  }

  bool operand(const OperandKind& kind) {
    if (remaining() == 0) return complete_ = false;
    const Word word = words_[position_];
    switch (kind.category) {
      case Category::Id:
      case Category::Literal: return take(kind.category, 1);
      case Category::Number: return take(kind.category, remaining());
      case Category::String: return string();
      case Category::IdPair: return take(Category::Id, 1) && take(Category::Id, 1);
      case Category::IdAndLiteral: return take(Category::Id, 1) && take(Category::Literal, 1);
      case Category::SwitchCase:
        return take(Category::Number, selectorWords()) && take(Category::Id, 1);
      case Category::SpecOpcode: {
        const OpInfo* inner = findOp(word);
        if (word == spv::OpSpecConstantOp) return complete_ = false;
        return take(kind.category, 1) && inner && sequence(inner->operands);
      }
      case Category::ValueEnum: return take(kind.category, 1, &kind) && parameters(kind, word);
      case Category::BitEnum: {
        take(kind.category, 1, &kind);
        for (Word bits = word; bits != 0; bits &= bits - 1) {
          if (!parameters(kind, bits & -bits)) return false;
        }
        return true;
      }
      case Category::Raw: break;
    }
    return false;
  }

  bool parameters(const OperandKind& kind, Word value) {
    if (const Enumerant* enumerant = findEnumerant(kind, value)) {
      return sequence(enumerant->parameters);
    }
    // A new value of an enumeration that never has parameters hides nothing behind it.
    return !kind.hasParameters;
  }

  bool string() {
    size_t count = 1;
    while (count <= remaining() && !endsString(words_[position_ + count - 1])) ++count;
    return take(Category::String, count);
  }

  size_t selectorWords() const {
    const Instruction* type = first_ && first_->hasType() ? first_->type() : nullptr;
    return type && type->is(spv::OpTypeInt) && type->literal(0) > 32 ? 2 : 1;
  }

  std::span<const Word> words_;
  const Instruction* first_;
  std::vector<Field>& fields_;
  size_t position_ = 0;
  bool complete_ = true;
};

}  // namespace

bool decodeOperands(spv::Op op, std::span<const Word> words, const Instruction* first,
                    std::vector<Field>& fields) {
  fields.clear();
  return Decoder(words, first, fields).run(op);
}

}  // namespace underpass::ir::spirv
