#include "ir/spirv/reader.h"

#include <optional>

#include "ir/annotations.h"
#include "ir/effects.h"
#include "ir/limits.h"
#include "ir/operand_decoder.h"
#include "ir/types.h"

namespace underpass::ir::spirv {
namespace {

constexpr size_t kHeaderWords = 5;

std::optional<Section> fixedSection(const Instruction* instruction) {
  switch (instruction->op()) {
    case spv::OpCapability: return Section::Capabilities;
    case spv::OpExtension: return Section::Extensions;
    case spv::OpExtInstImport: return Section::Imports;
    case spv::OpMemoryModel: return Section::MemoryModel;
    case spv::OpEntryPoint: return Section::EntryPoints;
    case spv::OpExecutionMode:
    case spv::OpExecutionModeId: return Section::ExecutionModes;
    case spv::OpString:
    case spv::OpSource:
    case spv::OpSourceContinued:
    case spv::OpSourceExtension: return Section::Sources;
    case spv::OpName:
    case spv::OpMemberName: return Section::Names;
    case spv::OpModuleProcessed: return Section::Processes;
    case spv::OpDecorationGroup:
    case spv::OpGroupDecorate:
    case spv::OpGroupMemberDecorate: return Section::Decorations;
    default: break;
  }
  if (instruction->isAnnotation()) return Section::Decorations;
  if (isType(instruction) || isConstant(instruction)) return Section::Globals;
  return std::nullopt;
}

// These have twins for parameters that are ids, so their own never are.
bool mayHideIds(const Instruction* instruction) {
  return !instruction->is(spv::OpDecorate) && !instruction->is(spv::OpMemberDecorate) &&
         !instruction->is(spv::OpExecutionMode);
}

// Two sweeps: the first creates every instruction, so the second can resolve forward references.
class Reader {
 public:
  Reader(std::span<const Word> words, Module& module) : words_(words), module_(module) {}

  void run() {
    instructions_.reserve(words_.size() / 4);
    definitions_.resize(std::min<size_t>(module_.header().bound, words_.size()));
    for (offset_ = kHeaderWords; offset_ < words_.size(); offset_ += length()) declare();

    offset_ = kHeaderWords;
    for (Instruction* instruction : instructions_) {
      if (resolve(instruction)) place(instruction);
      offset_ += length();
    }
    if (function_) malformed("the module ends inside " + function_->describe());
    if (module_.section(Section::MemoryModel).empty()) malformed("there is no OpMemoryModel");
    if (hasGroups_) expandDecorationGroups(module_);
  }

 private:
  size_t length() const { return words_[offset_] >> 16; }
  spv::Op opcode() const { return static_cast<spv::Op>(words_[offset_] & 0xFFFF); }

  std::string here() const { return opName(opcode()) + " at word " + std::to_string(offset_); }
  [[noreturn]] void fail(const std::string& problem) const { malformed(here() + " " + problem); }
  [[noreturn, gnu::noinline]] void failPastLimit(size_t limit, const char* what) const {
    unsupported(here() + " is past the limit of " + std::to_string(limit) + " " + what);
  }

  Instruction* find(Word id) const { return id < definitions_.size() ? definitions_[id] : nullptr; }

  // Apart, so that its caller is small enough to be inlined.
  [[noreturn, gnu::noinline]] void failUndefined(Word id) const {
    fail("refers to %" + std::to_string(id) + ", which is not defined");
  }

  Instruction* require(Word id) const {
    Instruction* value = find(id);
    if (!value) failUndefined(id);
    return value;
  }

  bool isFree(Word id) const { return id != 0 && id < module_.header().bound && !find(id); }

  void define(Instruction* instruction, Word id) {
    if (id == 0 || id >= definitions_.size() || definitions_[id]) makeRoomFor(id);
    definitions_[id] = instruction;
    Module::setId(instruction, id);
  }

  [[gnu::noinline]] void makeRoomFor(Word id) {
    if (Instruction* earlier = find(id); earlier && earlier->isUnknown()) {
      Module::setId(earlier, 0);  // That guess was wrong.
      earlier->setType(nullptr);
    } else if (!isFree(id)) {
      fail("defines %" + std::to_string(id) + (earlier ? " again" : ", which is out of bounds"));
    }
    if (id >= definitions_.size()) definitions_.resize(id + 1);
  }

