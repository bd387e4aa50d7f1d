#pragma once

#include <span>
#include <vector>

#include "ir/error.h"
#include "ir/instruction.h"
#include "passes/core/state.h"

namespace underpass::passes {

struct ModuleFacts {
  std::vector<spv::ExecutionModel> stages;  // Of its entry points, each once.
  // Whether a pipeline that uses the module must go through `lowerPipeline`.
  bool needsLowering = false;
  bool mayCapture = false;  // With transform feedback.
  bool mayWriteLayer = false;
  // Empty unless the module declares a capability that the driver must not see. Then this is the
  // module without it and without any use of those built-ins: right for entry points that are not
  // lowered, such as ray tracing shaders.
  std::vector<ir::Word> standIn;
};

// What can be known of a module before its stage, neighbours and specialization are.
ir::Result<ModuleFacts> inspectModule(std::span<const ir::Word> code, const Target& target);

}  // namespace underpass::passes
