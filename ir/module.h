#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "ir/function.h"
#include "ir/instruction.h"

namespace underpass::ir {

// SPIR-V's logical layout, in order.
enum class Section {
  Capabilities,
  Extensions,
  Imports,
  MemoryModel,
  EntryPoints,
  ExecutionModes,
  Sources,
  Names,
  Processes,
  Decorations,
  Globals,  // Types, constants, variables and debug information.
  Functions,
};
inline constexpr size_t kSectionCount = static_cast<size_t>(Section::Functions) + 1;

constexpr Word spirvVersion(Word major, Word minor) { return major << 16 | minor << 8; }

// Whether `Module::intern` would give this type or constant for its operands.
bool isInternable(const Instruction* global);

// Owns every instruction, in one arena. Ids are never reused or renumbered.
class Module {
 public:
  struct Header {
    Word version = spirvVersion(1, 0);
    Word generator = 0;
    Word bound = 1;
    Word schema = 0;
  };

  Module();
  // `expectedWords` sizes the writer's buffer.
  Module(Header header, size_t expectedWords);
  ~Module();

  const Header& header() const { return header_; }
  size_t expectedWords() const { return expectedWords_; }
  InstructionList& section(Section which) { return sections_[static_cast<size_t>(which)]; }
  const InstructionList& section(Section which) const {
    return sections_[static_cast<size_t>(which)];
  }
  InstructionList& globals() { return section(Section::Globals); }
  auto functions() const { return section(Section::Functions).as<Function>(); }
  bool isGlobal(const Instruction* value) const {
    return value->list() == &section(Section::Globals);
  }

  // A new instruction that is in no list yet. It gets a fresh id if the operation has a result.
  Instruction* create(spv::Op op, Instruction* type, const Args& args = {});
  Instruction* add(Section where, spv::Op op, Instruction* type, const Args& args = {});
  // The undecorated type or constant with these operands, added if there is none.
  Instruction* intern(spv::Op op, Instruction* type, const Args& args = {});
  // Changes operation and operands in place, keeping id, uses and annotations.
  void rewrite(Instruction* instruction, spv::Op op, const Args& args);
  // Moves a global, and the globals that refer to it, behind everything it might now depend on.
  void moveToEnd(Instruction* global);

  bool hasCapability(spv::Capability capability) const;
  void addCapability(spv::Capability capability);
  bool removeCapability(spv::Capability capability);
  void addExtension(std::string_view name);
  Instruction* importSet(std::string_view name);

  // For the reader, which must create instructions before it can resolve their operands.
  Instruction* allocate(spv::Op op, size_t operandCount);
  static void setId(Instruction* instruction, Word id) { instruction->id_ = id; }
  static void setFirstRawOperand(Instruction* instruction, size_t index) {
    instruction->firstRaw_ = static_cast<uint16_t>(index);
  }

 private:
  struct Storage;

  void allocateOperands(Instruction* instruction, size_t count);

  Header header_;
  size_t expectedWords_;
  std::unique_ptr<Storage> storage_;
  std::array<InstructionList, kSectionCount> sections_;
};

}  // namespace underpass::ir
