#include "passes/distances/early_tests.h"

#include "ir/effects.h"
#include "ir/interface.h"
#include "passes/edit/detach.h"

namespace underpass::passes {
namespace {

using namespace ir;

// What would behave differently if the tests ran after the shader.
const char* dependenceOnOrder(const EntryPoint& entry, const Interface& interface) {
  for (const Instruction* instruction : entry.instructions()) {
    if (writesExternalMemory(instruction)) return "side effects";
    if (discardsFragment(instruction)) return "a discard";
  }
  const InterfaceItem* mask = interface.output(spv::BuiltInSampleMask);
  if (mask && mask->written) return "a sample mask output";
  return entry.mode(spv::ExecutionModePostDepthCoverage) ? "post-depth coverage" : nullptr;
}

}  // namespace

std::string deferEarlyTests(const EntryPoint& entry, std::optional<bool> alphaToCoverage) {
  if (!entry.mode(spv::ExecutionModeEarlyFragmentTests)) return {};
  const Interface interface(entry);
  const char* obstacle =
      alphaToCoverage == true ? "alpha to coverage" : dependenceOnOrder(entry, interface);
  if (obstacle) {
    return std::string("early fragment tests go together with ") + obstacle +
           ": clipped fragments still write depth and stencil, and count in occlusion queries";
  }

  // Early tests ignored these outputs, and late ones must too.
  std::vector<InterfaceItem> ignored = interface.items();
  std::erase_if(ignored, [](const InterfaceItem& item) {
    return item.builtIn != spv::BuiltInFragDepth && item.builtIn != spv::BuiltInFragStencilRefEXT;
  });
  detach(entry.module(), ignored);
  for (const spv::ExecutionMode mode :
       {spv::ExecutionModeEarlyFragmentTests, spv::ExecutionModeDepthReplacing,
        spv::ExecutionModeDepthGreater, spv::ExecutionModeDepthLess,
        spv::ExecutionModeDepthUnchanged, spv::ExecutionModeStencilRefReplacingEXT}) {
    entry.removeMode(mode);
  }
  if (alphaToCoverage) return {};
  return "a draw turns on alpha to coverage together with early fragment tests: the samples that "
         "it removes write no depth";
}

}  // namespace underpass::passes
