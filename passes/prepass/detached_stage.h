#pragma once

#include "passes/prepass/memory.h"

namespace underpass::passes::prepass {

// A shader before the rasterizer, on its way to being a function that other code calls. All its
// inputs and outputs become Private variables, which that code ties to records or fills.
class DetachedStage {
 public:
  // With `constants`, it reads a copy of its push constants at that address.
  DetachedStage(const ir::EntryPoint& entry, const Memory::Base& constants, bool inCompute);

  const ir::EntryPoint& entry() const { return entry_; }
  ir::Module& module() const { return entry_.module(); }

  // Sends the accesses to inputs or outputs straight to their records. `vertex` is empty for an
  // item that is not per vertex.
  using Locate = std::function<Cursor(ir::Builder&, const Place&, std::optional<Uint> vertex)>;
  void redirect(bool outputs, const Locate& locate);
  // Zink 22.3 spells a dynamic index as a tree of loads, and lavapipe 22.3 takes quadratic time to
  // compile loads through addresses. So a shader with hundreds of them does better with a copy.
  bool prefersCopiedInputs() const;
  // Redirects the inputs, or copies them here if it prefers that and their number is known.
  void tieInputs(ir::Builder& b, std::optional<ir::Word> vertices, const Locate& locate);
  // Gives a built-in input its value, which is computed only if the shader reads it.
  void provide(ir::Builder& b, spv::BuiltIn which, const std::function<ir::Instruction*()>& value);
  // Copies the outputs that the record has room for.
  void storeOutputs(const Record& record) const;
  void runShader(ir::Builder& b) const { b.call(shader_); }
  // Removes its entry point. The execution modes that are not about its stage go to `heir`, if any.
  void dissolve(ir::Function* heir) const;

 private:
  struct Variable {
    ir::InterfaceItem item;
    std::optional<Place> place;
    ir::Instruction* shadow;
    bool isProvided = false;
  };

  ir::EntryPoint entry_;
  ir::Function* shader_;
  std::vector<Variable> variables_;
};

// Those that do not say what kind of stage it is, such as the ones for floating-point numbers.
std::vector<ir::Instruction*> generalModes(const ir::Function* shader);
// The push constant variables that it uses.
std::vector<ir::Instruction*> pushConstantsOf(const ir::EntryPoint& entry);

}  // namespace underpass::passes::prepass
