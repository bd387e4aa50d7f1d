#include "ir/fold_scalar.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/types.h"

namespace underpass::ir {
namespace {

using Bits = std::optional<uint64_t>;
using Operands = std::array<uint64_t, 3>;

int64_t signExtend(uint64_t bits, Word width) {
  return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
}

// Devices differ on NaNs, infinities and denormals.
bool isOrdinary(float value) { return value == 0 || std::isnormal(value); }

Bits floatBits(float value) {
  return isOrdinary(value) ? Bits(std::bit_cast<Word>(value)) : std::nullopt;
}

Bits foldBool(spv::Op op, Operands bits) {
  const auto [a, b, c] = bits;
  switch (op) {
    case spv::OpLogicalNot: return !a;
    case spv::OpLogicalAnd: return a && b;
    case spv::OpLogicalOr: return a || b;
    case spv::OpLogicalEqual: return a == b;
    case spv::OpLogicalNotEqual: return a != b;
    case spv::OpSelect: return a ? b : c;
    default: return std::nullopt;
  }
}

Bits foldSignedDivision(spv::Op op, int64_t a, int64_t b, Word width) {
  if (b == 0 || (b == -1 && a == signExtend(uint64_t{1} << (width - 1), width))) {
    return std::nullopt;
  }
  if (op == spv::OpSDiv) return a / b;
  // Vulkan leaves remainders of negative operands undefined.
  return a < 0 || b < 0 ? std::nullopt : Bits(a % b);
}

Bits foldBitField(spv::Op op, Word width, Operands bits) {
  const auto [base, offset, count] = bits;
  if (offset > width || count > width - offset) return std::nullopt;
  if (count == 0) return 0;
  const uint64_t atTop = base << (64 - offset - count);
  return op == spv::OpBitFieldUExtract ? atTop >> (64 - count)
                                       : signExtend(base >> offset, static_cast<Word>(count));
}

Bits foldInteger(Operation operation, const Instruction* resultType, Word width, Operands bits) {
  const auto [a, b, c] = bits;
  const int64_t sa = signExtend(a, width);
  const int64_t sb = signExtend(b, width);
  const int64_t sc = signExtend(c, width);
  switch (operation.op) {
    case spv::OpIAdd: return a + b;
    case spv::OpISub: return a - b;
    case spv::OpIMul: return a * b;
    case spv::OpSNegate: return -a;
    case spv::OpNot: return ~a;
    case spv::OpBitwiseAnd: return a & b;
    case spv::OpBitwiseOr: return a | b;
    case spv::OpBitwiseXor: return a ^ b;
    case spv::OpUDiv: return b == 0 ? std::nullopt : Bits(a / b);
    case spv::OpUMod: return b == 0 ? std::nullopt : Bits(a % b);
    case spv::OpSDiv:
    case spv::OpSRem:
    case spv::OpSMod: return foldSignedDivision(operation.op, sa, sb, width);
    case spv::OpShiftLeftLogical: return b < width ? Bits(a << b) : std::nullopt;
    case spv::OpShiftRightLogical: return b < width ? Bits(a >> b) : std::nullopt;
    case spv::OpShiftRightArithmetic: return b < width ? Bits(sa >> b) : std::nullopt;
    case spv::OpBitFieldUExtract:
    case spv::OpBitFieldSExtract: return foldBitField(operation.op, width, bits);
    case spv::OpBitCount: return std::popcount(a);
    case spv::OpIEqual: return a == b;
    case spv::OpINotEqual: return a != b;
    case spv::OpULessThan: return a < b;
    case spv::OpULessThanEqual: return a <= b;
    case spv::OpUGreaterThan: return a > b;
    case spv::OpUGreaterThanEqual: return a >= b;
    case spv::OpSLessThan: return sa < sb;
    case spv::OpSLessThanEqual: return sa <= sb;
    case spv::OpSGreaterThan: return sa > sb;
    case spv::OpSGreaterThanEqual: return sa >= sb;
    case spv::OpUConvert: return a;
    case spv::OpSConvert: return sa;
    case spv::OpConvertUToF:
      return isFloat32(resultType) ? floatBits(static_cast<float>(a)) : std::nullopt;
    case spv::OpConvertSToF:
      return isFloat32(resultType) ? floatBits(static_cast<float>(sa)) : std::nullopt;
    default: break;
  }
  switch (operation.glsl) {
    case GLSLstd450SAbs: return sa < 0 ? -a : a;
    case GLSLstd450SSign: return (sa > 0) - (sa < 0);
    case GLSLstd450FindILsb: return a == 0 ? -1 : std::countr_zero(a);
    case GLSLstd450FindUMsb: return 63 - std::countl_zero(a);
    case GLSLstd450FindSMsb: return 63 - std::countl_zero(static_cast<uint64_t>(sa < 0 ? ~sa : sa));
    case GLSLstd450UMin: return std::min(a, b);
    case GLSLstd450UMax: return std::max(a, b);
    case GLSLstd450SMin: return std::min(sa, sb);
    case GLSLstd450SMax: return std::max(sa, sb);
    case GLSLstd450UClamp: return b <= c ? Bits(std::clamp(a, b, c)) : std::nullopt;
    case GLSLstd450SClamp: return sb <= sc ? Bits(std::clamp(sa, sb, sc)) : std::nullopt;
    default: return std::nullopt;
  }
}

Bits foldFloat(Operation operation, Word resultWidth, Operands bits) {
  const auto a = std::bit_cast<float>(static_cast<Word>(bits[0]));
  const auto b = std::bit_cast<float>(static_cast<Word>(bits[1]));
  const auto c = std::bit_cast<float>(static_cast<Word>(bits[2]));
  if (!isOrdinary(a) || !isOrdinary(b) || !isOrdinary(c)) return std::nullopt;
  const float range = std::ldexp(1.0F, static_cast<int>(resultWidth) - 1);
  switch (operation.op) {
    case spv::OpFNegate: return floatBits(-a);
    case spv::OpFAdd: return floatBits(a + b);
    case spv::OpFSub: return floatBits(a - b);
    case spv::OpVectorTimesScalar:
    case spv::OpFMul: return floatBits(a * b);
    case spv::OpFDiv: {
      // Division is approximate on most devices; by a power of two it is exact on all.
      int exponent = 0;
      return std::fabs(std::frexp(b, &exponent)) == 0.5F ? floatBits(a / b) : std::nullopt;
    }
    case spv::OpFOrdEqual:
    case spv::OpFUnordEqual: return a == b;
    case spv::OpFOrdNotEqual:
    case spv::OpFUnordNotEqual: return a != b;
    case spv::OpFOrdLessThan:
    case spv::OpFUnordLessThan: return a < b;
    case spv::OpFOrdLessThanEqual:
    case spv::OpFUnordLessThanEqual: return a <= b;
    case spv::OpFOrdGreaterThan:
    case spv::OpFUnordGreaterThan: return a > b;
    case spv::OpFOrdGreaterThanEqual:
    case spv::OpFUnordGreaterThanEqual: return a >= b;
    case spv::OpConvertFToS:
      return std::fabs(a) < range ? Bits(static_cast<int64_t>(a)) : std::nullopt;
    case spv::OpConvertFToU:
      return a >= 0 && a < 2 * range ? Bits(static_cast<uint64_t>(a)) : std::nullopt;
    default: break;
  }
  switch (operation.glsl) {
    case GLSLstd450FAbs: return floatBits(std::fabs(a));
    case GLSLstd450Floor: return floatBits(std::floor(a));
    case GLSLstd450Ceil: return floatBits(std::ceil(a));
    case GLSLstd450Trunc: return floatBits(std::trunc(a));
    case GLSLstd450Round:
    case GLSLstd450RoundEven:
      return a - std::floor(a) == 0.5F ? std::nullopt : floatBits(std::round(a));
    case GLSLstd450FMin: return floatBits(std::min(a, b));
    case GLSLstd450FMax: return floatBits(std::max(a, b));
    case GLSLstd450FClamp: return b <= c ? floatBits(std::clamp(a, b, c)) : std::nullopt;
    default: return std::nullopt;
  }
}

// 1 for a boolean, and 0 for what is no scalar.
Word widthOf(const Instruction* type) {
  if (type->is(spv::OpTypeBool)) return 1;
  const bool isNumber = type->is(spv::OpTypeInt) || type->is(spv::OpTypeFloat);
  return isNumber && type->literal(0) <= 64 ? type->literal(0) : 0;
}

}  // namespace

std::optional<uint64_t> foldScalar(Operation operation, const Instruction* resultType,
                                   const Instruction* operandType, Operands bits) {
  const Word width = widthOf(operandType);
  if (width == 0 || widthOf(resultType) == 0) return std::nullopt;
  if (operation.op == spv::OpBitcast) {
    return width == widthOf(resultType) ? Bits(bits[0]) : std::nullopt;
  }
  if (operandType->is(spv::OpTypeBool)) return foldBool(operation.op, bits);
  if (operandType->is(spv::OpTypeInt)) return foldInteger(operation, resultType, width, bits);
  return isFloat32(operandType) ? foldFloat(operation, widthOf(resultType), bits) : std::nullopt;
}

}  // namespace underpass::ir
