#pragma once

#include "passes/core/pass.h"

namespace underpass::passes {

// Needs: a shader whose code is a replacement that `checkReplacements` accepted.
// Does: counts it as changed, so that the driver is given it.
// Leaves: the code.
Pass replacePass();
inline constexpr std::string_view kReplacePass = "replace";

struct Replacement {
  // Empty for a stage that has none. Checking renames its entry point to the original's.
  std::vector<ir::Word> code;
  std::string refusal;  // Why the original must be used; empty if it need not.
  std::vector<std::string> warnings;
};

// Decides which replacements can take the place of a pipeline's shaders, all together. There is an
// element for each of `originals`, which are in the order of their stages.
void checkReplacements(std::span<const Shader> originals, std::span<Replacement> replacements,
                       ir::Word newestSpirvVersion);

}  // namespace underpass::passes
