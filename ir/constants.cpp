#include "ir/constants.h"

#include <bit>

#include "ir/types.h"

namespace underpass::ir {
namespace {

bool isNumber(const Instruction* type) {
  return (type->is(spv::OpTypeInt) || type->is(spv::OpTypeFloat)) && type->literal(0) - 1 < 64;
}

}  // namespace

Instruction* boolConstant(Module& module, bool value) {
  return scalarConstant(module, boolType(module), value);
}

Instruction* intConstant(Module& module, int32_t value) {
  return scalarConstant(module, intType(module), static_cast<Word>(value));
}

Instruction* uintConstant(Module& module, Word value) {
  return scalarConstant(module, uintType(module), value);
}

Instruction* floatConstant(Module& module, float value) {
  return scalarConstant(module, floatType(module), std::bit_cast<Word>(value));
}

Instruction* scalarConstant(Module& module, Instruction* type, uint64_t bits) {
  if (!isNumber(type)) {
    return module.intern(bits ? spv::OpConstantTrue : spv::OpConstantFalse, type);
  }
  // A narrow number fills its word: with its sign if it is a signed integer, else with zeros.
  const Word spare = 64 - type->literal(0);
  const bool isSigned = type->is(spv::OpTypeInt) && type->literal(1) != 0;
  bits <<= spare;
  bits = isSigned ? static_cast<uint64_t>(static_cast<int64_t>(bits) >> spare) : bits >> spare;
  Args words{bits};
  if (spare < 32) words.emplace_back(bits >> 32);
  return module.intern(spv::OpConstant, type, words);
}

Instruction* splatConstant(Module& module, Instruction* scalar, Word count) {
  if (count == 1) return scalar;
  return module.intern(spv::OpConstantComposite, vectorType(module, scalar->type(), count),
                       Args(count, scalar));
}

Instruction* nullConstant(Module& module, Instruction* type) {
  return module.intern(spv::OpConstantNull, type);
}

Instruction* undefined(Module& module, Instruction* type) {
  return module.intern(spv::OpUndef, type);
}

bool isFixedConstant(const Instruction* value) {
  if (!value->is(spv::OpConstantComposite)) {
    return value->is(spv::OpConstant) || value->is(spv::OpConstantTrue) ||
           value->is(spv::OpConstantFalse) || value->is(spv::OpConstantNull);
  }
  // Some producers put specialization constants in a plain composite. Nested composites are
  // checked when they are taken apart.
  for (const Operand& operand : value->operands()) {
    const Instruction* element = operand.value();
    if (!element) return false;
    if (!element->is(spv::OpConstantComposite) && !isFixedConstant(element)) return false;
  }
  return true;
}

std::optional<uint64_t> scalarBits(const Instruction* value) {
  if (!value) return std::nullopt;
  if (value->is(spv::OpConstantTrue) || value->is(spv::OpConstantFalse)) {
    if (value->type()->is(spv::OpTypeBool)) return value->is(spv::OpConstantTrue);
  } else if (value->is(spv::OpConstantNull)) {
    if (isNumber(value->type()) || value->type()->is(spv::OpTypeBool)) return 0;
  } else if (value->is(spv::OpConstant) && isNumber(value->type())) {
    const Word width = value->type()->literal(0);
    const uint64_t high = width > 32 ? value->literal(1) : 0;
    return (high << 32 | value->literal(0)) & ~uint64_t{0} >> (64 - width);
  }
  return std::nullopt;
}

std::optional<Word> indexValue(const Instruction* value) {
  const std::optional<uint64_t> bits = scalarBits(value);
  if (!bits || *bits > UINT32_MAX || !value->type()->is(spv::OpTypeInt)) return std::nullopt;
  return static_cast<Word>(*bits);
}

Instruction* constantElement(Module& module, Instruction* composite, Word index) {
  if (composite->is(spv::OpConstantNull) && isComposite(composite->type())) {
    return nullConstant(module, elementType(composite->type(), index));
  }
  if (!composite->is(spv::OpConstantComposite) || index >= composite->size()) return nullptr;
  Instruction* element = composite->value(index);
  return element->is(spv::OpConstantComposite) || isFixedConstant(element) ? element : nullptr;
}

}  // namespace underpass::ir
