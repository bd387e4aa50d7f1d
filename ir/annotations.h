#pragma once

#include <optional>
#include <string>

#include "ir/module.h"

// Names and decorations. They live on their target, and are erased with it.
namespace underpass::ir {

// A view of OpDecorate, OpMemberDecorate and their string and id forms.
struct Decoration {
  Instruction* instruction;

  static bool matches(const Instruction* annotation);
  std::optional<Word> member() const;
  Word kind() const;
  // Its first parameter, or 0 if it has none.
  Word parameter() const;
  // Its kind and parameters.
  Args args() const;
};

// The decoration's first parameter (0 if it takes none), or nothing if the target lacks it.
std::optional<Word> decoration(const Instruction* target, spv::Decoration kind);
void decorate(Module& module, Instruction* target, const Args& kindAndParameters);
bool removeDecoration(Instruction* target, spv::Decoration kind);
// Erases all but its name.
void removeDecorations(Instruction* target);

// The member that a member name or member decoration is about.
std::optional<Word> annotatedMember(const Instruction* annotation);
void copyAnnotations(Module& module, const Instruction* from, Instruction* to);

// What an OpName or OpMemberName says, up to kMaxNameBytes.
std::string nameIn(const Instruction* annotation);
// Empty if it has none.
std::string nameOf(const Instruction* target);
void setName(Module& module, Instruction* target, std::string_view name);

// Replaces decoration groups by plain decorations on their targets.
void expandDecorationGroups(Module& module);

}  // namespace underpass::ir
