#include "tests/fuzz/interpreter.h"

#include <deque>
#include <map>
#include <set>
#include <stdexcept>

#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/fold.h"
#include "ir/interface.h"
#include "ir/types.h"
#include "tests/fuzz/conversions.h"
#include "tests/fuzz/dice.h"
#include "tests/ir/modules.h"

namespace underpass::test {
namespace {

using namespace ir;

// A constant of the module, a pointer into a cell that holds one, or a pointer into memory.
struct Value {
  Instruction* constant = nullptr;
  Instruction** cell = nullptr;
  Args path;
  std::optional<size_t> word;
};
using Frame = std::map<const Instruction*, Value>;

class Interpreter {
 public:
  Interpreter(Module& module, uint32_t seed, Surroundings* surroundings = nullptr)
      : module_(module),
        entry_(entryPoints(module).at(0)),
        interface_(entry_),
        seed_(seed),
        surroundings_(surroundings) {}

  std::string run() {
    for (Instruction* global : module_.globals()) {
      if (global->is(spv::OpVariable)) globals_[global] = declare(global);
    }
    for (const InterfaceItem& item : interface_.items()) {
      if (item.isOutput || item.member || item.builtIn == spv::BuiltInHelperInvocation) continue;
      Instruction* type = pointeeType(item.variable);
      *globals_[item.variable].cell = !surroundings_ ? arbitrary(type, placeOf(item))
                                      : item.location == 0U
                                          ? fromWords(type, surroundings_->attribute)
                                          : make(type, nullptr);
    }
    call(entry_.function(), {});
    if (entry_.stage() != spv::ExecutionModelGeometry) recordOutputs();
    return seen_;
  }

 private:
  static std::string placeOf(const InterfaceItem& item) {
    return item.builtIn ? "built-in " + std::to_string(*item.builtIn)
                        : "location " + std::to_string(item.location.value_or(0));
  }

  // Without dice it is zero. Numbers are small, since they serve as indices and bounds.
  Instruction* make(Instruction* type, Dice* dice) {
    if (isComposite(type)) {
      Args parts;
      for (Word i = 0; i < elementCount(module_, type); ++i) {
        parts.emplace_back(make(elementType(type, i), dice));
      }
      return module_.intern(spv::OpConstantComposite, type, parts);
    }
    if (dice && isFloat32(type)) {
      return floatConstant(module_, dice->among({-0.5F, 0.0F, 0.5F, 1.0F, 1.0F, 2.0F}));
    }
    const bool isWhole = type->is(spv::OpTypeInt) || type->is(spv::OpTypeBool);
    return dice && isWhole ? scalarConstant(module_, type, dice->below(3))
                           : nullConstant(module_, type);
  }

  Instruction* arbitrary(Instruction* type, const std::string& cause) {
    uint64_t hash = seed_;
    for (const char letter : cause) hash = hash * 131 + letter;
    Dice dice(hash);
    return make(type, &dice);
  }

  // A word, or a composite of words.
  Instruction* fromWords(Instruction* type, std::span<const uint32_t> words) {
    if (!isComposite(type)) return scalarConstant(module_, type, words.empty() ? 0 : words[0]);
    Args parts;
    for (Word i = 0; i < elementCount(module_, type); ++i) {
      parts.emplace_back(
          fromWords(elementType(type, i), words.subspan(std::min<size_t>(i, words.size()))));
    }
    return module_.intern(spv::OpConstantComposite, type, parts);
  }

  std::string text(Instruction* constant) {
    if (!isComposite(constant->type()))
      return " " + std::to_string(scalarBits(constant).value_or(0));
    std::string parts;
    for (Word i = 0; i < elementCount(module_, constant->type()); ++i) {
      parts += text(constantElement(module_, constant, i));
    }
    return parts;
  }

  Value newCell(Instruction* content) { return {.cell = &cells_.emplace_back(content)}; }

