#pragma once

#include <map>
#include <unordered_map>

#include "ir/annotations.h"
#include "ir/entry_point.h"
#include "passes/core/robustness.h"
#include "passes/edit/uint.h"

namespace underpass::passes {

// Null unless the variable is in a set that has one.
const DescriptorTable* tableOf(const Robustness& robustness, const ir::Instruction* variable);

// How the matrices in a member of a struct lie.
struct MatrixLayout {
  ir::Word stride = 0;
  bool isRowMajor = false;
};
struct MemberLayout {
  ir::Word offset = 0;
  MatrixLayout matrix;
};

// What a pointer into a buffer, or an image, stands for.
struct Place {
  ir::Instruction* word = nullptr;  // Its descriptor's, from the table.
  uint64_t offset = 0;              // In bytes. The two parts add up.
  ir::Instruction* moreOffset = nullptr;
  MatrixLayout matrix;
  bool isStorage = false;
  // If the only index that is not constant is one into the buffer's runtime array.
  ir::Instruction* runtimeIndex = nullptr;
  const ir::Instruction* runtimeArray = nullptr;
};

// Follows each descriptor from its variable to its uses, through calls and choices too. It adds the
// code that computes their places, and the driver removes what no check needs.
class Places {
 public:
  Places(const ir::EntryPoint& entry, const Robustness& robustness,
         const std::vector<ir::Instruction*>& variables);

  // Calls `visit` with each instruction in order, when the places of its operands are known. That
  // may add code before the instruction.
  void follow(const std::function<void(ir::Instruction*)>& visit);
  // Nothing if it has no descriptor with a word.
  std::optional<Place> find(ir::Instruction* value);

  ir::Module& module() const { return entry_.module(); }
  const MemberLayout& memberOf(const ir::Instruction* structure, ir::Word index);
  // Of the elements of a composite that is no struct.
  static ir::Word strideOf(const ir::Instruction* type, MatrixLayout matrix);

 private:
  void define(ir::Instruction* it);
  void refuseUnknownUse(const ir::Instruction* it) const;
  void defineChain(ir::Instruction* chain);
  void descend(ir::Builder& b, Place& place, ir::Instruction*& type, ir::Instruction* index);
  std::optional<Place> ofDescriptor(ir::Builder& b, ir::Instruction* variable, Uint element);
  ir::Instruction* tableVariable(const ir::Instruction* variable);
  bool isFollowed(const ir::Instruction* type) const;

  // A place travels as its word and its offset.
  ir::Instruction* pack(ir::Builder& b, ir::Instruction* value);
  void unpack(ir::Builder& b, const ir::Instruction* value, ir::Instruction* packed);
  // Holds the place of a parameter, of a function's result, or of a pointer in a variable.
  ir::Instruction* carrierOf(const ir::Instruction* holder);

  ir::EntryPoint entry_;
  const Robustness& robustness_;
  ir::Function* function_ = nullptr;
  std::unordered_map<const ir::Instruction*, Place> places_;  // In that function.
  std::vector<std::pair<ir::Instruction*, ir::Instruction*>> phis_;
  std::unordered_map<const ir::Instruction*, ir::Instruction*> carriers_;
  std::unordered_map<const ir::Instruction*, std::vector<MemberLayout>> members_;
  std::map<const DescriptorTable*, ir::Instruction*> tables_;
};

ir::Instruction* withoutCopies(ir::Instruction* value);
bool isBufferPointer(const ir::Instruction* type);
// An index of any width. One that does not fit is the largest.
Uint asIndex(ir::Builder& b, ir::Instruction* index);
// The same value in a scalar type.
ir::Instruction* asNumber(Uint value, ir::Instruction* type);
Uint addSaturating(Uint a, Uint b);

}  // namespace underpass::passes
