#pragma once

#include <unordered_map>
#include <unordered_set>

#include "ir/fold_scalar.h"
#include "passes/geometry/values.h"

namespace underpass::passes::geometry {

using InstructionSet = std::unordered_set<const ir::Instruction*>;

// Is its result a function of its operands alone?
bool isComputation(const ir::Instruction* instruction);

// Works out constants and computations, but only as far as every device would agree.
class Evaluator {
 public:
  // Specialization constants have their default values, except for the `open` ones.
  Evaluator(Values& values, WorkBudget& budget, InstructionSet open = {})
      : values_(values), budget_(budget), open_(std::move(open)) {}

  Value constant(ir::Instruction* constant);
  // `operands` has a value for each operand, with literals as scalars.
  Value compute(const ir::Instruction* instruction, std::vector<Value> operands);
  // Forgets a number that the instruction's RelaxedPrecision allows a device to change.
  Value withPrecisionOf(const ir::Instruction* instruction, Value value);

  // Those whose default values were used so far.
  const std::vector<ir::Instruction*>& specConstantsRead() const { return specConstantsRead_; }

 private:
  using Operands = std::span<const ir::Operand>;

  bool isRelaxed(const ir::Instruction* instruction);
  Value relax(ir::Instruction* type, Value value);
  Value makeConstant(ir::Instruction* constant, std::span<const Value> operands);
  Value apply(spv::Op op, ir::Instruction* type, Operands sources, std::span<const Value> operands);
  std::vector<Value> components(Operands sources, std::span<const Value> operands);
  Value componentwise(ir::Operation operation, ir::Instruction* type, Operands sources,
                      std::span<const Value> operands);
  Value onScalars(ir::Operation operation, const ir::Instruction* type,
                  const ir::Instruction* operandType, const std::vector<Value>& operands);
  Value relation(spv::Op op, Value a, Value b);

  Values& values_;
  WorkBudget& budget_;
  InstructionSet open_;
  std::unordered_map<const ir::Instruction*, Value> constants_;
  std::unordered_map<const ir::Instruction*, bool> isRelaxed_;
  std::vector<ir::Instruction*> specConstantsRead_;
};

}  // namespace underpass::passes::geometry
