#include "tools/inspect/diff.h"

#include <unistd.h>

#include "tools/files.h"
#include "tools/inspect/lookup.h"
#include "tools/inspect/unified.h"
#include "tools/out_of_memory.h"
#include "tools/printable.h"

namespace underpass::tools {
namespace {

bool wantsColour() {
  const char* refusal = std::getenv("NO_COLOR");
  return isatty(STDOUT_FILENO) && !(refusal && *refusal);
}

// The side of a stage that the layer added has no words.
bool printDiff(const ShaderCode& before, const ShaderCode& after, const DiffOptions& options,
               const std::string& remark = "") {
  auto textOf = [&](const ShaderCode& shader) {
    try {
      return shader.words.empty() ? "" : shaderText(shader, options.language);
    } catch (const Failure& failure) {
      if (options.language != Language::Glsl) throw;
      throw Failure(failure.what() + std::string("\nTry --as asm."));
    }
  };
  const Comparison comparison = compare(textOf(before), textOf(after), options.language);
  if (comparison.changes.empty()) {
    if (before.words != after.words && options.language == Language::Glsl) {
      tell(before.label + " and " + after.label + " differ, but not as GLSL: try --as asm");
    }
    return false;
  }
  writeFile("-", "--- " + printableName(before.label) + "\n+++ " + printableName(after.label) +
                     remark + "\n" + unifiedHunks(comparison, options.context, wantsColour()));
  return true;
}

// One way in which a shader reached the driver.
struct Outcome {
  const StageRecord* stage;
  std::string file;
  const PipelineRecord* firstPipeline;
  size_t pipelines = 0;
};

std::vector<Outcome> outcomesOf(const Catalog& catalog, const std::string& name) {
  const PipelineRecord* chosen = findPipeline(catalog, name);
  const std::string file = chosen ? "" : findShaderFile(catalog, name);
  std::vector<Outcome> outcomes;
  std::map<std::tuple<std::string, std::string, std::string>, size_t> places;
  for (const PipelineRecord& pipeline : catalog.pipelines) {
    for (const StageRecord& stage : pipeline.stages) {
      for (const std::string& got : stage.driverFiles()) {
        const bool isWanted =
            chosen ? chosen == &pipeline
                   : file == stage.original || file == stage.replacement || file == got;
        // A kernel is compared with the shader that it was, not with nothing.
        if (!isWanted || (!chosen && pipeline.role == "kernel" && !pipeline.parent.empty()))
          continue;
        const auto [place, isNew] =
            places.try_emplace({stage.original, got, stage.entryPoint}, outcomes.size());
        if (isNew) outcomes.push_back({&stage, got, &pipeline});
        ++outcomes[place->second].pipelines;
      }
    }
  }
  return outcomes;
}

std::string whoGotIt(const Outcome& outcome) {
  std::string text = "pipeline " + outcome.firstPipeline->id;
  if (!outcome.firstPipeline->name.empty()) text += " (" + outcome.firstPipeline->name + ")";
  if (outcome.pipelines > 1) text += " and " + std::to_string(outcome.pipelines - 1) + " more";
  return printableName(text);
}

bool diffHandedDown(const DiffOptions& options) {
  if (namesFile(options.first)) throw Failure("a file needs a second shader to be compared with");
  const Dump dump = openDump(options.dump, options.first);
  const Catalog catalog = readCatalog(dump);
  for (const std::string& problem : catalog.problems) tell(problem);
  const std::vector<Outcome> outcomes = outcomesOf(catalog, options.first);
  if (outcomes.empty()) throw Failure("no pipeline took " + options.first + " to the driver");

  bool differs = false;
  for (const Outcome& outcome : outcomes) {
    const StageRecord& stage = *outcome.stage;
    if (outcome.file == stage.original) {
      tell(printableName(stage.original) + " is unchanged in " + whoGotIt(outcome));
      continue;
    }
    const ShaderCode before = stage.original.empty()
                                  ? ShaderCode{.label = "/dev/null"}
                                  : loadDumpedShader(dump, stage.original, stage.entryPoint);
    differs |= printDiff(before, loadDumpedShader(dump, outcome.file, stage.entryPoint), options,
                         "\t" + whoGotIt(outcome));
  }
  return differs;
}

ShaderCode loadNamed(const std::string& name, const std::string& dumpFolder) {
  if (namesFile(name)) return loadShader(name);
  const Dump dump = openDump(dumpFolder, name);
  return loadDumpedShader(dump, findShaderFile(readCatalog(dump), name));
}

}  // namespace

bool runDiff(const DiffOptions& options) {
  const Activity activity("comparing " + options.first + " with " +
                          (options.second.empty() ? "what the driver got" : options.second));
  if (options.second.empty()) return diffHandedDown(options);
  const ShaderCode before = loadNamed(options.first, options.dump);
  return printDiff(before, loadNamed(options.second, options.dump), options);
}

}  // namespace underpass::tools
