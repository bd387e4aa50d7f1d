#pragma once

#include <optional>

#include "ir/module.h"

namespace underpass::ir {

// Each returns the module's one such type. Numbers are 32 bits wide.
Instruction* voidType(Module& module);
Instruction* boolType(Module& module);
Instruction* intType(Module& module);
Instruction* uintType(Module& module);
Instruction* floatType(Module& module);
// A count of 1 gives the scalar itself.
Instruction* vectorType(Module& module, Instruction* scalar, Word count);
Instruction* arrayType(Module& module, Instruction* element, Word length);
Instruction* pointerType(Module& module, spv::StorageClass storage, Instruction* pointee);
Instruction* functionType(Module& module, Instruction* result,
                          const std::vector<Instruction*>& parameters);

// Of a pointer value, such as a variable.
Instruction* pointeeType(const Instruction* pointer);
spv::StorageClass storageClass(const Instruction* pointer);
bool isPointer(const Instruction* value);

bool isFloat32(const Instruction* type);
bool isComposite(const Instruction* type);
// The scalar type of a scalar or vector type, and how many it holds.
Instruction* scalarType(Instruction* type);
Word componentCount(const Instruction* type);
// The type of a member, element, column or component.
Instruction* elementType(const Instruction* composite, Word index = 0);
// How many of those it has. A specialization constant counts with its default value.
Word elementCount(Module& module, const Instruction* composite);

}  // namespace underpass::ir
