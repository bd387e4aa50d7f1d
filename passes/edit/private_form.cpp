#include "passes/edit/private_form.h"

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/error.h"
#include "ir/limits.h"
#include "ir/types.h"
#include "passes/edit/initializers.h"
#include "passes/edit/narrow_numbers.h"

namespace underpass::passes {

using namespace ir;

Instruction* PrivateForm::typeFor(Instruction* type) {
  if (const auto found = types_.find(type); found != types_.end()) return found->second;
  return types_[type] = makeType(type);
}

Instruction* PrivateForm::makeType(Instruction* type) {
  if (!isComposite(type) || type->is(spv::OpTypeVector)) {
    return isStorageOnly(module_, type) ? widened(module_, type) : type;
  }
  bool differs = false;
  for (const Instruction* annotation : type->annotations())
    differs |= Decoration::matches(annotation);
  const bool isStruct = type->is(spv::OpTypeStruct);
  Args args = type->args();
  for (Word i = 0; i < (isStruct ? args.size() : 1); ++i) {
    Instruction* part = typeFor(elementType(type, i));
    differs |= part != args[i].value;
    args[i] = part;
  }
  if (!differs) return type;
  return isStruct ? module_.add(Section::Globals, spv::OpTypeStruct, nullptr, args)
                  : module_.intern(type->op(), nullptr, args);
}

void PrivateForm::spend() {
  if (++work_ > kMaxExpansion) unsupported("converting inputs and outputs takes too much code");
}

Instruction* PrivateForm::convert(Builder& b, Instruction* value, Instruction* type) {
  spend();
  if (value->type() == type) return value;
  if (!isComposite(type) || type->is(spv::OpTypeVector)) return convertWidth(b, value, type);
  Args parts;
  const Word count = elementCount(module_, type);
  for (Word i = 0; i < count; ++i) {
    parts.emplace_back(convert(b, b.extract(value, i), elementType(type, i)));
  }
  return b.emit(spv::OpCompositeConstruct, type, parts);
}

Instruction* PrivateForm::convertConstant(Instruction* constant, Instruction* type) {
  spend();
  if (constant->type() == type) return constant;
  if (constant->is(spv::OpConstantNull)) return nullConstant(module_, type);
  return composeConstant(module_, type, [&](Word i) {
    return convertConstant(partOf(module_, constant, i), elementType(type, i));
  });
}

}  // namespace underpass::passes
