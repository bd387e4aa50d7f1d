#include "passes/geometry/stepper.h"

#include "ir/annotations.h"
#include "ir/effects.h"
#include "ir/types.h"

namespace underpass::passes::geometry {
namespace {

using namespace ir;
using Kind = Values::Kind;

bool isReadOnly(const Instruction* variable) {
  if (decoration(variable, spv::DecorationVolatile)) return false;
  switch (storageClass(variable)) {
    case spv::StorageClassInput:
    case spv::StorageClassPushConstant: return true;
    case spv::StorageClassUniform: {
      // Before SPIR-V 1.3, storage buffers are in this class too.
      const Instruction* type = pointeeType(variable);
      if (type->is(spv::OpTypeArray) || type->is(spv::OpTypeRuntimeArray)) type = elementType(type);
      return decoration(type, spv::DecorationBlock).has_value();
    }
    default: return false;
  }
}

}  // namespace

Value Stepper::read(const Path& path, Instruction* value) {
  if (value->is(spv::OpVariable)) return addressOf(value);
  return refine(path, value->function() ? path.results[value->id()] : evaluator_.constant(value));
}

Value Stepper::refine(const Path& path, Value value) {
  const Value refined = path.refine(values_, value);
  factsUsed_ += refined != value;
  return refined;
}

void Stepper::run(Path& path, Instruction* instruction) {
  budget_.spend(1 + instruction->size() / 4 + path.cost() / 32);
  if (isOpaque(instruction)) unsupported(instruction->describe() + " is not understood");
  Value result = kUnknown;
  switch (instruction->op()) {
    case spv::OpEmitVertex:
    case spv::OpEmitStreamVertex:
      return path.tally.emit(streamOf(path, instruction), verticesPerPrimitive_);
    case spv::OpEndPrimitive:
    case spv::OpEndStreamPrimitive: return path.tally.endPrimitive(streamOf(path, instruction));
    case spv::OpVariable:
      if (instruction->size() > 1 && slice_.tracks(instruction)) {
        path.memory.set(instruction->id(), read(path, instruction->value(1)));
      }
      return;
    case spv::OpStore:
      return store(path, read(path, instruction->value(0)), read(path, instruction->value(1)));
    case spv::OpCopyMemory:
      return store(path, read(path, instruction->value(0)),
                   load(path, read(path, instruction->value(1))));
    case spv::OpLoad:
      result = load(path, read(path, instruction->value(0)));
      result = evaluator_.withPrecisionOf(instruction, result);
      break;
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain: result = accessChain(path, instruction); break;
    case spv::OpUndef: break;
    default:
      if (isComputation(instruction)) {
        std::vector<Value> operands;
        for (const Operand& operand : instruction->operands()) {
          operands.push_back(operand.value() ? read(path, operand.value())
                                             : values_.scalar(operand.word()));
        }
        result = evaluator_.compute(instruction, std::move(operands));
      } else {
        result = values_.fresh();
      }
  }
  path.results.set(instruction->id(), result);
}

Value Stepper::addressOf(const Instruction* variable) {
  const auto [entry, isNew] = addresses_.try_emplace(variable, kUnknown);
  if (isNew && slice_.tracks(variable)) {
    entry->second = values_.pointer(variable->id(), {});
  } else if (isNew && isReadOnly(variable)) {
    const Value content = values_.symbol(spv::OpVariable, {values_.scalar(variable->id())});
    entry->second = values_.readOnlyPointer(content);
  }
  return entry->second;
}

Value Stepper::accessChain(const Path& path, const Instruction* chain) {
  const Values::Node& base = values_[read(path, chain->value(0))];
  if (base.kind != Kind::Pointer && base.kind != Kind::ReadOnlyPointer) return kUnknown;
  std::vector<Value> indices;
  for (size_t i = 1; i < chain->size(); ++i) indices.push_back(read(path, chain->value(i)));
  if (base.kind == Kind::ReadOnlyPointer) {
    return values_.readOnlyPointer(values_.extract(base.operands[0], indices));
  }

  // Devices clamp, wrap or drop an index that is out of range.
  const Instruction* type = pointeeType(chain->value(0));
  for (Value& index : indices) {
    if (!isComposite(type)) return kUnknown;
    std::optional<uint64_t> length = type->size();
    if (!type->is(spv::OpTypeStruct)) {
      length = type->is(spv::OpTypeArray) ? values_.bits(evaluator_.constant(type->value(1)))
                                          : type->literal(1);
    }
    const std::optional<uint64_t> place = values_.bits(index);
    if (!place || (length && *place >= *length)) index = kUnknown;
    type = elementType(type, static_cast<Word>(place.value_or(0)));
  }
  indices.insert(indices.begin(), base.operands.begin(), base.operands.end());
  return values_.pointer(base.bits, std::move(indices));
}

Value Stepper::load(const Path& path, Value pointer) {
  const Values::Node& node = values_[pointer];
  Value content = kUnknown;
  if (node.kind == Kind::ReadOnlyPointer) {
    content = node.operands[0];
  } else if (node.kind == Kind::Pointer) {
    content = values_.extract(path.memory[static_cast<Word>(node.bits)], node.operands);
  }
  return content == kUnknown ? values_.fresh() : content;
}

void Stepper::store(Path& path, Value pointer, Value value) {
  const Values::Node& node = values_[pointer];
  if (node.kind != Kind::Pointer) {
    // The slice holds only writes to tracked variables, so it is one of those.
    path.memory = {};
    return;
  }
  const auto variable = static_cast<Word>(node.bits);
  path.memory.set(variable, values_.insert(path.memory[variable], node.operands, value));
}

size_t Stepper::streamOf(const Path& path, const Instruction* instruction) {
  if (instruction->size() == 0) return 0;
  const std::optional<uint64_t> stream = values_.bits(read(path, instruction->value(0)));
  if (!stream || *stream >= path.tally.streamCount()) unsupported("a stream is not known");
  return *stream;
}

}  // namespace underpass::passes::geometry
