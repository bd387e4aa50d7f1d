#pragma once

#include "ir/access.h"
#include "passes/prepass/layout.h"
#include "passes/prepass/uint.h"

namespace underpass::passes::prepass {

// A part of a record.
struct Cursor {
  Uint slot;
  ir::Word component;
  bool isPacked;
  std::optional<Uint> word;  // Further on by this many, which only the shader knows.

  // The place in the record that starts at slot `record`.
  static Cursor at(Uint record, const Layout& layout, const Place& place) {
    return {record + layout.slotOf(place.key), place.component, place.isPacked};
  }
  // Follows an access chain's indices, keeping them in range.
  Cursor follow(ir::Instruction* type, std::span<ir::Instruction* const> path) const;
};

// Reads and writes what lies at a device address, as words, slots or a shader's own types.
class Memory {
 public:
  using Base = std::function<ir::Instruction*(ir::Builder&)>;  // Gives the address, as two words.

  // `isShared`: invocations read each other's writes, after a barrier.
  Memory(ir::Module& module, Base base, bool isWritten, bool isShared = false);

  Uint loadWord(Uint index) const;
  void storeWord(Uint index, Uint value) const;
  ir::Instruction* loadSlot(Uint index) const;

  // Numbers narrower than 32 bits are kept widened.
  ir::Instruction* load(const Cursor& cursor, ir::Instruction* type) const;
  // Vector by vector, which needs no arithmetic on 16-bit numbers.
  void loadInto(const Cursor& cursor, ir::Instruction* pointer) const;
  void store(const Cursor& cursor, ir::Instruction* value) const;

 private:
  ir::Instruction* pointer(ir::Instruction* view, Uint index) const;
  ir::Args accessOf(ir::Args operands, ir::Word alignment) const;
  std::vector<ir::Instruction*> loadWords(const Cursor& cursor, ir::Word count) const;
  void storeWords(const Cursor& cursor, const std::vector<ir::Instruction*>& words) const;

  Base base_;
  ir::Instruction* words_;
  ir::Instruction* slots_;
  bool isNonPrivate_;
};

// An integer of any type.
Uint asUint(ir::Builder& b, ir::Instruction* index);
bool usesVulkanMemoryModel(const ir::Module& module);

}  // namespace underpass::passes::prepass
