#include "passes/distances/test_distances.h"

#include <algorithm>

#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/types.h"
#include "passes/debug/colours.h"
#include "passes/distances/coverage.h"
#include "passes/distances/guard_side_effects.h"
#include "passes/edit/detach.h"
#include "passes/edit/insert_code.h"
#include "passes/edit/split_accesses.h"

namespace underpass::passes {
namespace {

using namespace ir;

enum class Rejection {
  Demote,
  KillAtEntry,
  KillAtExit,  // Without demote, a rejected fragment must run on for its neighbours' derivatives.
};

Rejection chooseRejection(const EntryPoint& entry, const Target& target) {
  if (target.demote) return Rejection::Demote;
  return std::ranges::any_of(entry.instructions(), needsNeighbours) ? Rejection::KillAtExit
                                                                    : Rejection::KillAtEntry;
}

// The Private variable that now stands for the built-in, or null if the shader did not use it.
Instruction* detachBuiltIn(const EntryPoint& entry, spv::BuiltIn builtIn, bool isOutput) {
  const Interface interface(entry);
  const InterfaceItem* item = isOutput ? interface.output(builtIn) : interface.input(builtIn);
  if (!item) return nullptr;
  Instruction* shadow = detach(entry.module(), {*item})[0];
  return (isOutput ? item->written : item->read) ? shadow : nullptr;
}

void storeMask(Builder& b, Instruction* array, Instruction* mask) {
  Instruction* first = b.element(array, 0);
  b.store(first, b.bitcast(pointeeType(first), mask));
}

class FragmentTest {
 public:
  FragmentTest(const EntryPoint& entry, const Target& target, bool perSample)
      : entry_(entry), module_(entry.module()), rejection_(chooseRejection(entry, target)) {
    if (rejection_ == Rejection::Demote) prepareToDemote();
    if (rejection_ == Rejection::KillAtExit) {
      rejected_ = addPrivate("underpass_rejected", boolType(module_));
      guardSideEffects(entry, rejected_);
      helperFlag_ = detachBuiltIn(entry, spv::BuiltInHelperInvocation, false);
    }
    if (perSample) {
      covered_ = addPrivate("underpass_covered", uintType(module_));
      maskIn_ = detachBuiltIn(entry, spv::BuiltInSampleMask, false);
      maskOut_ = detachBuiltIn(entry, spv::BuiltInSampleMask, true);
    }
  }

  void emitEntry(Builder& b, const CoverageInputs& inputs) const {
    const Coverage coverage = emitCoverage(b, inputs);
    if (covered_) b.store(covered_, coverage.mask);
    if (maskIn_) storeMask(b, maskIn_, coverage.mask);
    if (maskOut_) storeMask(b, maskOut_, uintConstant(module_, ~Word{0}));
    if (helperFlag_) {
      Instruction* real = b.load(
          builtInInput(b, inputs.interface, spv::BuiltInHelperInvocation, boolType(module_)));
      b.store(helperFlag_, b.apply(spv::OpLogicalOr, real, coverage.rejected));
    }
    if (rejected_) return b.store(rejected_, coverage.rejected);
    const bool demotes = rejection_ == Rejection::Demote;
    b.ifThen(coverage.rejected,
             [&] { b.emit(demotes ? spv::OpDemoteToHelperInvocation : spv::OpKill, nullptr); });
  }

  bool needsExit() const { return covered_ || rejected_; }

  void emitExit(Builder& b) const {
    if (covered_) {
      Instruction* mask = b.load(covered_);
      if (maskOut_) {
        Instruction* own = b.bitcast(mask->type(), b.load(b.element(maskOut_, 0)));
        mask = b.apply(spv::OpBitwiseAnd, mask, own);
      }
      Instruction* type = arrayType(module_, intType(module_), 1);
      storeMask(b, addBuiltIn(module_, spv::StorageClassOutput, spv::BuiltInSampleMask, type),
                mask);
    }
    if (rejected_) b.ifThen(b.load(rejected_), [&] { b.emit(spv::OpKill, nullptr); });
  }

