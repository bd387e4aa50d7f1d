#include "tools/inspect/listing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/printable.h"

namespace underpass::tools {
namespace {

std::string line(const std::string& text) {
  return printableName(text.substr(0, text.find_last_not_of(' ') + 1)) + "\n";
}

std::string shortName(const std::string& file) { return std::filesystem::path(file).stem(); }

std::string heading(const PipelineRecord& pipeline) {
  return line(fmt::format("{}  {:9}  {:8}  {}", pipeline.id, pipeline.status, pipeline.kind,
                          pipeline.name));
}

std::string outcome(const PipelineRecord& pipeline) {
  std::string text;
  if (pipeline.status == "compiling") {
    text += line("  The driver never returned: it crashed or hung, or is still at work.");
  }
  if (pipeline.status == "failed" && pipeline.result) {
    text += line(fmt::format("  The driver returned VkResult {}.", *pipeline.result));
  }
  if (!pipeline.error.empty()) text += line("  error: " + pipeline.error);
  for (const std::string& note : pipeline.notes) text += line("  note: " + note);
  return text;
}

std::string stageLine(const StageRecord& stage) {
  std::string text = stage.original.empty() ? "added " + stage.stage : shortName(stage.original);
  if (!stage.name.empty()) text += "  " + stage.name;
  if (!stage.handedDown.empty() && stage.handedDown != stage.original) {
    std::vector<std::string> causes;
    causes.reserve(stage.plan.size());
    for (const StepRecord& step : stage.plan) causes.push_back(step.pass);
    text += "  -> " + shortName(stage.handedDown);
    if (!causes.empty()) text += fmt::format(" ({})", fmt::join(causes, ", "));
  }
  return line("  " + text);
}

}  // namespace

std::string listDump(const Catalog& catalog) {
  std::string text = fmt::format("Pipelines: {}\n", catalog.pipelines.size());
  for (const PipelineRecord& pipeline : catalog.pipelines) {
    text += heading(pipeline) + outcome(pipeline);
    for (const StageRecord& stage : pipeline.stages) text += stageLine(stage);
  }
  text += fmt::format("\nShaders: {}\n", catalog.shaders.size());
  for (const ShaderRecord& shader : catalog.shaders) {
    const size_t uses = shader.pipelines.size();
    text += line(fmt::format("{}.{:5}  in {} {:9}  {}", shader.hash, shader.suffix, uses,
                             uses == 1 ? "pipeline" : "pipelines", fmt::join(shader.names, ", ")));
  }
  return text;
}

std::string describePipeline(const PipelineRecord& pipeline) {
  std::string text = heading(pipeline) + outcome(pipeline);
  text += line("  application: " + pipeline.application) + line("  device: " + pipeline.device);
  if (pipeline.loweringMs) text += fmt::format("  lowering: {:.2f} ms\n", *pipeline.loweringMs);
  if (pipeline.driverMs) text += fmt::format("  driver: {:.2f} ms\n", *pipeline.driverMs);
  for (const auto& [key, value] : pipeline.state) text += line(fmt::format("  {}: {}", key, value));
  for (const StageRecord& stage : pipeline.stages) {
    text += stageLine(stage);
    for (const auto& [id, bits] : stage.specialization) {
      text += fmt::format("    specialization constant {}: {:#x}\n", id, bits);
    }
    for (const StepRecord& step : stage.plan) {
      text += line("    " + step.pass + (step.detail.empty() ? "" : ": " + step.detail));
      text += line("      why: " + step.reason);
    }
  }
  return text;
}

}  // namespace underpass::tools
