#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/types.h"

namespace underpass::passes {

// A 32-bit unsigned value whose operators emit instructions, so that addressing reads as
// arithmetic.
class Uint {
 public:
  Uint(ir::Builder& b, ir::Instruction* value) : b_(&b), value_(value) {}
  Uint(ir::Builder& b, ir::Word value) : Uint(b, ir::uintConstant(b.module(), value)) {}

  ir::Instruction* value() const { return value_; }
  ir::Builder& builder() const { return *b_; }

  Uint operator+(Uint other) const { return with(spv::OpIAdd, other, std::plus()); }
  Uint operator-(Uint other) const { return with(spv::OpISub, other, std::minus()); }
  Uint operator*(Uint other) const { return with(spv::OpIMul, other, std::multiplies()); }
  Uint operator&(Uint other) const { return with(spv::OpBitwiseAnd, other, std::bit_and()); }
  Uint operator|(Uint other) const { return with(spv::OpBitwiseOr, other, std::bit_or()); }
  Uint operator/(Uint other) const { return with(spv::OpUDiv, other); }
  Uint operator%(Uint other) const { return with(spv::OpUMod, other); }
  Uint operator<<(Uint other) const { return with(spv::OpShiftLeftLogical, other); }
  Uint operator>>(Uint other) const { return with(spv::OpShiftRightLogical, other); }
  Uint operator+(ir::Word n) const { return n == 0 ? *this : *this + of(n); }
  Uint operator-(ir::Word n) const { return n == 0 ? *this : *this - of(n); }
  Uint operator*(ir::Word n) const { return n == 1 ? *this : *this * of(n); }
  Uint operator&(ir::Word n) const { return *this & of(n); }
  Uint operator<<(ir::Word n) const { return n == 0 ? *this : *this << of(n); }
  Uint operator>>(ir::Word n) const { return n == 0 ? *this : *this >> of(n); }
  // These two take no 0.
  Uint operator/(ir::Word n) const {
    return n == 1 ? *this : with(spv::OpUDiv, of(n), std::divides());
  }
  Uint operator%(ir::Word n) const {
    return n == 1 ? of(0) : with(spv::OpUMod, of(n), std::modulus());
  }
  Uint atMost(Uint most) const {
    const auto own = ir::indexValue(value_), other = ir::indexValue(most.value_);
    if (own && other) return of(std::min(*own, *other));
    return {*b_, b_->glsl(GLSLstd450UMin, value_->type(), {value_, most.value_})};
  }
  Uint atMost(ir::Word most) const { return atMost(of(most)); }
  // This one if the condition holds.
  Uint orElse(ir::Instruction* condition, Uint other) const {
    return {*b_, b_->select(condition, value_, other.value_)};
  }
  Uint of(ir::Word n) const { return {*b_, n}; }

  // These give booleans.
  ir::Instruction* isBelow(Uint other) const {
    return b_->compare(spv::OpULessThan, value_, other.value_);
  }
  ir::Instruction* is(Uint other) const { return b_->compare(spv::OpIEqual, value_, other.value_); }
  ir::Instruction* is(ir::Word n) const { return is(of(n)); }
  ir::Instruction* has(ir::Word bits) const {
    const Uint masked = *this & bits;
    return b_->compare(spv::OpINotEqual, masked.value_, of(0).value_);
  }

 private:
  Uint with(spv::Op op, Uint other) const { return {*b_, b_->apply(op, value_, other.value_)}; }
  template <class Fold>
  Uint with(spv::Op op, Uint other, Fold fold) const {
    const auto own = ir::indexValue(value_), second = ir::indexValue(other.value_);
    return own && second ? of(fold(*own, *second)) : with(op, other);
  }

  ir::Builder* b_;
  ir::Instruction* value_;
};

// A Private variable that holds one, and starts at 0.
class UintVariable {
 public:
  UintVariable(ir::Module& module, std::string_view name)
      : variable_(ir::addGlobalVariable(module, name, spv::StorageClassPrivate,
                                        ir::uintType(module), ir::uintConstant(module, 0))) {}

  Uint get(ir::Builder& b) const { return {b, b.load(variable_)}; }
  void set(Uint value) const { value.builder().store(variable_, value.value()); }

 private:
  ir::Instruction* variable_;
};

}  // namespace underpass::passes
