#include "tests/fuzz/conversions.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/constants.h"
#include "ir/types.h"

namespace underpass::test {
namespace {

using namespace ir;

constexpr uint64_t kHalfSign = 0x8000;
constexpr uint64_t kHalfInfinity = 0x7C00;

double decodeFloat(uint64_t bits, Word width) {
  if (width == 64) return std::bit_cast<double>(bits);
  if (width == 32) return std::bit_cast<float>(static_cast<Word>(bits));
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const int digits = static_cast<int>(bits & 1023) + (exponent > 0 ? 1024 : 0);
  double size = std::ldexp(digits, std::max(exponent, 1) - 25);
  if (exponent == 31) size = digits == 1024 ? INFINITY : NAN;
  return bits & kHalfSign ? -size : size;
}

uint64_t encodeFloat(double value, Word width) {
  if (width == 64) return std::bit_cast<uint64_t>(value);
  if (width == 32) return std::bit_cast<Word>(static_cast<float>(value));
  if (std::isnan(value)) return kHalfInfinity + 1;
  const double size = std::min(std::fabs(value), 65536.0);
  const int exponent = std::max(std::ilogb(size), -14);
  const double digits = std::nearbyint(std::ldexp(size, 10 - exponent));
  return static_cast<uint64_t>(1024 * (exponent + 14) + digits) |
         (std::signbit(value) ? kHalfSign : 0);
}

}  // namespace

Instruction* convertNumbers(Module& module, spv::Op op, Instruction* type, Instruction* constant) {
  if (op != spv::OpFConvert && op != spv::OpSConvert && op != spv::OpUConvert &&
      op != spv::OpBitcast) {
    return nullptr;
  }
  const Word from = scalarType(constant->type())->literal(0);
  const Word to = scalarType(type)->literal(0);
  auto given = [&](Word i) {
    return scalarBits(isComposite(constant->type()) ? constantElement(module, constant, i)
                                                    : constant)
        .value();
  };
  Args results;
  for (Word i = 0; i < componentCount(type); ++i) {
    uint64_t bits = 0;
    if (op == spv::OpBitcast) {
      for (Word bit = 0; bit < to; bit += from) {
        bits |= given((i * to + bit) / from) >> (i * to + bit) % from << bit;
      }
    } else if (op == spv::OpFConvert) {
      bits = encodeFloat(decodeFloat(given(i), from), to);
    } else {
      bits = given(i);
      if (op == spv::OpSConvert) bits = static_cast<int64_t>(bits << (64 - from)) >> (64 - from);
    }
    results.emplace_back(scalarConstant(module, scalarType(type), bits));
  }
  return isComposite(type) ? module.intern(spv::OpConstantComposite, type, results)
                           : results[0].value;
}

}  // namespace underpass::test
