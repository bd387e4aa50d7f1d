#include "passes/edit/interface_vectors.h"

#include "ir/constants.h"
#include "ir/error.h"
#include "ir/types.h"

namespace underpass::passes {

using namespace ir;

namespace {

// Far past any device's limit.
constexpr size_t kMaxParts = 1 << 14;

struct Flattener {
  Module& module;
  std::vector<InterfaceVector> vectors;
  size_t parts = 0;

  // Leaves `next` at the location that follows.
  void add(InterfaceVector& next, Instruction* type) {
    if (++parts > kMaxParts) unsupported("the shader has too many inputs and outputs");
    if (isComposite(type) && !type->is(spv::OpTypeVector)) {
      const Word count = elementCount(module, type);
      for (Word i = 0; i < count; ++i) {
        next.path.push_back(i);
        add(next, elementType(type, i));
        next.path.pop_back();
      }
      return;
    }
    if (componentCount(type) > 4) malformed(type->describe() + " has too many components");
    next.type = type;
    const bool isNumber = next.isFloat() || next.scalar()->is(spv::OpTypeInt);
    if (isNumber) vectors.push_back(next);
    next.location += isNumber && next.width() == 64 && componentCount(type) > 2 ? 2 : 1;
  }
};

Instruction* convert(Builder& b, const InterfaceVector& vector, Instruction* value,
                     Instruction* type) {
  if (vector.width() == 32) return value;
  if (vector.isFloat()) return b.emit(spv::OpFConvert, type, {value});
  return b.emit(vector.isSigned() ? spv::OpSConvert : spv::OpUConvert, type, {value});
}

}  // namespace

Instruction* InterfaceVector::scalar() const { return scalarType(type); }

Instruction* InterfaceVector::type32(Module& module) const {
  if (width() == 32) return type;
  if (isFloat()) return vectorType(module, floatType(module), componentCount(type));
  return vectorType(module, isSigned() ? intType(module) : uintType(module), componentCount(type));
}

Instruction* InterfaceVector::load(Builder& b) const {
  Instruction* value = b.load(pointerTo(b, *item, nullptr, path));
  return convert(b, *this, value, type32(b.module()));
}

void InterfaceVector::store(Builder& b, Instruction* value, Instruction* vertex) const {
  Instruction* pointer = pointerTo(b, *item, vertex, path);
  b.store(pointer, convert(b, *this, value, type));
}

std::vector<InterfaceVector> vectorsOf(Module& module, const Interface& interface) {
  Flattener flattener{module};
  for (const InterfaceItem& item : interface.items()) {
    if (item.builtIn) continue;
    InterfaceVector next{.item = &item, .location = item.location.value_or(0)};
    flattener.add(next, item.type);
  }
  return std::move(flattener.vectors);
}

Instruction* pointerTo(Builder& b, const InterfaceItem& item, Instruction* vertex,
                       const std::vector<Word>& path) {
  std::vector<Instruction*> indices;
  if (vertex) indices.push_back(vertex);
  if (item.member) indices.push_back(uintConstant(b.module(), *item.member));
  for (const Word index : path) indices.push_back(uintConstant(b.module(), index));
  return b.access(item.variable, indices);
}

}  // namespace underpass::passes
