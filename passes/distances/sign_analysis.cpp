#include "passes/distances/sign_analysis.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <set>
#include <tuple>

#include "ir/access.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/limits.h"
#include "ir/types.h"

namespace underpass::passes {
namespace {

using namespace ir;

using Indices = std::vector<Word>;
constexpr Word kAnyIndex = ~Word{0};
constexpr Word kInfinity = 0x7F800000;
constexpr Word kMinusZero = 0x80000000;
// Bounds on the work; running out means "not proved".
constexpr size_t kMaxSteps = 1 << 16;
constexpr int kMaxAlternativeDepth = 4;

Indices tail(const Indices& path, size_t from) {
  return from < path.size() ? Indices(path.begin() + from, path.end()) : Indices{};
}

Indices join(const Path& prefix, const Indices& rest) {
  Indices result;
  for (const Instruction* index : prefix) result.push_back(indexValue(index).value_or(kAnyIndex));
  result.insert(result.end(), rest.begin(), rest.end());
  return result;
}

bool mayOverlap(const Indices& a, const Indices& b) {
  for (size_t i = 0; i < a.size() && i < b.size(); ++i) {
    if (a[i] != b[i] && a[i] != kAnyIndex && b[i] != kAnyIndex) return false;
  }
  return true;
}

Indices literals(const Instruction* instruction, size_t from) {
  Indices result;
  for (const Operand& operand : instruction->operands(from)) result.push_back(operand.word());
  return result;
}

bool has32BitComponents(Instruction* type) {
  const Instruction* scalar = scalarType(type);
  return isFloat32(scalar) || (scalar->is(spv::OpTypeInt) && scalar->literal(0) == 32);
}

// Each claim says "this part of this value, or of what this pointer holds, is never negative", and
// is reduced to claims about its sources. A claim that is met again is assumed, which is sound for
// loops. Integers count by their bits, since translators keep floats in them.
class Prover {
 public:
  Prover(size_t& steps, int depth) : steps_(steps), depth_(depth) {}

  bool prove(Instruction* subject, const Indices& path) {
    claim(subject, path);
    while (!pending_.empty()) {
      const Claim next = std::move(pending_.back());
      pending_.pop_back();
      if (++steps_ > kMaxSteps || !next.subject->hasType()) return false;
      const bool holds = isPointer(next.subject) ? reduceMemory(next.subject, next.path)
                                                 : reduceValue(next.subject, next.path);
      if (!holds) return false;
    }
    return true;
  }

 private:
  struct Claim {
    Instruction* subject;
    Indices path;
  };

  // Always true, so that a rule can return its claims.
  bool claim(Instruction* subject, Indices path) {
    ++steps_;
    if (isPointer(subject)) {
      const Origin origin = originOf(subject);
      subject = origin.root;
      path = join(origin.path, path);
    }
    if (path.size() > kMaxTypeDepth) steps_ = kMaxSteps;
    if (seen_.emplace(subject->id(), path).second) pending_.push_back({subject, std::move(path)});
    return true;
  }

  bool claimOperands(const Instruction* value, size_t from, const Indices& path, size_t step = 1) {
    for (size_t i = from; i < value->size(); i += step) claim(value->value(i), path);
    return true;
  }

  bool claimArguments(const Instruction* parameter, const Indices& path) {
    if (!parameter->function() || parameter->function()->isPinned()) return false;
    for (Instruction* call : parameter->function()->callers()) {
      claim(Call{call}.argumentFor(parameter), path);
    }
    return true;
  }

  // Given a NaN, a maximum is its other operand. So one operand settles the matter only if it is
  // never a NaN either, which the nested provers demand.
  bool excludesNaN() const { return depth_ > 0; }

  bool claimLarger(Instruction* a, Instruction* b, const Indices& path) {
    auto settles = [&](Instruction* operand) {
      return depth_ < kMaxAlternativeDepth && Prover(steps_, depth_ + 1).prove(operand, path);
    };
    return settles(b) || settles(a) || (claim(a, path) && claim(b, path));
  }

  bool reduceMemory(Instruction* root, const Indices& path) {
    const spv::StorageClass storage = storageClass(root);
    if (storage != spv::StorageClassFunction && storage != spv::StorageClassPrivate &&
        storage != spv::StorageClassOutput) {
      return false;
    }
    if (root->is(spv::OpFunctionParameter)) {
      if (!claimArguments(root, path)) return false;
    } else if (!root->is(spv::OpVariable)) {
      return false;
    } else if (root->size() > 1) {
      claim(root->value(1), path);
    }
    for (const Access& access : accessesOf(root)) {
      ++steps_;
      if (!access.mayWrite() || !mayOverlap(join(access.path, {}), path)) continue;
      Instruction* user = access.user();
      const Indices rest = tail(path, access.path.size());
      if (access.isStore() || user->is(spv::OpCopyMemory)) {
        claim(user->value(1), rest);
      } else if (user->is(spv::OpFunctionCall)) {
        claim(Call{user}.parameterFor(*access.use), rest);
      } else {
        return false;
      }
    }
    return true;
  }

