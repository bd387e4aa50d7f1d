#include "ir/fold.h"

#include <unordered_map>

#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/fold_scalar.h"
#include "ir/limits.h"
#include "ir/types.h"

namespace underpass::ir {
namespace {

// Larger composites are left alone: every insertion would copy them.
constexpr Word kMaxElements = 64;

Instruction* composite(Module& module, Instruction* type, const Args& elements) {
  for (const Arg& element : elements) {
    if (!element.value) return nullptr;
  }
  return module.intern(spv::OpConstantComposite, type, elements);
}

// Empty if it cannot be taken apart.
Args elementsOf(Module& module, Instruction* value) {
  const Instruction* type = value->type();
  Word count = static_cast<Word>(value->size());
  if (value->is(spv::OpConstantNull) && isComposite(type)) {
    if (type->is(spv::OpTypeArray) && !indexValue(type->value(1))) return {};
    count = elementCount(module, type);
  }
  if (!isComposite(type) || count > kMaxElements) return {};
  Args elements;
  for (Word i = 0; i < count; ++i) elements.emplace_back(constantElement(module, value, i));
  return elements;
}

// The components of the vectors and scalars in `args`, one after another.
Args componentsOf(Module& module, std::span<const Arg> args) {
  Args components;
  for (const Arg& arg : args) {
    if (!arg.value) return {};
    const Args part =
        arg.value->type()->is(spv::OpTypeVector) ? elementsOf(module, arg.value) : Args{arg};
    components.insert(components.end(), part.begin(), part.end());
  }
  return components;
}

Instruction* extract(Module& module, Instruction* value, std::span<const Arg> path) {
  for (const Arg& index : path) {
    if (value) value = constantElement(module, value, index.word);
  }
  return value;
}

Instruction* insert(Module& module, Instruction* part, Instruction* whole,
                    std::span<const Arg> path) {
  if (path.empty()) return part;
  Args elements = whole && path.size() <= kMaxTypeDepth ? elementsOf(module, whole) : Args{};
  const Word index = path[0].word;
  if (index >= elements.size()) return nullptr;
  elements[index] = insert(module, part, elements[index].value, path.subspan(1));
  return composite(module, whole->type(), elements);
}

Instruction* shuffle(Module& module, Instruction* type, std::span<const Arg> args) {
  const Args components = componentsOf(module, args.first(2));
  Args chosen;
  for (const Arg& index : args.subspan(2)) {
    if (index.word >= components.size()) return nullptr;
    chosen.push_back(components[index.word]);
  }
  return composite(module, type, chosen);
}

Instruction* reduce(Module& module, spv::Op op, const Arg& vector) {
  bool any = false;
  bool all = true;
  for (const Arg& component : elementsOf(module, vector.value)) {
    const std::optional<uint64_t> bits = scalarBits(component.value);
    if (!bits) return nullptr;
    any |= *bits != 0;
    all &= *bits != 0;
  }
  return boolConstant(module, op == spv::OpAny ? any : all);
}

// Narrow integers that are only declared for storage can have no constants.
bool isStorageOnly(const Module& module, const Instruction* type) {
  if (!type->is(spv::OpTypeInt) || type->literal(0) >= 32) return false;
  return !module.hasCapability(type->literal(0) == 8 ? spv::CapabilityInt8 : spv::CapabilityInt16);
}

Instruction* componentwise(Module& module, Operation operation, Instruction* type,
                           std::span<const Arg> args) {
  const Word count = componentCount(type);
  if (args.empty() || args.size() > 3 || count == 0 || count > kMaxElements) return nullptr;
  if (isStorageOnly(module, scalarType(type))) return nullptr;
  Args results;
  for (Word i = 0; i < count; ++i) {
    std::array<uint64_t, 3> bits{};
    for (size_t n = 0; n < args.size(); ++n) {
      Instruction* value = args[n].value;
      if (value && value->type()->is(spv::OpTypeVector)) {
        if (componentCount(value->type()) != count) return nullptr;
        value = constantElement(module, value, i);
      }
      const std::optional<uint64_t> known = scalarBits(value);
      if (!known) return nullptr;
      bits[n] = *known;
    }
    const std::optional<uint64_t> result =
        foldScalar(operation, scalarType(type), scalarType(args[0].value->type()), bits);
    if (!result) return nullptr;
    results.emplace_back(scalarConstant(module, scalarType(type), *result));
  }
  return count == 1 ? results[0].value : composite(module, type, results);
}

}  // namespace

Instruction* fold(Module& module, spv::Op op, Instruction* type, const Args& args) {
  const std::span<const Arg> all(args);
  if (args.empty() || !args[0].value) return nullptr;
  switch (op) {
    case spv::OpCopyObject: return args[0].value;
    case spv::OpCompositeExtract: return extract(module, args[0].value, all.subspan(1));
    case spv::OpCompositeInsert:
      return args.size() < 2 ? nullptr
                             : insert(module, args[0].value, args[1].value, all.subspan(2));
    case spv::OpCompositeConstruct:
      if (!isComposite(type)) return nullptr;
      return composite(module, type,
                       type->is(spv::OpTypeVector) ? componentsOf(module, all) : args);
    case spv::OpVectorShuffle: return args.size() < 2 ? nullptr : shuffle(module, type, all);
    case spv::OpVectorExtractDynamic: {
      const std::optional<Word> index = indexValue(args.back().value);
      return index ? constantElement(module, args[0].value, *index) : nullptr;
    }
    case spv::OpAny:
    case spv::OpAll: return reduce(module, op, args[0]);
    case spv::OpSelect:
      if (const auto choice = scalarBits(args[0].value); choice && args.size() == 3) {
        return args[*choice ? 1 : 2].value;
      }
      break;
    case spv::OpExtInst:
      if (args.size() < 2 || extendedSetOf(args[0].value) != ExtendedSet::Glsl) return nullptr;
      return componentwise(module, {op, args[1].word}, type, all.subspan(kFirstExtendedArgument));
    default: break;
  }
  return componentwise(module, {op}, type, all);
}

Instruction* foldSpecConstant(Module& module, const Instruction* constant, const Args& args) {
  Instruction* type = constant->type();
  switch (constant->op()) {
    case spv::OpSpecConstantTrue: return scalarConstant(module, type, 1);
    case spv::OpSpecConstantFalse: return scalarConstant(module, type, 0);
    case spv::OpSpecConstant: return module.intern(spv::OpConstant, type, args);
    case spv::OpConstantComposite:
    case spv::OpSpecConstantComposite: return composite(module, type, args);
    case spv::OpSpecConstantOp:
      return fold(module, static_cast<spv::Op>(args[0].word & 0xFFFF), type,
                  Args(args.begin() + 1, args.end()));
    default: return nullptr;
  }
}

Instruction* defaultValue(Module& module, Instruction* value) {
  if (scalarBits(value)) return value;
  // The reader ensures that constants form no cycle. Chains can be long, hence no recursion.
  std::unordered_map<const Instruction*, Instruction*> known;
  std::vector<Instruction*> pending{value};
  while (!pending.empty()) {
    Instruction* next = pending.back();
    if (!isConstant(next) || !module.isGlobal(next)) return nullptr;
    const size_t waiting = pending.size();
    Args args = next->args();
    for (Arg& arg : args) {
      if (!arg.value) continue;
      if (const auto found = known.find(arg.value); found != known.end()) {
        arg.value = found->second;
      } else {
        pending.push_back(arg.value);
      }
    }
    if (next->firstRawOperand() != next->size()) return nullptr;
    if (pending.size() > waiting) continue;
    Instruction* result = args.empty() || !args[0].value ? next : nullptr;
    if (!result || !isFixedConstant(next)) result = foldSpecConstant(module, next, args);
    if (!result) return nullptr;
    known[next] = result;
    pending.pop_back();
  }
  return known[value];
}

}  // namespace underpass::ir
