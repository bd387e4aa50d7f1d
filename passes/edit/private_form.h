#pragma once

#include <unordered_map>

#include "ir/builder.h"

namespace underpass::passes {

// The form that an input or output takes in a Private variable, which may have no strides, blocks
// or offsets, and no numbers that the shader can only store.
class PrivateForm {
 public:
  explicit PrivateForm(ir::Module& module) : module_(module) {}

  ir::Instruction* typeFor(ir::Instruction* type);
  // Between a type and that one, in either direction.
  ir::Instruction* convert(ir::Builder& b, ir::Instruction* value, ir::Instruction* type);
  ir::Instruction* convertConstant(ir::Instruction* constant, ir::Instruction* type);

 private:
  ir::Instruction* makeType(ir::Instruction* type);
  void spend();

  ir::Module& module_;
  std::unordered_map<const ir::Instruction*, ir::Instruction*> types_;
  size_t work_ = 0;
};

}  // namespace underpass::passes