 private:
  Instruction* addPrivate(std::string_view name, Instruction* type) {
    return addGlobalVariable(module_, name, spv::StorageClassPrivate, type);
  }

  void prepareToDemote() {
    module_.addCapability(spv::CapabilityDemoteToHelperInvocation);
    if (module_.header().version < spirvVersion(1, 6)) {
      module_.addExtension("SPV_EXT_demote_to_helper_invocation");
    }
    // The built-in variable need not notice a demotion.
    Instruction* flag = detachBuiltIn(entry_, spv::BuiltInHelperInvocation, false);
    if (!flag) return;
    for (const Access& access : splitAccesses(module_, flag, 0)) {
      if (access.isLoad()) module_.rewrite(access.user(), spv::OpIsHelperInvocationEXT, {});
    }
  }

  EntryPoint entry_;
  Module& module_;
  Rejection rejection_;
  // Private variables, each null unless it is needed.
  Instruction* rejected_ = nullptr;
  Instruction* covered_ = nullptr;
  Instruction* helperFlag_ = nullptr;
  Instruction* maskIn_ = nullptr;
  Instruction* maskOut_ = nullptr;
};

}  // namespace

void testDistances(const EntryPoint& entry, const Link& link,
                   const std::vector<Instruction*>& varyings, CoverageMethod method, Word samples,
                   const Target& target) {
  const FragmentTest test(entry, target, method != CoverageMethod::Centre);
  const Interface interface(entry);
  runAtEntry(entry, "underpass_test_distances", [&](Builder& b) {
    test.emitEntry(b, {link, varyings, interface, method, samples, target});
  });
  if (test.needsExit()) {
    runAtOutput(entry, "underpass_apply_coverage", [&](Builder& b) { test.emitExit(b); });
  }
}

void tintClipped(const EntryPoint& entry, const Link& link,
                 const std::vector<Instruction*>& varyings, const Target& target,
                 const Colour& tint) {
  Module& module = entry.module();
  Instruction* clipped =
      addGlobalVariable(module, "underpass_clipped", spv::StorageClassPrivate, boolType(module));
  const Interface interface(entry);
  runAtEntry(entry, "underpass_test_distances", [&](Builder& b) {
    b.store(
        clipped,
        emitCoverage(b, {link, varyings, interface, CoverageMethod::Centre, 1, target}).rejected);
  });
  tintWhere(entry, clipped, tint);
}

bool writeSampleMask(const EntryPoint& entry) {
  Module& module = entry.module();
  const Interface interface(entry);
  const InterfaceItem* declared = interface.output(spv::BuiltInSampleMask);
  if (declared && declared->written) return false;
  detachBuiltIn(entry, spv::BuiltInSampleMask, true);
  Instruction* mask = addBuiltIn(module, spv::StorageClassOutput, spv::BuiltInSampleMask,
                                 arrayType(module, intType(module), 1));
  runAtEntry(entry, "underpass_keep_samples",
             [&](Builder& b) { b.store(b.element(mask, 0), intConstant(module, -1)); });
  return true;
}

EntryPoint addEmptyFragmentShader(Module& module, bool writesAlpha) {
  module.addCapability(spv::CapabilityShader);
  module.add(Section::MemoryModel, spv::OpMemoryModel, nullptr,
             {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
  Builder b = Builder::inNewFunction(module, "main", voidType(module));
  if (writesAlpha) {
    Instruction* opaque = splatConstant(module, floatConstant(module, 1), 4);
    Instruction* colour =
        addGlobalVariable(module, "underpass_alpha", spv::StorageClassOutput, opaque->type());
    decorate(module, colour, {spv::DecorationLocation, 0});
    b.store(colour, opaque);
  }
  b.returnValue();
  const EntryPoint entry =
      EntryPoint::add(module, spv::ExecutionModelFragment, b.function(), "main");
  entry.setMode(spv::ExecutionModeOriginUpperLeft);
  return entry;
}

}  // namespace underpass::passes