  bool reduceValue(Instruction* value, const Indices& path) {
    switch (value->op()) {
      case spv::OpUndef:
      case spv::OpConstantNull:
      case spv::OpConvertUToF: return true;
      case spv::OpConstant:
        return has32BitComponents(value->type()) &&
               (value->literal(0) <= kInfinity || value->literal(0) == kMinusZero);
      case spv::OpConstantComposite:
      case spv::OpCompositeConstruct: return reduceConstruction(value, path);
      case spv::OpCompositeExtract: {
        Indices full = literals(value, 1);
        full.insert(full.end(), path.begin(), path.end());
        return claim(value->value(0), full);
      }
      case spv::OpCompositeInsert: return reduceInsertion(value, path);
      case spv::OpVectorExtractDynamic: return claim(value->value(0), {});
      case spv::OpVectorShuffle: return reduceShuffle(value, path);
      case spv::OpBitcast:
        return has32BitComponents(value->type()) && has32BitComponents(value->value(0)->type()) &&
               claim(value->value(0), path);
      case spv::OpLoad:
      case spv::OpCopyObject:
      case spv::OpCopyLogical: return claim(value->value(0), path);
      case spv::OpPhi: return claimOperands(value, 0, path, 2);
      case spv::OpSelect:
        if (const std::optional<uint64_t> choice = scalarBits(value->value(0))) {
          return claim(value->value(*choice ? 1 : 2), path);
        }
        return claimOperands(value, 1, path);
      case spv::OpFMul:
      case spv::OpDot:
        if (excludesNaN()) return false;
        if (isSameValue(value->value(0), value->value(1))) return true;
        return claimOperands(value, 0, value->is(spv::OpDot) ? Indices{} : path);
      case spv::OpFAdd: return claimOperands(value, 0, path);
      case spv::OpVectorTimesScalar:
        return !excludesNaN() && claim(value->value(0), path) && claim(value->value(1), {});
      case spv::OpFunctionParameter: return claimArguments(value, path);
      case spv::OpFunctionCall:
        for (const Block* block : Call{value}.callee()->blocks()) {
          const Instruction* exit = block->terminator();
          if (exit->is(spv::OpReturnValue)) claim(exit->value(0), path);
          if (++steps_ > kMaxSteps || exit->isUnknown()) return false;
        }
        return !Call{value}.callee()->blocks().empty();
      case spv::OpExtInst: return reduceGlsl(value, path);
      default: return false;
    }
  }

  // Also two loads of one input, which nothing can change in between.
  static bool isSameValue(Instruction* a, Instruction* b) {
    if (a == b) return true;
    if (!a->is(spv::OpLoad) || !b->is(spv::OpLoad) || !isPointer(a->value(0))) return false;
    const Origin first = originOf(a->value(0));
    const Origin second = originOf(b->value(0));
    const spv::StorageClass storage = storageClass(a->value(0));
    return first.root == second.root && first.path == second.path &&
           (storage == spv::StorageClassInput || storage == spv::StorageClassPushConstant);
  }

  bool reduceGlsl(const Instruction* value, const Indices& path) {
    if (extendedSetOf(value->value(0)) != ExtendedSet::Glsl) return false;
    auto argument = [&](size_t index) { return value->value(kFirstExtendedArgument + index); };
    switch (value->literal(1)) {
      case GLSLstd450FAbs:
      case GLSLstd450Sqrt:
      case GLSLstd450Exp:
      case GLSLstd450Exp2:
      case GLSLstd450Length:
      case GLSLstd450Distance:
      case GLSLstd450SmoothStep:
      case GLSLstd450Fract: return !excludesNaN();
      case GLSLstd450Step: return true;
      case GLSLstd450Fma:
        return !excludesNaN() && claimOperands(value, kFirstExtendedArgument, path);
      case GLSLstd450Floor:
      case GLSLstd450Ceil:
      case GLSLstd450FMin:
      case GLSLstd450NMin: return claimOperands(value, kFirstExtendedArgument, path);
      case GLSLstd450FMax:
      case GLSLstd450NMax: return claimLarger(argument(0), argument(1), path);
      case GLSLstd450FClamp:
      case GLSLstd450NClamp:
        return claimLarger(argument(0), argument(1), path) && claim(argument(2), path);
      default: return false;
    }
  }

  bool reduceConstruction(const Instruction* value, const Indices& path) {
    const bool isVector = value->type()->is(spv::OpTypeVector);
    if (path.empty() || path[0] == kAnyIndex) return claimOperands(value, 0, tail(path, 1));
    if (!isVector) return path[0] < value->size() && claim(value->value(path[0]), tail(path, 1));
    return claimComponent(value, value->size(), path[0]);
  }

  // The component of the first `count` operands laid end to end.
  bool claimComponent(const Instruction* value, size_t count, Word component) {
    for (size_t i = 0; i < count; ++i) {
      Instruction* part = value->value(i);
      const Word width = componentCount(part->type());
      if (component < width) return claim(part, width == 1 ? Indices{} : Indices{component});
      component -= width;
    }
    return false;
  }

  bool reduceShuffle(const Instruction* value, const Indices& path) {
    const Indices chosen = literals(value, 2);
    for (Word i = 0; i < chosen.size(); ++i) {
      if (mayOverlap({i}, path) && !claimComponent(value, 2, chosen[i])) return false;
    }
    return true;
  }

  bool reduceInsertion(const Instruction* value, const Indices& path) {
    const Indices place = literals(value, 2);
    if (mayOverlap(place, path)) claim(value->value(0), tail(path, place.size()));
    const bool isCovered =
        path.size() >= place.size() && std::equal(place.begin(), place.end(), path.begin());
    return isCovered || claim(value->value(1), path);
  }

  size_t& steps_;
  int depth_;
  std::set<std::tuple<Word, Indices>> seen_;
  std::vector<Claim> pending_;
};

}  // namespace

bool mayHoldNegative(Instruction* variable, const std::vector<Word>& path) {
  size_t steps = 0;
  return !Prover(steps, 0).prove(variable, path);
}

}  // namespace underpass::passes
