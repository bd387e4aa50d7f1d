#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// SPIR-V's grammar, from the headers that this build was made with.
namespace underpass::ir::spirv {

enum class Quantifier : uint8_t { One, Optional, Many };

enum class Category : uint8_t {
  Id,
  Literal,
  String,
  Number,      // As wide as the result type: the rest of the instruction.
  SpecOpcode,  // An opcode, followed by that operation's operands.
  SwitchCase,
  IdAndLiteral,
  IdPair,
  ValueEnum,
  BitEnum,
  Raw,  // Not understood by this build.
};

enum class OpClass : uint8_t {
  Type,
  Constant,
  Computation,  // A pure function of its operands.
  Atomic,
  Barrier,
  ControlFlow,
  Derivative,
  Image,
  Other,
};

// Rows of another table.
struct Slice {
  uint16_t first;
  uint16_t count;
};

struct OperandSpec {
  uint16_t kind;
  Quantifier quantifier;
};

struct Enumerant {
  const char* name;
  uint32_t value;
  Slice parameters;
};

struct OperandKind {
  const char* name;
  Category category;
  bool hasParameters;
  Slice enumerants;
};

struct OpInfo {
  const char* name;
  Slice operands;  // Without the result type and id.
  OpClass opClass;
  bool hasType;
  bool hasResult;
  bool annotates;
  uint8_t requiredOperands;
  // This many leading operand words need no decoding: a bit of `idMask` says which are ids.
  uint8_t plainWords;
  uint32_t idMask;
};

// For `findOp`, which is inline because the reader asks about every instruction.
extern const std::span<const OpInfo> kOps;
extern const std::span<const uint16_t> kOpSlots;  // By opcode: 1 + its place in kOps, or 0.

// These return null for what is newer than this build.
inline const OpInfo* findOp(uint32_t opcode) {
  return opcode < kOpSlots.size() && kOpSlots[opcode] != 0 ? &kOps[kOpSlots[opcode] - 1] : nullptr;
}
const Enumerant* findEnumerant(const OperandKind& kind, uint32_t value);

std::span<const OperandSpec> operandSpecs(Slice slice);
const OperandKind& kindOf(const OperandSpec& spec);

// These fall back to the number.
std::string opName(uint32_t opcode);
std::string enumerantName(std::string_view kind, uint32_t value);

}  // namespace underpass::ir::spirv
