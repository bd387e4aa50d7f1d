#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/types.h"

namespace underpass::passes::prepass {

// A 32-bit unsigned value whose operators emit instructions, so that addressing reads as
// arithmetic.
class Uint {
 public:
  Uint(ir::Builder& b, ir::Instruction* value) : b_(&b), value_(value) {}
  Uint(ir::Builder& b, ir::Word value) : Uint(b, ir::uintConstant(b.module(), value)) {}

  ir::Instruction* value() const { return value_; }
  ir::Builder& builder() const { return *b_; }

  Uint operator+(Uint other) const { return {*b_, b_->apply(spv::OpIAdd, value_, other.value_)}; }
  Uint operator-(Uint other) const { return {*b_, b_->apply(spv::OpISub, value_, other.value_)}; }
  Uint operator*(Uint other) const { return {*b_, b_->apply(spv::OpIMul, value_, other.value_)}; }
  Uint operator+(ir::Word n) const { return n == 0 ? *this : *this + Uint(*b_, n); }
  Uint operator-(ir::Word n) const { return n == 0 ? *this : *this - Uint(*b_, n); }
  Uint operator*(ir::Word n) const { return n == 1 ? *this : *this * Uint(*b_, n); }
  Uint operator/(ir::Word n) const { return with(spv::OpUDiv, n); }
  Uint operator%(ir::Word n) const { return with(spv::OpUMod, n); }
  Uint operator&(ir::Word n) const { return with(spv::OpBitwiseAnd, n); }
  Uint atMost(Uint most) const {
    return {*b_, b_->glsl(GLSLstd450UMin, value_->type(), {value_, most.value_})};
  }
  Uint atMost(ir::Word most) const { return atMost(Uint(*b_, most)); }

  // These give booleans.
  ir::Instruction* isBelow(Uint other) const {
    return b_->compare(spv::OpULessThan, value_, other.value_);
  }
  ir::Instruction* isNot(ir::Word n) const {
    return b_->compare(spv::OpINotEqual, value_, Uint(*b_, n).value_);
  }

 private:
  Uint with(spv::Op op, ir::Word n) const {
    return {*b_, b_->apply(op, value_, Uint(*b_, n).value_)};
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

}  // namespace underpass::passes::prepass
