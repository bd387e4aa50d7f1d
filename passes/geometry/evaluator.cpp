#include "passes/geometry/evaluator.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/types.h"

namespace underpass::passes::geometry {
namespace {

using namespace ir;

constexpr Word kMaxComponents = 16;

uint64_t truncated(uint64_t bits, const Instruction* type) {
  const Word width = type->is(spv::OpTypeBool) ? 1 : type->literal(0);
  return width < 64 ? bits & ((uint64_t{1} << width) - 1) : bits;
}

double asFloat(uint64_t bits) { return std::bit_cast<float>(static_cast<Word>(bits)); }

// Devices round in either direction and may fuse operations, so a rounded result proves nothing.
bool wasRounded(spv::Op op, const std::array<uint64_t, 3>& operands, uint64_t result) {
  const double a = asFloat(operands[0]);
  const double b = asFloat(operands[1]);
  const double r = asFloat(result);
  switch (op) {
    case spv::OpFAdd: return r - a != b || r - b != a;
    case spv::OpFSub: return r - a != -b || r + b != a;
    case spv::OpVectorTimesScalar:
    case spv::OpFMul: return a * b != r;
    case spv::OpConvertSToF:
    case spv::OpConvertUToF: return std::fabs(r) >= 0x1p24;
    default: return false;
  }
}

bool fitsSixteenBits(uint64_t bits, const Instruction* type) {
  if (type->is(spv::OpTypeBool)) return true;
  if (!type->is(spv::OpTypeFloat)) {
    return bits < 0x8000 || (type->literal(1) != 0 && bits >= 0xFFFF8000);
  }
  const double size = std::fabs(asFloat(bits));
  return size == 0 || ((bits & 0x1FFF) == 0 && size >= 0x1p-14 && size <= 0x1p14);
}

bool isScalar(const Instruction* type) {
  return type->is(spv::OpTypeBool) || type->is(spv::OpTypeInt) || type->is(spv::OpTypeFloat);
}

bool isFullyUnderstood(const Instruction* instruction) {
  return instruction->firstRawOperand() == instruction->size() && instruction->hasType();
}

}  // namespace

bool isComputation(const Instruction* instruction) {
  if (!isFullyUnderstood(instruction) || !isPure(instruction)) return false;
  if (instruction->is(spv::OpExtInst)) return !isInterpolation(instruction);
  return spirv::findOp(instruction->op())->opClass == spirv::OpClass::Computation;
}

Value Evaluator::constant(Instruction* constant) {
  if (const auto found = constants_.find(constant); found != constants_.end()) return found->second;
  // Chains of constants can be long, hence no recursion.
  std::vector<Instruction*> pending{constant};
  while (!pending.empty()) {
    Instruction* next = pending.back();
    budget_.spend(1 + next->size());
    const size_t waiting = pending.size();
    const bool isUnderstood = isConstant(next) && isFullyUnderstood(next);
    std::vector<Value> operands;
    for (const Operand& operand : next->operands(isUnderstood ? 0 : next->size())) {
      if (!operand.value()) {
        operands.push_back(values_.scalar(operand.word()));
      } else if (const auto found = constants_.find(operand.value()); found != constants_.end()) {
        operands.push_back(found->second);
      } else {
        pending.push_back(operand.value());
      }
    }
    if (pending.size() > waiting) continue;
    pending.pop_back();
    if (constants_.contains(next)) continue;
    constants_[next] = isUnderstood ? makeConstant(next, operands) : kUnknown;
  }
  return constants_[constant];
}

Value Evaluator::makeConstant(Instruction* constant, std::span<const Value> operands) {
  switch (constant->op()) {
    case spv::OpSpecConstantTrue:
    case spv::OpSpecConstantFalse:
    case spv::OpSpecConstant: {
      if (open_.contains(constant) || !isScalar(constant->type())) return values_.fresh();
      specConstantsRead_.push_back(constant);
      if (operands.empty()) return values_.scalar(constant->is(spv::OpSpecConstantTrue));
      const uint64_t high = operands.size() > 1 ? constant->literal(1) : 0;
      return values_.scalar(truncated(high << 32 | constant->literal(0), constant->type()));
    }
    case spv::OpConstantNull: return values_.scalar(0);
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite:
      if (!isComposite(constant->type())) return kUnknown;
      return values_.composite({operands.begin(), operands.end()});
    case spv::OpSpecConstantOp: {
      const auto op = static_cast<spv::Op>(constant->literal(0) & 0xFFFF);
      return apply(op, constant->type(), constant->operands(1), operands.subspan(1));
    }
    default: {
      const std::optional<uint64_t> bits = scalarBits(constant);
      return bits ? values_.scalar(*bits) : kUnknown;
    }
  }
}

Value Evaluator::compute(const Instruction* instruction, std::vector<Value> operands) {
  // A comparison with a relaxed value may round its other side too.
  const Operands sources = instruction->operands();
  if (sources.size() == 2 && sources[0].value() && sources[1].value() &&
      scalarType(instruction->type())->is(spv::OpTypeBool) &&
      (isRelaxed(sources[0].value()) || isRelaxed(sources[1].value()))) {
    for (size_t n = 0; n < 2; ++n) {
      if (values_.is(operands[n], Values::Kind::Symbol)) continue;
      operands[n] = relax(sources[n].value()->type(), operands[n]);
    }
  }
  const Value result = apply(instruction->op(), instruction->type(), sources, operands);
  return withPrecisionOf(instruction, result);
}

Value Evaluator::withPrecisionOf(const Instruction* instruction, Value value) {
  return isRelaxed(instruction) ? relax(instruction->type(), value) : value;
}

bool Evaluator::isRelaxed(const Instruction* instruction) {
  const auto [entry, isNew] = isRelaxed_.try_emplace(instruction);
  if (isNew) entry->second = decoration(instruction, spv::DecorationRelaxedPrecision).has_value();
  return entry->second;
}

Value Evaluator::relax(Instruction* type, Value value) {
  // The parts of larger composites are checked when they are taken out.
  if (!isScalar(scalarType(type))) return value;
  auto relaxScalar = [&](Value scalar) {
    const std::optional<uint64_t> bits = values_.bits(scalar);
    return bits && fitsSixteenBits(*bits, scalarType(type)) ? scalar : values_.fresh();
  };
  if (isScalar(type)) return relaxScalar(value);
  std::vector<Value> parts(std::min(componentCount(type), kMaxComponents));
  for (size_t i = 0; i < parts.size(); ++i) {
    parts[i] = relaxScalar(values_.element(value, values_.scalar(i)));
  }
  return values_.composite(std::move(parts));
}

Value Evaluator::apply(spv::Op op, Instruction* type, Operands sources,
                       std::span<const Value> operands) {
  if (operands.empty()) return kUnknown;
  const bool hasTwo = operands.size() >= 2;
  switch (op) {
    case spv::OpCopyObject:
    case spv::OpCopyLogical: return operands[0];
    case spv::OpVectorExtractDynamic:
    case spv::OpCompositeExtract: return values_.extract(operands[0], operands.subspan(1));
    case spv::OpCompositeInsert:
      return hasTwo ? values_.insert(operands[1], operands.subspan(2), operands[0]) : kUnknown;
    case spv::OpVectorInsertDynamic:
      return hasTwo ? values_.insert(operands[0], operands.subspan(2), operands[1]) : kUnknown;
    case spv::OpCompositeConstruct:
      if (type->is(spv::OpTypeVector)) return values_.composite(components(sources, operands));
      return isComposite(type) ? values_.composite({operands.begin(), operands.end()}) : kUnknown;
    case spv::OpVectorShuffle: {
      if (!hasTwo) return kUnknown;
      const Value both = values_.composite(components(sources.first(2), operands));
      std::vector<Value> chosen;
      for (const Value index : operands.subspan(2)) chosen.push_back(values_.element(both, index));
      return values_.composite(std::move(chosen));
    }
    case spv::OpAny:
    case spv::OpAll: {
      Value result = values_.scalar(op == spv::OpAll);
      for (const Value part : components(sources, operands)) {
        result = relation(op == spv::OpAll ? spv::OpLogicalAnd : spv::OpLogicalOr, result, part);
      }
      return result;
    }
    case spv::OpSelect:
      if (operands.size() != 3) return kUnknown;
      if (const auto choice = values_.bits(operands[0])) return operands[*choice ? 1 : 2];
      if (operands[1] == operands[2]) return operands[1];
      break;
    case spv::OpExtInst:
      if (!hasTwo) return kUnknown;
      return componentwise({op, sources[1].word()}, type, sources.subspan(kFirstExtendedArgument),
                           operands.subspan(kFirstExtendedArgument));
    default: break;
  }
  return componentwise({op}, type, sources, operands);
}

// Of the vectors and scalars among the operands, one after another.
std::vector<Value> Evaluator::components(Operands sources, std::span<const Value> operands) {
  std::vector<Value> all;
  for (size_t n = 0; n < sources.size(); ++n) {
    const Instruction* type = sources[n].user()->value(sources[n].index())->type();
    if (!type->is(spv::OpTypeVector)) {
      all.push_back(operands[n]);
      continue;
    }
    budget_.spend(componentCount(type));
    for (Word i = 0; i < componentCount(type); ++i) {
      all.push_back(values_.element(operands[n], values_.scalar(i)));
    }
  }
  return all;
}

Value Evaluator::componentwise(Operation operation, Instruction* type, Operands sources,
                               std::span<const Value> operands) {
  const Word count = componentCount(type);
  if (sources.empty() || sources.size() > 3 || count == 0 || count > kMaxComponents ||
      !isScalar(scalarType(type))) {
    return values_.fresh();
  }
  for (const Operand& source : sources) {
    if (!source.value() || !source.value()->hasType()) return values_.fresh();
    Instruction* given = source.value()->type();
    const bool fits = isScalar(given) || (componentCount(given) == count && count > 1);
    if (!fits) return values_.fresh();
  }
  // A bit cast may also split a scalar into components.
  Instruction* operandType = sources[0].value()->type();
  if (componentCount(operandType) != count) return values_.fresh();

  std::vector<Value> results;
  for (Word i = 0; i < count; ++i) {
    budget_.spend(1);
    std::vector<Value> scalars(operands.begin(), operands.end());
    for (size_t n = 0; n < scalars.size(); ++n) {
      if (isScalar(sources[n].value()->type())) continue;
      scalars[n] = values_.element(scalars[n], values_.scalar(i));
    }
    results.push_back(onScalars(operation, scalarType(type), scalarType(operandType), scalars));
  }
  return count == 1 ? results[0] : values_.composite(std::move(results));
}

Value Evaluator::onScalars(Operation operation, const Instruction* type,
                           const Instruction* operandType, const std::vector<Value>& operands) {
  std::array<uint64_t, 3> bits{};
  bool allKnown = true;
  for (size_t n = 0; n < operands.size(); ++n) {
    const std::optional<uint64_t> known = values_.bits(operands[n]);
    allKnown &= known.has_value();
    bits[n] = known.value_or(0);
  }
  if (allKnown) {
    const std::optional<uint64_t> result = foldScalar(operation, type, operandType, bits);
    if (!result || wasRounded(operation.op, bits, *result)) return values_.fresh();
    return values_.scalar(truncated(*result, type));
  }
  // A driver may compile the same floating-point expression in two ways.
  if (type->is(spv::OpTypeFloat)) return values_.fresh();
  if (operation.op == spv::OpLogicalNot) return values_.negation(operands[0]);
  if (type->is(spv::OpTypeBool)) {
    return operands.size() == 2 ? relation(operation.op, operands[0], operands[1])
                                : values_.fresh();
  }
  const uint64_t width = type->literal(0) & 0xFFFF;
  return values_.symbol(uint64_t{operation.glsl} << 32 | width << 16 | operation.op, operands);
}

// Gives each relation one spelling, so that `a >= b` is seen to be the opposite of `a < b`.
Value Evaluator::relation(spv::Op op, Value a, Value b) {
  switch (op) {
    case spv::OpLogicalAnd:
    case spv::OpLogicalOr:
      if (values_.bits(b)) std::swap(a, b);
      if (const auto known = values_.bits(a)) {
        return (*known != 0) == (op == spv::OpLogicalAnd) ? b : a;
      }
      return values_.symbol(op, {a, b});
    case spv::OpIEqual: return values_.equality(a, b);
    case spv::OpINotEqual: return values_.negation(values_.equality(a, b));
    case spv::OpSGreaterThan: return relation(spv::OpSLessThan, b, a);
    case spv::OpUGreaterThan: return relation(spv::OpULessThan, b, a);
    case spv::OpSGreaterThanEqual: return values_.negation(relation(spv::OpSLessThan, a, b));
    case spv::OpUGreaterThanEqual: return values_.negation(relation(spv::OpULessThan, a, b));
    case spv::OpSLessThanEqual: return values_.negation(relation(spv::OpSLessThan, b, a));
    case spv::OpULessThanEqual: return values_.negation(relation(spv::OpULessThan, b, a));
    default: return values_.symbol(op, {a, b});
  }
}

}  // namespace underpass::passes::geometry
