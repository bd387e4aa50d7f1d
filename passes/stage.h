#pragma once

#include <span>
#include <string>
#include <vector>

#include "ir/entry_point.h"
#include "ir/error.h"
#include "passes/draw/parameters.h"
#include "passes/optimize/specialize.h"

namespace underpass::passes {

struct Shader {
  spv::ExecutionModel stage;
  std::string entryPoint;
  std::span<const ir::Word> code;
  std::vector<SpecValue> specialization;
  std::string name;  // For messages.
};

// A shader that is being lowered. Its module holds the one entry point, specialized.
struct Stage {
  Shader shader;
  std::unique_ptr<ir::Module> module;
  ir::EntryPoint entry;
  Parameters parameters;
  std::vector<std::string> changes;

  static Stage load(const Shader& shader);
  bool is(spv::ExecutionModel model) const { return shader.stage == model; }
  // A copy of it as it is now, for an analysis to simplify.
  Stage scratchCopy() const;
  // Completes the module after the last pass, and writes it.
  std::vector<ir::Word> finish() const;
};

// Runs `work`, and names the shader in its failure.
template <class Work>
auto blame(const Shader& shader, Work work) {
  try {
    return work();
  } catch (ir::Error& error) {
    error.message += ", in " + shader.name;
    throw;
  }
}

}  // namespace underpass::passes