  Value declare(Instruction* variable) {
    Instruction* type = pointeeType(variable);
    if (variable->size() > 1 && !variable->value(1)->is(spv::OpConstantNull)) {
      return newCell(read({}, variable->value(1)).constant);
    }
    if (surroundings_ && storageClass(variable) == spv::StorageClassPushConstant) {
      return newCell(fromWords(type, surroundings_->pushConstants));
    }
    const bool isGiven =
        storageClass(variable) == spv::StorageClassInput && !type->is(spv::OpTypeBool);
    return newCell(isGiven ? arbitrary(type, "a block") : make(type, nullptr));
  }

  Value read(const Frame& frame, Instruction* value) {
    if (value->function()) return frame.at(value);
    if (value->is(spv::OpVariable)) return globals_.at(value);
    if (value->is(spv::OpUndef) || value->is(spv::OpConstantNull)) {
      return {make(value->type(), nullptr)};
    }
    return {isConstant(value) ? defaultValue(module_, value) : value};
  }

  Instruction* accessCell(spv::Op op, Args args, const Value& pointer) {
    args.emplace_back(*pointer.cell);
    args.insert(args.end(), pointer.path.begin(), pointer.path.end());
    Instruction* result = fold(module_, op, nullptr, args);
    if (!result) throw std::runtime_error("an index is out of range");
    return result;
  }
  Instruction* load(const Value& pointer) {
    return accessCell(spv::OpCompositeExtract, {}, pointer);
  }

  void record(const std::string& event) {
    if (!discarded_) seen_ += event + "\n";
  }

  // An output that is zero may as well be absent.
  void recordOutputs() {
    std::set<std::string> outputs;
    for (const InterfaceItem& item : interface_.items()) {
      if (!item.isOutput) continue;
      std::string numbers;
      const Word vertices = item.perVertex ? elementCount(module_, pointeeType(item.variable)) : 1;
      for (Word vertex = 0; vertex < vertices; ++vertex) {
        Value pointer = globals_.at(item.variable);
        if (item.perVertex) pointer.path.emplace_back(vertex);
        if (item.member) pointer.path.emplace_back(*item.member);
        numbers += text(load(pointer));
      }
      if (numbers.find_first_not_of(" 0") != numbers.npos) outputs.insert(placeOf(item) + numbers);
    }
    for (const std::string& output : outputs) record(output);
  }

  Value compute(const Frame& frame, const Instruction* instruction) {
    Args args = instruction->args();
    std::string cause = spirv::opName(instruction->op());
    for (Arg& arg : args) {
      if (!arg.value || !arg.value->hasType()) continue;
      const Value value = read(frame, arg.value);
      arg.value = value.cell ? load(value) : value.constant;
      cause += text(arg.value);
    }
    if (writesExternalMemory(instruction)) record(cause);
    if (!instruction->hasType()) return {};
    if (isPointer(instruction)) return newCell(arbitrary(pointeeType(instruction), cause));
    Instruction* folded = fold(module_, instruction->op(), instruction->type(), args);
    if (!folded && !args.empty()) {
      folded = convertNumbers(module_, instruction->op(), instruction->type(), args[0].value);
    }
    return {folded ? folded : arbitrary(instruction->type(), cause)};
  }

  // Nothing if the instruction has no part in reaching the surroundings' memory.
  std::optional<Value> stepInMemory(const Frame& frame, Instruction* instruction) {
    auto operand = [&](size_t index) { return read(frame, instruction->value(index)); };
    auto number = [&](Instruction* value, Word index) {
      return indexValue(isComposite(value->type()) ? constantElement(module_, value, index) : value)
          .value();
    };
    if (instruction->is(spv::OpBitcast) && isPointer(instruction)) {
      return Value{.word = number(operand(0).constant, 0) / sizeof(Word)};
    }
    const bool takesPointer = instruction->is(spv::OpAccessChain) || instruction->is(spv::OpLoad) ||
                              instruction->is(spv::OpStore);
    const std::optional<size_t> first = takesPointer ? operand(0).word : std::nullopt;
    if (!first) return std::nullopt;
    if (instruction->is(spv::OpAccessChain)) {
      const size_t stride = componentCount(pointeeType(instruction));
      return Value{.word = *first + stride * number(operand(2).constant, 0)};
    }
    Instruction* type = pointeeType(instruction->value(0));
    std::vector<uint32_t> words;
    for (Word i = 0; i < componentCount(type); ++i) {
      uint32_t& word = surroundings_->memory.at(*first + i);
      if (instruction->is(spv::OpStore)) word = number(operand(1).constant, i);
      words.push_back(word);
    }
    return Value{fromWords(type, words)};
  }