  void declare() {
    if (instructions_.size() == kMaxInstructions) failPastLimit(kMaxInstructions, "instructions");
    if (length() == 0) fail("has a length of zero");
    if (length() > words_.size() - offset_) fail("runs past the end of the module");
    const auto body = words_.subspan(offset_ + 1, length() - 1);
    const OpInfo* info = findOp(opcode());
    const size_t resultWords = info ? info->hasType + info->hasResult : 0;
    if (info && body.size() < resultWords + info->requiredOperands) fail("has too few operands");

    Instruction* instruction = module_.allocate(opcode(), body.size() - resultWords);
    instructions_.push_back(instruction);
    if (!info) return guessResult(instruction, body);
    if (info->hasType) {
      Instruction* type = require(body[0]);
      if (!isType(type) && !type->isUnknown()) fail("has a result type that is not a type");
      instruction->setType(type);
    }
    if (info->hasResult) define(instruction, body[resultWords - 1]);
  }

  // Known instructions may use an unknown one's result, so it needs an identity. The guess changes
  // nothing that is written back.
  void guessResult(Instruction* instruction, std::span<const Word> body) {
    Instruction* type = body.size() >= 2 ? find(body[0]) : nullptr;
    if (type && (isType(type) || type->isUnknown()) && isFree(body[1])) {
      instruction->setType(type);
      define(instruction, body[1]);
    } else if (!body.empty() && isFree(body[0])) {
      define(instruction, body[0]);
    }
  }

  // Returns false for an annotation whose target was stripped, which drivers ignore too.
  bool resolve(Instruction* instruction) {
    const std::span<Operand> operands = instruction->operands();
    const auto words = words_.subspan(offset_ + length() - operands.size(), operands.size());
    if (instruction->isAnnotation() && words[0] < module_.header().bound && !find(words[0])) {
      return false;
    }
    const OpInfo* info = findOp(instruction->op());
    if (info && words.size() <= info->plainWords && !instruction->is(spv::OpExtInst)) {
      for (size_t i = 0; i < words.size(); ++i) {
        operands[i].set(info->idMask >> i & 1 ? Arg(require(words[i])) : Arg(words[i]));
      }
    } else {
      decode(instruction, words);
    }
    return true;
  }

  void decode(Instruction* instruction, std::span<const Word> words) {
    const std::span<Operand> operands = instruction->operands();
    if (!decodeOperands(instruction->op(), words, layoutSource(instruction, words), fields_)) {
      fail("ends in the middle of an operand");
    }
    for (const Field& field : fields_) {
      if (field.category == Category::Raw) Module::setFirstRawOperand(instruction, field.first);
      for (size_t i = field.first; i < size_t{field.first} + field.count; ++i) {
        Instruction* value = nullptr;
        if (field.category == Category::Id) {
          value = require(words[i]);
        } else if (field.category == Category::Raw && mayHideIds(instruction) &&
                   words[i] != instruction->id()) {
          value = find(words[i]);
        }
        operands[i].set(value ? Arg(value) : Arg(words[i]));
      }
    }
  }

  const Instruction* layoutSource(const Instruction* instruction, std::span<const Word> words) {
    if (instruction->is(spv::OpSwitch)) return require(words[0]);
    if (!instruction->is(spv::OpExtInst)) return nullptr;
    const Instruction* set = require(words[0]);
    if (!set->is(spv::OpExtInstImport) || !set->list()) fail("names no imported set");
    return set;
  }

  void place(Instruction* instruction) {
    if (instruction->is(spv::OpLine) || instruction->is(spv::OpNoLine)) {
      instruction->setLine(afterLine_ ? line_ : nullptr);
      line_ = instruction;
      afterLine_ = true;
      return;
    }
    instruction->setLine(line_);
    afterLine_ = false;
    if (function_) {
      placeInFunction(instruction);
    } else {
      placeAtTopLevel(instruction);
    }
  }

  void placeInFunction(Instruction* instruction) {
    if (instruction->is(spv::OpLabel)) {
      closeBlock();
      block_ = instruction->asBlock();
      function_->blockList().append(instruction);
    } else if (instruction->is(spv::OpFunctionEnd)) {
      closeBlock();
      function_->epilogue().append(instruction);
      function_ = nullptr;
    } else if (instruction->is(spv::OpFunction)) {
      fail("is inside another function");
    } else if (block_) {
      if (isType(instruction) || instruction->isAnnotation()) fail("is inside a function");
      block_->body().append(instruction);
      if (isTerminator(instruction)) {
        checkTargets(instruction);
        block_ = nullptr;
        line_ = nullptr;
      }
    } else if (function_->blockList().empty() && instruction->is(spv::OpFunctionParameter)) {
      function_->parameters().append(instruction);
    } else if (isDebugInfo(instruction)) {
      instruction->erase();  // Some compilers leave scopes between blocks, where they mean nothing.
    } else {
      fail("is outside any block");
    }
  }

