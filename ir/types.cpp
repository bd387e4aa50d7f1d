#include "ir/types.h"

#include "ir/constants.h"
#include "ir/error.h"
#include "ir/fold.h"

namespace underpass::ir {
namespace {

const Instruction* pointerTypeOf(const Instruction* pointer) {
  if (!isPointer(pointer)) malformed(pointer->describe() + " is used as a pointer");
  return pointer->type();
}

}  // namespace

Instruction* voidType(Module& module) { return module.intern(spv::OpTypeVoid, nullptr); }
Instruction* boolType(Module& module) { return module.intern(spv::OpTypeBool, nullptr); }
Instruction* intType(Module& module) { return module.intern(spv::OpTypeInt, nullptr, {32, 1}); }
Instruction* uintType(Module& module) { return module.intern(spv::OpTypeInt, nullptr, {32, 0}); }
Instruction* floatType(Module& module) { return module.intern(spv::OpTypeFloat, nullptr, {32}); }

Instruction* vectorType(Module& module, Instruction* scalar, Word count) {
  return count == 1 ? scalar : module.intern(spv::OpTypeVector, nullptr, {scalar, count});
}

Instruction* arrayType(Module& module, Instruction* element, Word length) {
  return module.intern(spv::OpTypeArray, nullptr, {element, uintConstant(module, length)});
}

Instruction* pointerType(Module& module, spv::StorageClass storage, Instruction* pointee) {
  return module.intern(spv::OpTypePointer, nullptr, {storage, pointee});
}

Instruction* functionType(Module& module, Instruction* result,
                          const std::vector<Instruction*>& parameters) {
  Args args{result};
  args.insert(args.end(), parameters.begin(), parameters.end());
  return module.intern(spv::OpTypeFunction, nullptr, args);
}

Instruction* pointeeType(const Instruction* pointer) { return pointerTypeOf(pointer)->value(1); }

spv::StorageClass storageClass(const Instruction* pointer) {
  return static_cast<spv::StorageClass>(pointerTypeOf(pointer)->literal(0) & spv::StorageClassMax);
}

bool isPointer(const Instruction* value) {
  return value->hasType() && value->type()->is(spv::OpTypePointer);
}

bool isFloat32(const Instruction* type) {
  return type->is(spv::OpTypeFloat) && type->size() == 1 && type->literal(0) == 32;
}

bool isComposite(const Instruction* type) {
  return type->is(spv::OpTypeStruct) || type->is(spv::OpTypeArray) || type->is(spv::OpTypeVector) ||
         type->is(spv::OpTypeMatrix);
}

Instruction* scalarType(Instruction* type) {
  return type->is(spv::OpTypeVector) ? type->value(0) : type;
}

Word componentCount(const Instruction* type) {
  return type->is(spv::OpTypeVector) ? type->literal(1) : 1;
}

Instruction* elementType(const Instruction* composite, Word index) {
  if (!isComposite(composite) && !composite->is(spv::OpTypeRuntimeArray)) {
    malformed(composite->describe() + " is indexed but has no elements");
  }
  return composite->value(composite->is(spv::OpTypeStruct) ? index : 0);
}

Word elementCount(Module& module, const Instruction* composite) {
  if (!isComposite(composite)) malformed(composite->describe() + " has no length");
  if (composite->is(spv::OpTypeStruct)) return static_cast<Word>(composite->size());
  if (!composite->is(spv::OpTypeArray)) return composite->literal(1);

  const std::optional<Word> length = indexValue(defaultValue(module, composite->value(1)));
  if (!length) unsupported("the length of " + composite->describe() + " cannot be worked out");
  if (*length == 0) malformed(composite->describe() + " has a length of zero");
  return *length;
}

}  // namespace underpass::ir
