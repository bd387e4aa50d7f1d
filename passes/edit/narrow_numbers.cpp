#include "passes/edit/narrow_numbers.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <unordered_set>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/error.h"
#include "ir/limits.h"
#include "ir/types.h"
#include "passes/edit/split_accesses.h"

namespace underpass::passes {
namespace {

using namespace ir;

constexpr Word kNarrowBytes = 2;

bool hasParts(const Instruction* type) { return isComposite(type) && !type->is(spv::OpTypeVector); }

bool holdsStorageOnly(const Module& module, Instruction* type,
                      std::unordered_set<const Instruction*>& seen) {
  if (!hasParts(type)) return isStorageOnly(module, type);
  if (!seen.insert(type).second) return false;
  for (Word i = 0; i < (type->is(spv::OpTypeStruct) ? type->size() : 1); ++i) {
    if (holdsStorageOnly(module, elementType(type, i), seen)) return true;
  }
  return false;
}

// A matrix, an array or a struct of such numbers cannot be taken apart or put together as a value.
class CopySplitter {
 public:
  explicit CopySplitter(Module& module) : module_(module) {}

  // Leaves alone what is not a load that is only stored.
  void split(Instruction* value) {
    for (size_t i = 0; i < kMaxTypeDepth && value->is(spv::OpCopyObject); ++i)
      value = value->value(0);
    std::unordered_set<const Instruction*> seen;
    if (!value->is(spv::OpLoad) || !hasParts(value->type()) ||
        !holdsStorageOnly(module_, value->type(), seen)) {
      return;
    }
    std::vector<Instruction*> copies{value};
    std::vector<Instruction*> stores;
    for (size_t i = 0; i < copies.size(); ++i) {
      for (const Operand* use : copies[i]->uses()) {
        Instruction* user = use->user();
        const bool isCopy = user->is(spv::OpCopyObject) && use->index() == 0;
        if (!isCopy && !(user->is(spv::OpStore) && use->index() == 1)) return;
        (isCopy ? copies : stores).push_back(user);
      }
    }
    Builder b = Builder::before(module_, value);
    std::vector<Instruction*> parts;
    forEachPart(b, value->value(0), [&](Instruction* part) {
      parts.push_back(b.emit(spv::OpLoad, pointeeType(part), aligned({part})));
    });
    for (Instruction* store : stores) {
      if (pointeeType(store->value(0)) != pointeeType(value->value(0))) {
        malformed(store->describe() + " copies between different types");
      }
      b = Builder::before(module_, store);
      size_t next = 0;
      forEachPart(b, store->value(0), [&](Instruction* part) {
        b.emit(spv::OpStore, nullptr, aligned({part, parts[next++]}));
      });
      store->erase();
    }
    for (; !copies.empty(); copies.pop_back()) copies.back()->erase();
  }

 private:
  static Args aligned(Args access) { return withAlignment(std::move(access), kNarrowBytes); }

  void forEachPart(Builder& b, Instruction* pointer, const std::function<void(Instruction*)>& use) {
    if (++work_ > kMaxExpansion) unsupported("copying 16-bit numbers takes too much code");
    if (!hasParts(pointeeType(pointer))) return use(pointer);
    const Word count = elementCount(module_, pointeeType(pointer));
    for (Word i = 0; i < count; ++i) forEachPart(b, b.element(pointer, i), use);
  }

  Module& module_;
  size_t work_ = 0;
};

// The float that a half float can hold, so that converting it is exact.
Instruction* roundedToHalf(Builder& b, Instruction* value, bool towardsZero) {
  Module& module = b.module();
  Instruction* type = value->type();
  const Word count = componentCount(type);
  Instruction* words = vectorType(module, uintType(module), count);
  auto bits = [&](Word word) { return splatConstant(module, uintConstant(module, word), count); };
  auto number = [&](float x) { return splatConstant(module, floatConstant(module, x), count); };
  auto power = [&](int exponent) { return bits(static_cast<Word>(127 + exponent) << 23); };

  Instruction* exponent = b.apply(spv::OpBitwiseAnd, b.bitcast(words, value), power(128));
  Instruction* bounded = b.glsl(GLSLstd450UClamp, words, {exponent, power(-14), power(15)});
  Instruction* step = b.apply(spv::OpISub, bounded, bits(10 << 23));
  Instruction* perStep = b.bitcast(type, b.apply(spv::OpISub, power(127), step));
  Instruction* finite =
      towardsZero ? b.glsl(GLSLstd450FClamp, type, {value, number(-65504), number(65504)}) : value;
  Instruction* steps = b.glsl(towardsZero ? GLSLstd450Trunc : GLSLstd450RoundEven, type,
                              {b.apply(spv::OpFMul, finite, perStep)});
  return b.select(b.compare(spv::OpIEqual, exponent, power(128)), value,
                  b.apply(spv::OpFMul, steps, b.bitcast(type, step)));
}

void spellOutRounding(Module& module, Instruction* stored) {
  const std::optional<Word> mode = decoration(stored, spv::DecorationFPRoundingMode);
  if (!mode || !stored->is(spv::OpFConvert) || scalarType(stored->type())->literal(0) != 16) return;
  if (componentCount(stored->type()) > 4)
    malformed(stored->describe() + " has too many components");
  removeDecoration(stored, spv::DecorationFPRoundingMode);
  Builder b = Builder::before(module, stored);
  Instruction* value = convertWidth(b, stored->value(0), widened(module, stored->type()));
  stored->operand(0).set(roundedToHalf(b, value, mode == spv::FPRoundingModeRTZ));
}

}  // namespace

bool isStorageOnly(const Module& module, Instruction* type) {
  const Instruction* scalar = scalarType(type);
  const bool isFloat = scalar->is(spv::OpTypeFloat);
  return (isFloat || scalar->is(spv::OpTypeInt)) && scalar->literal(0) == 16 &&
         !module.hasCapability(isFloat ? spv::CapabilityFloat16 : spv::CapabilityInt16);
}

Instruction* widened(Module& module, Instruction* type) {
  const Instruction* scalar = scalarType(type);
  Instruction* wide = scalar->is(spv::OpTypeFloat) ? floatType(module)
                      : scalar->literal(1) != 0    ? intType(module)
                                                   : uintType(module);
  return vectorType(module, wide, componentCount(type));
}

Instruction* convertWidth(Builder& b, Instruction* value, Instruction* type) {
  if (value->type() == type) return value;
  const Instruction* scalar = scalarType(type);
  if (scalar->is(spv::OpTypeFloat)) return b.emit(spv::OpFConvert, type, {value});
  return b.emit(scalar->literal(1) != 0 ? spv::OpSConvert : spv::OpUConvert, type, {value});
}

void prepareNarrowAccesses(Module& module, Instruction* variable) {
  if (!module.hasCapability(spv::CapabilityStorageInputOutput16)) return;
  CopySplitter splitter(module);
  std::vector<Instruction*> users;
  for (const Access& access : splitAccesses(module, variable, 0)) {
    if (access.isLoad() || access.isStore()) users.push_back(access.user());
  }
  for (Instruction* user : users) {
    if (!user->list()) continue;  // Split already, with the other end of its copy.
    Instruction* value = user->is(spv::OpStore) ? user->value(1) : user;
    spellOutRounding(module, value);
    splitter.split(value);
  }
}

}  // namespace underpass::passes