  void closeBlock() {
    // A block may end in a terminator that is newer than this build.
    if (block_ && (block_->body().empty() || !block_->body().back()->isUnknown())) {
      fail("follows a block that has no terminator");
    }
    block_ = nullptr;
  }

  void checkTargets(const Instruction* terminator) const {
    const bool hasSelector = selectorOf(terminator) != nullptr;
    if (!hasSelector && !terminator->is(spv::OpBranch)) return;
    for (const Operand& operand : terminator->operands(hasSelector ? 1 : 0)) {
      const Instruction* target = operand.value();
      if (target && !operand.isRaw() && !target->is(spv::OpLabel)) fail("branches to a non-label");
    }
  }

  void placeAtTopLevel(Instruction* instruction) {
    InstructionList& functions = module_.section(Section::Functions);
    if (instruction->is(spv::OpFunction)) {
      function_ = instruction->asFunction();
      return functions.append(instruction);
    }
    if (const std::optional<Section> fixed = fixedSection(instruction)) {
      section_ = *fixed;
      if (section_ == Section::Globals) checkDefinedEarlier(instruction);
      if (isComposite(instruction) || instruction->is(spv::OpTypeRuntimeArray)) {
        checkDepth(instruction);
      }
      hasGroups_ |= instruction->is(spv::OpDecorationGroup);
    } else if (!mayBeGlobal(instruction)) {
      fail("is outside any function");
    } else if (!functions.empty() && !isVariable(instruction)) {
      return functions.back()->asFunction()->epilogue().append(instruction);
    } else if (instruction->id() != 0) {
      section_ = Section::Globals;
    }
    module_.section(section_).append(instruction);
  }

  static bool mayBeGlobal(const Instruction* instruction) {
    const OpInfo* info = findOp(instruction->op());
    return !info || (info->opClass == OpClass::Other && !instruction->is(spv::OpFunctionEnd) &&
                     !instruction->is(spv::OpFunctionParameter));
  }

  // This keeps types and constants free of cycles, except through pointers.
  void checkDefinedEarlier(const Instruction* instruction) const {
    for (const Operand& operand : instruction->operands()) {
      const Instruction* value = operand.value();
      if (!value || operand.isRaw() || value->list() || value->is(spv::OpTypePointer)) continue;
      if (!instruction->is(spv::OpTypeForwardPointer) && !value->isUnknown()) {
        fail("uses " + value->describe() + " before its definition");
      }
    }
  }

  void checkDepth(const Instruction* type) {
    static_assert(kMaxTypeDepth <= UINT8_MAX);
    depths_.resize(definitions_.size());
    uint8_t deepest = 0;
    for (const Operand& part : type->operands()) {
      if (part.value() && !part.isRaw()) deepest = std::max(deepest, depths_[part.word()]);
    }
    if (deepest == kMaxTypeDepth) failPastLimit(kMaxTypeDepth, "nested types");
    depths_[type->id()] = deepest + 1;
  }

  std::span<const Word> words_;
  Module& module_;
  size_t offset_ = 0;
  std::vector<Instruction*> instructions_;
  std::vector<Instruction*> definitions_;
  std::vector<Field> fields_;
  std::vector<uint8_t> depths_;  // Of types, by id.

  Section section_ = Section::Capabilities;
  Function* function_ = nullptr;
  Block* block_ = nullptr;
  Instruction* line_ = nullptr;
  bool afterLine_ = false;
  bool hasGroups_ = false;
};

}  // namespace

std::unique_ptr<Module> readOrFail(std::span<const Word> words) {
  if (words.size() < kHeaderWords) malformed("it is shorter than a SPIR-V header");
  if (words.size_bytes() > kMaxModuleBytes) {
    unsupported("the module is larger than " + std::to_string(kMaxModuleBytes >> 20) + " MiB");
  }
  std::vector<Word> swapped;
  if (words[0] == __builtin_bswap32(spv::MagicNumber)) {
    swapped.reserve(words.size());
    for (const Word word : words) swapped.push_back(__builtin_bswap32(word));
    words = swapped;
  }
  if (words[0] != spv::MagicNumber) malformed("it does not start with SPIR-V's magic number");

  const Module::Header header{words[1], words[2], words[3], words[4]};
  if (header.version >> 16 != 1) malformed("its major version is not 1");
  if (header.bound > kMaxIdBound) {
    malformed("its id bound " + std::to_string(header.bound) + " is past the limit of " +
              std::to_string(kMaxIdBound));
  }
  auto module = std::make_unique<Module>(header, words.size());
  Reader(words, *module).run();
  return module;
}

Result<std::unique_ptr<Module>> read(std::span<const Word> words) {
  return attempt([&] { return readOrFail(words); });
}

}  // namespace underpass::ir::spirv
