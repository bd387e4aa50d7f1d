#include <stdexcept>

#include "ir/print.h"
#include "ir/spirv/reader.h"
#include "ir/spirv/writer.h"
#include "ir/verify.h"
#include "passes/distances/offline.h"
#include "passes/geometry/count_emits.h"
#include "passes/optimize/load_stage.h"
#include "passes/optimize/simplify.h"
#include "passes/pipeline/inspect_module.h"
#include "passes/replace/check_replacements.h"
#include "tests/fuzz/dice.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/neighbours.h"
#include "tests/fuzz/request.h"

namespace underpass::test {
namespace {

using namespace ir;

template <class T>
T orFail(Result<T> result) {
  if (!result) throw Error(result.error());
  return std::move(*result);
}

passes::Shader shaderOf(const std::vector<Word>& code, uint32_t seed) {
  const std::unique_ptr<Module> module = spirv::readOrFail(code);
  const std::vector<EntryPoint> entries = entryPoints(*module);
  if (entries.empty()) malformed("there is no entry point");
  const EntryPoint entry = Dice(seed).among(entries);
  return {.stage = entry.stage(), .entryPoint = entry.name(), .code = code, .name = "the input"};
}

void roundTrip(const Modules& modules, uint32_t /*seed*/) {
  const std::unique_ptr<Module> module = spirv::readOrFail(modules[0]);
  spirv::write(*module);
  verify(*module);
  print(*module);
}

void simplify(const Modules& modules, uint32_t /*seed*/) {
  const std::unique_ptr<Module> module = spirv::readOrFail(modules[0]);
  passes::simplify(*module);
  spirv::write(*module);
  verify(*module);
  print(*module);
}

void inspect(const Modules& modules, uint32_t seed) {
  Dice dice(seed);
  passes::Target target{.emulated = {"clip_distance", "cull_distance"}};
  for (const char* feature : {"draw_parameters", "geometry_shader", "tessellation_shader"}) {
    if (dice.oneIn(2)) target.emulated.emplace_back(feature);
  }
  orFail(passes::inspectModule(modules[0], target));
}

// What the command can do to a shader without its pipeline.
void lowerAlone(const Modules& modules, uint32_t seed) {
  Dice dice(seed);
  const passes::Stage stage = passes::loadStage(shaderOf(modules[0], seed));
  if (stage.is(spv::ExecutionModelGeometry)) passes::countEmits(stage.entry);
  if (stage.is(spv::ExecutionModelFragment)) {
    passes::testClipDistances(stage.entry, {.location = 9,
                                            .mask = dice.below(256),
                                            .samples = dice.among({1U, 4U}),
                                            .demote = dice.oneIn(2)});
  } else if (stage.shader.stage < spv::ExecutionModelFragment) {
    passes::packClipDistances(stage.entry, 9);
  }
  finishStage(stage);
}

// The last module replaces the first, and is also the next stage.
void replace(const Modules& modules, uint32_t seed) {
  const passes::Shader original = shaderOf(modules[0], seed);
  const std::vector<passes::Shader> shaders =
      withNeighbours({original, shaderOf(modules.back(), seed)}, true);
  std::vector<passes::Replacement> replacements(shaders.size());
  for (size_t i = 0; i < shaders.size(); ++i) {
    if (shaders[i].stage == original.stage) replacements[i].code = modules.back();
  }
  passes::checkReplacements(shaders, replacements, spirvVersion(1, 5));
}

void lower(const Modules& modules, uint32_t seed) {
  std::vector<passes::Shader> shaders;
  for (const std::vector<Word>& code : modules) shaders.push_back(shaderOf(code, seed));
  orFail(randomRequest(withNeighbours(shaders, Dice(~seed).oneIn(4)), seed).lower());
}

constexpr void (*kJobs[kSpirvJobCount])(const Modules&, uint32_t) = {
    lower, lower, lower, roundTrip, simplify, inspect, lowerAlone, replace};

}  // namespace

std::string exerciseSpirv(const Modules& modules) {
  const uint32_t seed = modules[0].size() > kSeedWord ? modules[0][kSeedWord] : 0;
  const Result<bool> result = attempt([&] {
    kJobs[seed % kSpirvJobCount](modules, seed);
    return true;
  });
  if (result) return {};
  if (result.error().kind == ErrorKind::Internal) throw std::logic_error(result.error().describe());
  const std::string message = result.error().describe();
  if (message.find(", in the input, in ") != std::string::npos) {
    throw std::logic_error("a message names two shaders: " + message);
  }
  return message;
}

}  // namespace underpass::test
