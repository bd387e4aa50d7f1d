#include "bench/jobs.h"

#include <spirv-tools/optimizer.hpp>

#include "ir/spirv/reader.h"
#include "ir/spirv/writer.h"
#include "passes/distances/lower_distances.h"
#include "passes/optimize/load_stage.h"

namespace underpass::bench {
namespace {

using namespace passes;

const Target& target() {
  static const Target kTarget{.emulated = {kClipDistanceFeature, kCullDistanceFeature}};
  return kTarget;
}

spv::ExecutionModel firstStage(const Words& words) {
  constexpr size_t kHeaderWords = 5;
  for (size_t i = kHeaderWords; i + 1 < words.size() && words[i] >> 16 != 0; i += words[i] >> 16) {
    if ((words[i] & 0xFFFF) == spv::OpEntryPoint) return spv::ExecutionModel(words[i + 1]);
  }
  ir::malformed("there is no entry point");
}

Words lower(const Words& words) {
  std::array<Shader, 2> shaders{{{spv::ExecutionModelVertex}, {spv::ExecutionModelFragment}}};
  std::array<StageUsage, 2> usages{{{spv::ExecutionModelVertex}, {spv::ExecutionModelFragment}}};
  usages[0].outputs.arrays[kClip] = {.length = 1, .written = true, .mayBeNegative = 1};

  const spv::ExecutionModel model = firstStage(words);
  const size_t index = model == spv::ExecutionModelFragment ? 1 : 0;
  shaders[index] = {model, "main", words};
  Stage stage = loadStage(shaders[index]);
  usages[index] = analyzeDistances(stage, index == 0, {}, target());
  if (usages[0].outputs.distanceCount() == 0) return {};
  DistancePlan plan = planDistances(shaders, usages, {}, target());
  applyDistances(stage, plan.edits[index], {}, target(), kMagenta, plan.inexact);
  return finishStage(stage);
}

}  // namespace

Words throughSpirvTools(const Words& words) {
  static const spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_3);
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  Words result;
  return optimizer.Run(words.data(), words.size(), &result, options) ? result : Words{};
}

Words readAndWrite(const Words& words) {
  auto module = ir::spirv::read(words);
  return module ? ir::spirv::write(**module) : Words{};
}

Words lowerClipDistances(const Words& words) {
  auto lowered = ir::attempt([&] { return lower(words); });
  return lowered ? std::move(*lowered) : Words{};
}

}  // namespace underpass::bench
