#pragma once

#include "ir/access.h"
#include "passes/edit/uint.h"
#include "passes/prepass/layout.h"

namespace underpass::passes::prepass {

class Memory;

// A part of a record.
struct Cursor {
  const Memory* memory;
  Uint slot;
  ir::Word component;
  bool isPacked;
  std::optional<Uint> word;  // Further on by this many, which only the shader knows.

  // Follows an access chain's indices, keeping them in range.
  Cursor follow(ir::Instruction* type, std::span<ir::Instruction* const> path) const;

  // Numbers narrower than 32 bits are kept widened.
  ir::Instruction* load(ir::Instruction* type) const;
  // Vector by vector, which needs no arithmetic on 16-bit numbers.
  void loadInto(ir::Instruction* pointer) const;
  void store(ir::Instruction* value) const;
};

// A vertex, or a patch.
struct Record {
  const Memory& memory;
  Uint slot;
  const Layout& layout;

  Cursor at(const Place& place) const {
    return {&memory, slot + layout.slotOf(place.key), place.component, place.isPacked};
  }
};

// Words and slots, at a device address or in a variable of the invocation's own.
class Memory {
 public:
  using Base = std::function<ir::Instruction*(ir::Builder&)>;  // Gives the address, as two words.

  // `isShared`: invocations read each other's writes, after a barrier.
  Memory(ir::Module& module, Base base, bool isWritten, bool isShared = false);
  Memory(ir::Module& module, std::string_view name, ir::Word slots);
  // The same kind, at another address.
  Memory at(Base base) const;
  Memory at(ir::Instruction* address) const;

  Uint loadWord(Uint index) const;
  void storeWord(Uint index, Uint value) const;
  ir::Instruction* loadSlot(Uint index) const;
  void storeSlot(Uint index, ir::Instruction* value) const;

 private:
  ir::Instruction* pointer(Uint index, bool isSlot) const;
  ir::Args accessOf(ir::Args operands, ir::Word alignment) const;

  Base base_;
  ir::Instruction* variable_ = nullptr;
  ir::Instruction* words_ = nullptr;
  ir::Instruction* slots_ = nullptr;
  bool isNonPrivate_ = false;
};

// An integer of any type.
Uint asUint(ir::Builder& b, ir::Instruction* index);
bool usesVulkanMemoryModel(const ir::Module& module);

}  // namespace underpass::passes::prepass
