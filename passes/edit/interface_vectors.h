#pragma once

#include "ir/builder.h"
#include "ir/interface.h"

namespace underpass::passes {

// A number, or a vector of numbers, inside an input or output.
struct InterfaceVector {
  const ir::InterfaceItem* item;
  std::vector<ir::Word> path;  // From the item down.
  ir::Instruction* type;
  ir::Word location;

  ir::Instruction* scalar() const;
  ir::Word width() const { return scalar()->literal(0); }
  bool isFloat() const { return scalar()->is(spv::OpTypeFloat); }
  bool isSigned() const { return !isFloat() && scalar()->literal(1) != 0; }

  // These two take and give 32-bit numbers, since a shader may be allowed to store 16-bit ones but
  // not to compute with them. `vertex` is for items that are per vertex.
  ir::Instruction* load(ir::Builder& b) const;
  void store(ir::Builder& b, ir::Instruction* value, ir::Instruction* vertex = nullptr) const;
  ir::Instruction* type32(ir::Module& module) const;
};

// Takes apart the arrays, matrices and structs of all items but built-ins. The result points into
// `interface`.
std::vector<InterfaceVector> vectorsOf(ir::Module& module, const ir::Interface& interface);

ir::Instruction* pointerTo(ir::Builder& b, const ir::InterfaceItem& item, ir::Instruction* vertex,
                           const std::vector<ir::Word>& path = {});

}  // namespace underpass::passes
