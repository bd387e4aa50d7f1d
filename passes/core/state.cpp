#include "passes/core/state.h"

#include <algorithm>

#include "ir/entry_point.h"
#include "ir/error.h"

namespace underpass::passes {
namespace {

uint32_t limitOf(const std::array<uint32_t, 5>& limits, spv::ExecutionModel stage) {
  if (stage > spv::ExecutionModelFragment) {
    ir::unsupported("this lowering does not apply to the " + ir::stageName(stage) + " stage");
  }
  return limits[stage];
}

}  // namespace

bool Target::emulates(std::string_view feature) const {
  return std::ranges::find(emulated, feature) != emulated.end();
}

uint32_t Target::inputLimit(spv::ExecutionModel stage) const {
  return limitOf(maxInputComponents, stage);
}

uint32_t Target::outputLimit(spv::ExecutionModel stage) const {
  return limitOf(maxOutputComponents, stage);
}

}  // namespace underpass::passes
