#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/module.h"

namespace underpass::ir {

// A view of OpEntryPoint, with its execution modes.
class EntryPoint {
 public:
  EntryPoint(Module& module, Instruction* declaration)
      : module_(&module), declaration_(declaration) {}
  static EntryPoint add(Module& module, spv::ExecutionModel stage, Function* function,
                        std::string_view name);

  Module& module() const { return *module_; }
  Instruction* declaration() const { return declaration_; }
  spv::ExecutionModel stage() const;
  Function* function() const { return declaration_->value(1)->asFunction(); }
  std::string name() const { return declaration_->string(2); }

  std::vector<Instruction*> interfaceList() const;
  void setInterfaceList(const std::vector<Instruction*>& variables) const;
  // Makes the list what the module's SPIR-V version asks for. Inputs and outputs that are listed
  // but unused stay, since the neighbouring stage may count on them.
  void completeInterfaceList() const;

  // The mode's first parameter (0 if it takes none), or nothing if it is not set.
  std::optional<Word> mode(spv::ExecutionMode which) const;
  void setMode(spv::ExecutionMode which, const Args& parameters = {}) const;
  bool removeMode(spv::ExecutionMode which) const;

  // A snapshot of every instruction that it can run.
  std::vector<Instruction*> instructions() const;

 private:
  size_t firstInterfaceOperand() const;
  Instruction* findMode(spv::ExecutionMode which) const;

  Module* module_;
  Instruction* declaration_;
};

std::vector<EntryPoint> entryPoints(Module& module);
EntryPoint findEntryPoint(Module& module, spv::ExecutionModel stage, std::string_view name);

// "vertex", "tessellation_control" and so on.
std::string stageName(spv::ExecutionModel stage);

}  // namespace underpass::ir
