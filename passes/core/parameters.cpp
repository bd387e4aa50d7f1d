#include "passes/core/parameters.h"

#include <algorithm>
#include <functional>
#include <span>

#include "ir/types.h"

namespace underpass::passes {

using namespace ir;

Instruction* Parameters::load(Builder& b, Parameter which) {
  constexpr const char* kNames[] = {"plane_table_low", "plane_table_high", "patch_vertices",
                                    "draw_index",      "base_vertex",      "base_instance"};
  const auto index = static_cast<size_t>(which);
  if (!variables_[index]) {
    variables_[index] = addGlobalVariable(b.module(), std::string("underpass_") + kNames[index],
                                          spv::StorageClassPrivate, uintType(b.module()));
  }
  return b.load(variables_[index]);
}

bool Parameters::usesValues() const {
  return std::ranges::any_of(std::span(variables_).first(kValueWords), std::identity());
}

bool Parameters::usesBases() const {
  return std::ranges::any_of(std::span(variables_).last(kBaseWords), std::identity());
}

}  // namespace underpass::passes
