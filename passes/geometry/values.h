#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "passes/geometry/work_budget.h"

namespace underpass::passes::geometry {

// What is known about a run-time value. Equal scalars and symbols are equal at run time.
using Value = uint32_t;
inline constexpr Value kUnknown = 0;

// Makes and interns values. They have no types, so the scalar 0 is every type's null.
class Values {
 public:
  enum class Kind : uint8_t {
    Unknown,
    Scalar,     // `bits`, zero-extended.
    Composite,  // `operands` are the first elements, and the value `bits` is each of the others.
    Symbol,     // An open value that has an identity: the operation `bits` on `operands`.
    Pointer,    // Into the variable whose id is `bits`, by the indices `operands`.
    ReadOnlyPointer,  // To memory that always holds the one operand.
  };

  struct Node {
    Kind kind = Kind::Unknown;
    uint64_t bits = 0;
    std::vector<Value> operands;
    // Whether running the same code on the same values is sure to give it again.
    bool isRepeatable = true;
    size_t depth = 0;
    size_t weight = 1;  // Of a composite: its elements, at all levels.

    bool operator<(const Node& other) const {
      return std::tie(kind, bits, operands) < std::tie(other.kind, other.bits, other.operands);
    }
  };

  explicit Values(WorkBudget& budget);

  const Node& operator[](Value value) const { return *nodes_[value]; }
  bool is(Value value, Kind kind) const { return nodes_[value]->kind == kind; }
  std::optional<uint64_t> bits(Value value) const;
  // Empty unless it is a symbol made by this operation.
  std::span<const Value> operandsOf(Value value, uint64_t operation) const;

  Value scalar(uint64_t bits) { return make(Kind::Scalar, bits, {}); }
  // A symbol that is related to no other.
  Value fresh();
  // The operation must be a function of its operands alone.
  Value symbol(uint64_t operation, std::vector<Value> operands);
  Value negation(Value condition);
  Value equality(Value a, Value b);
  // Unknown if it is very large or deep.
  Value composite(std::vector<Value> elements, Value rest = kUnknown);
  Value pointer(uint64_t variable, std::vector<Value> indices);
  Value readOnlyPointer(Value content) { return make(Kind::ReadOnlyPointer, 0, {content}); }

  Value element(Value whole, Value index);
  Value extract(Value whole, std::span<const Value> indices);
  Value insert(Value whole, std::span<const Value> indices, Value part);
  // What holds for both.
  Value join(Value a, Value b);

 private:
  Value make(Kind kind, uint64_t bits, std::vector<Value> operands);

  WorkBudget& budget_;
  std::map<Node, Value> interned_;
  std::vector<const Node*> nodes_;
  const Node fresh_{.kind = Kind::Symbol, .isRepeatable = false};
};

}  // namespace underpass::passes::geometry
