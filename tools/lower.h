#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ir/module.h"

// The lowerings of `underpass opt`. Options stand in for the pipeline state that the layer has.
namespace underpass::tools {

struct LowerOptions {
  std::vector<std::string> lowerings;
  std::string entry;
  std::optional<std::string> planes;
  std::optional<std::string> mask;
  std::string clipVertex;
  bool appendPlanes = false;
  bool keepClipVertex = false;
  std::optional<std::string> patchVertices;
  uint32_t location = 14;  // The last two that every device has.
  uint32_t samples = 1;
};

// What --lower takes.
std::vector<std::string> loweringNames();

// Says on standard error what each lowering did. `module` is replaced by the result.
void lower(std::unique_ptr<ir::Module>& module, const LowerOptions& options);

}  // namespace underpass::tools
