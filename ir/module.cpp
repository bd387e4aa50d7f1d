#include "ir/module.h"

#include <unordered_map>
#include <unordered_set>

#include "ir/arena.h"
#include "ir/error.h"
#include "ir/grammar.h"
#include "ir/limits.h"

namespace underpass::ir {
namespace {

constexpr size_t kMaxOperands = 0xFFFF - 3;

std::u32string internKey(spv::Op op, const Instruction* type, const Args& args) {
  std::u32string key{static_cast<char32_t>(op), type ? type->id() : 0};
  for (const Arg& arg : args) key += static_cast<char32_t>(arg.value ? arg.value->id() : arg.word);
  return key;
}

}  // namespace

bool isInternable(const Instruction* global) {
  switch (global->op()) {
    case spv::OpTypeVoid:
    case spv::OpTypeBool:
    case spv::OpTypeInt:
    case spv::OpTypeFloat:
    case spv::OpTypeVector:
    case spv::OpTypeMatrix:
    case spv::OpTypeImage:
    case spv::OpTypeSampler:
    case spv::OpTypeSampledImage:
    case spv::OpTypeAccelerationStructureKHR:
    case spv::OpTypeRayQueryKHR:
    case spv::OpTypeFunction: return true;  // SPIR-V forbids a second copy of these.
    case spv::OpTypeArray:
    case spv::OpTypePointer:
    case spv::OpConstant:
    case spv::OpConstantTrue:
    case spv::OpConstantFalse:
    case spv::OpConstantComposite:
    case spv::OpConstantNull:
    case spv::OpUndef: break;
    default: return false;
  }
  for (const Instruction* annotation : global->annotations()) {
    if (!annotation->is(spv::OpName)) return false;
  }
  return true;
}

namespace {

Instruction* findNamed(const InstructionList& list, spv::Op op, std::string_view name) {
  for (Instruction* instruction : list) {
    if (instruction->is(op) && instruction->string(0) == name) return instruction;
  }
  return nullptr;
}

Args stringArgs(std::string_view text) {
  Args args;
  appendString(args, text);
  return args;
}

}  // namespace

struct Module::Storage {
  Arena arena;
  size_t operandsAdded = 0;  // Since it was read.
  // Filled on first use, so that a plain round trip neither pays for it nor merges duplicates.
  std::unordered_map<std::u32string, Instruction*> interned;
};

Module::Module(Header header, size_t expectedWords)
    : header_(header), expectedWords_(expectedWords), storage_(std::make_unique<Storage>()) {
  // Most words become an operand, and the others pay for their instruction.
  storage_->arena.expect(expectedWords * (sizeof(Operand) + sizeof(Word)));
}

Module::Module() : Module(Header{}, 0) {}

Module::~Module() = default;

Instruction* Module::allocate(spv::Op op, size_t operandCount) {
  Instruction* instruction = nullptr;
  if (op == spv::OpLabel) {
    instruction = new (storage_->arena.take<Block>()) Block;
  } else if (op == spv::OpFunction) {
    instruction = new (storage_->arena.take<Function>()) Function;
  } else {
    instruction = new (storage_->arena.take<Instruction>()) Instruction;
  }
  const spirv::OpInfo* info = spirv::findOp(op);
  instruction->op_ = static_cast<uint16_t>(op);
  instruction->unknown_ = info == nullptr;
  instruction->annotation_ = info && info->annotates;
  allocateOperands(instruction, operandCount);
  return instruction;
}

inline void Module::allocateOperands(Instruction* instruction, size_t count) {
  instruction->size_ = instruction->firstRaw_ = static_cast<uint16_t>(count);
  instruction->operands_ = storage_->arena.take<Operand>(count);
  for (size_t i = 0; i < count; ++i) new (instruction->operands_ + i) Operand(instruction);
}

Instruction* Module::create(spv::Op op, Instruction* type, const Args& args) {
  Instruction* instruction = allocate(op, 0);
  instruction->type_ = type;
  rewrite(instruction, op, args);
  if (spirv::findOp(op)->hasResult) {
    if (header_.bound >= kMaxIdBound) unsupported("the module has run out of ids");
    instruction->id_ = header_.bound++;
  }
  return instruction;
}

Instruction* Module::add(Section where, spv::Op op, Instruction* type, const Args& args) {
  Instruction* instruction = create(op, type, args);
  section(where).append(instruction);
  return instruction;
}

Instruction* Module::intern(spv::Op op, Instruction* type, const Args& args) {
  auto& interned = storage_->interned;
  if (interned.empty()) {
    for (Instruction* global : globals()) {
      if (!isInternable(global)) continue;
      interned.emplace(internKey(global->op(), global->type_, global->args()), global);
    }
  }
  Instruction*& entry = interned[internKey(op, type, args)];
  if (!entry || !entry->list()) entry = add(Section::Globals, op, type, args);
  return entry;
}

void Module::rewrite(Instruction* instruction, spv::Op op, const Args& args) {
  if (instruction->unknown_ || instruction->firstRaw_ != instruction->size_) {
    unsupported(instruction->describe() + " must change, but is newer than this build");
  }
  if (args.size() > kMaxOperands) unsupported(instruction->describe() + " would be too long");
  for (Operand& operand : instruction->operands()) operand.set(0);
  if (args.size() != instruction->size_) {
    storage_->operandsAdded += args.size();
    if (storage_->operandsAdded > kMaxModuleWords) {
      unsupported("the passes would add more than " + std::to_string(kMaxModuleBytes >> 20) +
                  " MiB");
    }
    allocateOperands(instruction, args.size());
  }
  instruction->op_ = static_cast<uint16_t>(op);
  for (size_t i = 0; i < args.size(); ++i) instruction->operands_[i].set(args[i]);
}

void Module::moveToEnd(Instruction* global) {
  std::unordered_set<const Instruction*> moving{global};
  std::vector<Instruction*> ordered{global};
  // Result types have no use lists, so the rest of the section is searched.
  for (Instruction* later = global->next(); later; later = later->next()) {
    bool depends = moving.contains(later->type_);
    for (const Operand& operand : later->operands()) depends |= moving.contains(operand.value());
    if (!depends) continue;
    moving.insert(later);
    ordered.push_back(later);
  }
  for (Instruction* instruction : ordered) {
    instruction->unlink();
    globals().append(instruction);
  }
}

bool Module::hasCapability(spv::Capability capability) const {
  for (const Instruction* declared : section(Section::Capabilities)) {
    if (declared->is(spv::OpCapability) && declared->literal(0) == capability) return true;
  }
  return false;
}

void Module::addCapability(spv::Capability capability) {
  if (hasCapability(capability)) return;
  add(Section::Capabilities, spv::OpCapability, nullptr, {capability});
}

bool Module::removeCapability(spv::Capability capability) {
  bool removed = false;
  for (Instruction* declared : section(Section::Capabilities)) {
    if (!declared->is(spv::OpCapability) || declared->literal(0) != capability) continue;
    declared->erase();
    removed = true;
  }
  return removed;
}

void Module::addExtension(std::string_view name) {
  if (findNamed(section(Section::Extensions), spv::OpExtension, name)) return;
  add(Section::Extensions, spv::OpExtension, nullptr, stringArgs(name));
}

Instruction* Module::importSet(std::string_view name) {
  Instruction* set = findNamed(section(Section::Imports), spv::OpExtInstImport, name);
  return set ? set : add(Section::Imports, spv::OpExtInstImport, nullptr, stringArgs(name));
}

}  // namespace underpass::ir
