#pragma once

#include <map>

#include "passes/core/stage.h"
#include "passes/edit/insert_code.h"
#include "passes/prepass/contract.h"
#include "passes/prepass/memory.h"

namespace underpass::passes::prepass {

// A shader before the rasterizer, on its way to being a compute shader. All its inputs and outputs
// become Private variables, which the stage then ties to records or fills.
class Kernel {
 public:
  // `isShared`: its invocations read each other's outputs.
  explicit Kernel(Stage& stage, bool isShared = false);

  ir::Module& module() const { return *stage_.module; }
  const Memory& heap() const { return heap_; }
  // A word of the Launch, and of the job's State, by its offset in bytes.
  Uint launch(ir::Builder& b, size_t offset) const;
  Uint state(ir::Builder& b, size_t offset) const;
  Uint stream(ir::Builder& b, uint which, size_t offset) const;
  ir::Instruction* builtIn(ir::Builder& b, spv::BuiltIn which) const;

  // Sends the accesses to inputs or outputs straight to their records. `vertex` is empty for an
  // item that is not per vertex.
  using Locate = std::function<Cursor(ir::Builder&, const Place&, std::optional<Uint> vertex)>;
  void redirect(bool outputs, const Locate& locate);
  // Gives a built-in input its value, which is computed only if the shader reads it.
  void provide(ir::Builder& b, spv::BuiltIn which, const std::function<ir::Instruction*()>& value);
  // Copies the outputs that the layout has room for.
  void storeOutputs(Uint record, const Layout& layout) const;

  // Makes the new entry point. For each number below the grid's count it runs `body`, which calls
  // `runShader`. With a `groupSize`, whole groups are numbered.
  using Body = std::function<void(ir::Builder&, Uint number)>;
  void wrap(uint grid, const Body& body, std::optional<ir::Word> groupSize = {});
  void runShader(ir::Builder& b) const { b.call(shader_); }

 private:
  struct Variable {
    ir::InterfaceItem item;
    std::optional<Place> place;
    ir::Instruction* shadow;
    bool isProvided = false;
  };

  void becomeCompute(ir::Function* main, ir::Word groupSize) const;

  Stage& stage_;
  ir::Function* shader_;
  std::vector<Variable> variables_;
  ir::Instruction* launch_;
  Memory heap_;
};

}  // namespace underpass::passes::prepass
