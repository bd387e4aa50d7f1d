#pragma once

#include <span>
#include <string>
#include <vector>

#include "ir/entry_point.h"
#include "ir/error.h"
#include "passes/core/parameters.h"
#include "passes/core/treatments.h"

namespace underpass::passes {

struct Shader {
  spv::ExecutionModel stage;
  std::string entryPoint;
  std::span<const ir::Word> code;
  std::vector<SpecValue> specialization;
  std::string name;  // For messages.
  std::string hash;  // Of the code. Without one, nothing made from it is cached.
  bool isReplacement = false;
  bool isPlaceholder = false;  // The driver needs something of its shape, but will never run it.
  PerTreatment<bool> treatments{};
};

struct Change {
  std::string pass;
  std::string detail;  // May be empty.
  std::string ir;      // After the pass, if the stage keeps it.
};

struct LoweredShader {
  spv::ExecutionModel stage;
  // Holds the one entry point, under its old name; "main" in a shader that was added.
  std::vector<ir::Word> code;
  std::string name;
  std::vector<Change> changes;

  // Names the shader and what was done to it.
  std::string report() const;
};

// A shader that is being lowered. Its module holds the one entry point, specialized.
struct Stage {
  Shader shader;
  std::unique_ptr<ir::Module> module;
  ir::EntryPoint entry;
  Parameters parameters;
  std::vector<Change> changes;
  bool keepsIr = false;
  std::vector<std::string> notes;  // Why something that was asked for changed nothing.

  bool is(spv::ExecutionModel model) const { return shader.stage == model; }
  // Says that a pass has changed it.
  void note(std::string_view pass, std::string detail = {});
  // A copy of it as it is now, for an analysis to simplify.
  Stage scratchCopy() const;
};

struct BlamedError : ir::Error {};

// Runs `work`, and names the shader in its failure. Where calls nest, the innermost names it.
template <class Work>
auto blame(const Shader& shader, Work work) {
  try {
    return work();
  } catch (const BlamedError&) {
    throw;
  } catch (const ir::Error& error) {
    throw BlamedError{{error.kind, error.message + ", in " + shader.name}};
  }
}

}  // namespace underpass::passes