  Value step(const Frame& frame, Instruction* instruction) {
    auto operand = [&](size_t index) { return read(frame, instruction->value(index)); };
    if (const auto result = surroundings_ ? stepInMemory(frame, instruction) : std::nullopt)
      return *result;
    switch (instruction->op()) {
      case spv::OpVariable: return declare(instruction);
      case spv::OpUndef: return {make(instruction->type(), nullptr)};
      case spv::OpCopyObject: return operand(0);
      case spv::OpLoad: return {load(operand(0))};
      case spv::OpIsHelperInvocationEXT: return {boolConstant(module_, discarded_)};
      case spv::OpAccessChain: {
        Value pointer = operand(0);
        for (size_t i = 1; i < instruction->size(); ++i) {
          pointer.path.emplace_back(indexValue(operand(i).constant).value());
        }
        return pointer;
      }
      case spv::OpFunctionCall: {
        Frame inside;
        size_t index = 1;
        Function* callee = Call{instruction}.callee();
        for (Instruction* parameter : callee->parameters()) inside[parameter] = operand(index++);
        return call(callee, std::move(inside));
      }
      case spv::OpStore:
        *operand(0).cell = accessCell(spv::OpCompositeInsert, {operand(1).constant}, operand(0));
        break;
      case spv::OpEmitVertex: recordOutputs(); [[fallthrough]];
      case spv::OpEndPrimitive: record(spirv::opName(instruction->op())); break;
      default: break;
    }
    if (discardsFragment(instruction)) {
      record("discard");
      discarded_ = true;
    }
    return compute(frame, instruction);
  }

  // A discarded fragment runs on, unseen, to the end of the entry point.
  Value call(const Function* function, Frame frame) {
    const Block* from = nullptr;
    for (const Block* block = function->entryBlock(); ++blocksRun_ < kMaxBlocks;) {
      Frame phis;
      for (const Instruction* phi : block->phis()) {
        for (size_t i = 0; i < phi->size(); i += 2) {
          if (phi->value(i + 1) == from) phis[phi] = read(frame, phi->value(i));
        }
      }
      for (Instruction* instruction : block->body()) {
        frame[instruction] =
            instruction->is(spv::OpPhi) ? phis.at(instruction) : step(frame, instruction);
      }
      const Instruction* end = block->terminator();
      from = block;
      if (Instruction* selector = selectorOf(end)) {
        block = branchTarget(end, scalarBits(read(frame, selector).constant).value());
      } else if (end->is(spv::OpBranch)) {
        block = end->value(0)->asBlock();
      } else {
        return end->is(spv::OpReturnValue) ? read(frame, end->value(0)) : Value{};
      }
    }
    throw std::runtime_error("the shader does not end");
  }

  static constexpr size_t kMaxBlocks = 10000;

  Module& module_;
  EntryPoint entry_;
  Interface interface_;
  uint32_t seed_;
  Surroundings* surroundings_;
  std::deque<Instruction*> cells_;
  Frame globals_;
  size_t blocksRun_ = 0;
  bool discarded_ = false;
  std::string seen_;
};

}  // namespace

std::string observe(const Spirv& code, uint32_t seed) {
  return Interpreter(*load(code), seed).run();
}

std::string observe(const Spirv& code, Surroundings& surroundings) {
  return Interpreter(*load(code), 0, &surroundings).run();
}

}  // namespace underpass::test
