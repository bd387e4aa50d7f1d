#include "passes/edit/initializers.h"

#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/error.h"
#include "ir/types.h"

namespace underpass::passes {

using namespace ir;

namespace {

// Far more than any input or output has.
constexpr Word kMostParts = 4096;

}  // namespace

Instruction* initializerOf(const Instruction* variable) {
  return variable->size() > 1 ? variable->value(1) : nullptr;
}

Instruction* partOf(Module& module, Instruction* constant, Word index) {
  Instruction* type = elementType(constant->type(), index);
  switch (constant->op()) {
    case spv::OpUndef:
    case spv::OpConstantNull: return nullConstant(module, type);
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite: return constant->value(index);
    case spv::OpConstantCompositeReplicateEXT:
    case spv::OpSpecConstantCompositeReplicateEXT: return constant->value(0);
    default: break;
  }
  if (!isConstant(constant)) malformed(constant->describe() + " is an initializer but no constant");
  return module.add(Section::Globals, spv::OpSpecConstantOp, type,
                    {spv::OpCompositeExtract, constant, index});
}

Instruction* composeConstant(Module& module, Instruction* type,
                             const std::function<Instruction*(Word)>& part) {
  const Word count = elementCount(module, type);
  if (count > kMostParts) unsupported("an initializer has too many parts");
  Args parts;
  bool canVary = false;
  for (Word i = 0; i < count; ++i) {
    parts.emplace_back(part(i));
    canVary |= isSpecConstant(parts.back().value);
  }
  return canVary ? module.add(Section::Globals, spv::OpSpecConstantComposite, type, parts)
                 : module.intern(spv::OpConstantComposite, type, parts);
}

}  // namespace underpass::passes
