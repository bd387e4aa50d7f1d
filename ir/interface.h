#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/annotations.h"
#include "ir/entry_point.h"

namespace underpass::ir {

// One input or output: a lone variable, or a member of a block.
struct InterfaceItem {
  Instruction* variable = nullptr;
  std::optional<Word> member;
  std::string name;
  bool isOutput = false;
  // What one vertex holds, without the outer array of stages that see several vertices.
  Instruction* type = nullptr;
  bool perVertex = false;

  std::optional<Word> builtIn;
  std::optional<Word> location;
  Word component = 0;
  Word locationCount = 0;

  // Whether the entry point's call tree can do so. An initializer counts as a write.
  bool read = false;
  bool written = false;

  // The member's own, then those that it inherits from the variable.
  std::vector<Decoration> decorations;
  std::optional<Word> decoration(spv::Decoration kind) const;
};

class Interface {
 public:
  explicit Interface(const EntryPoint& entry);

  const std::vector<InterfaceItem>& items() const { return items_; }
  // Null if it is not declared.
  const InterfaceItem* input(spv::BuiltIn builtIn) const { return find(builtIn, false); }
  const InterfaceItem* output(spv::BuiltIn builtIn) const { return find(builtIn, true); }

 private:
  const InterfaceItem* find(spv::BuiltIn builtIn, bool isOutput) const;

  std::vector<InterfaceItem> items_;
};

bool isInterfaceVariable(const Instruction* value);

// The items of one Input or Output variable. Accesses count in every function of the module.
std::vector<InterfaceItem> itemsOf(Module& module, Instruction* variable, bool perVertex);

// Does this stage see an array of this variable, with an element for each vertex?
bool isPerVertex(spv::ExecutionModel stage, const Instruction* variable);

}  // namespace underpass::ir
