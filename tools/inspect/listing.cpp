#include "tools/inspect/listing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tools/printable.h"

namespace underpass::tools {
namespace {

std::string line(const std::string& text) {
  return printableName(text.substr(0, text.find_last_not_of(' ') + 1)) + "\n";
}

std::string shortName(const std::string& file) { return std::filesystem::path(file).stem(); }

std::string heading(const PipelineRecord& pipeline) {
  const std::string& kind = pipeline.role == "application" ? pipeline.kind : pipeline.role;
  return line(fmt::format("{}  {:9}  {:8}  {}", pipeline.id,
                          pipeline.hasExited ? "cut short" : pipeline.status, kind, pipeline.name));
}

std::string outcome(const PipelineRecord& pipeline) {
  std::string text;
  if (pipeline.isSuspect()) {
    text += line("  The driver never returned: it crashed or hung, or was still at work.");
  }
  if (pipeline.hasExited) text += line("  The program exited while another thread compiled this.");
  if (!pipeline.parent.empty()) text += line("  made for " + pipeline.parent);
  if (pipeline.status == "failed" && pipeline.result) {
    text += line(fmt::format("  The driver returned VkResult {}.", *pipeline.result));
  }
  if (!pipeline.error.empty()) text += line("  error: " + pipeline.error);
  for (const std::string& note : pipeline.notes) text += line("  note: " + note);
  for (const std::string& counts : describeCounts(pipeline.draws)) text += line("  " + counts);
  return text;
}

std::string stageLine(const StageRecord& stage) {
  std::string text = stage.original.empty() ? "added " + stage.stage : shortName(stage.original);
  if (!stage.name.empty()) text += "  " + stage.name;
  if (stage.runsIn.empty() || stage.runsIn == stage.original) return line("  " + text);
  text += "  -> " + shortName(stage.runsIn);
  if (!stage.kernel.empty() && !stage.handedDown.empty())
    text += ", " + shortName(stage.handedDown);
  std::vector<std::string> causes;
  for (const StepRecord& step : stage.plan) {
    if (std::ranges::count(causes, step.pass) == 0) causes.push_back(step.pass);
  }
  if (stage.handedDown.empty() && stage.kernel.empty()) causes.emplace_back("fused");
  if (!causes.empty()) text += fmt::format(" ({})", fmt::join(causes, ", "));
  return line("  " + text);
}

}  // namespace

std::string listDump(const Catalog& catalog) {
  std::string text = fmt::format("Pipelines: {}\n", catalog.pipelines.size());
  for (const PipelineRecord& pipeline : catalog.pipelines) {
    text += heading(pipeline) + outcome(pipeline);
    for (const StageRecord& stage : pipeline.stages) text += stageLine(stage);
    if (const size_t saved = pipeline.draws.saved.size())
      text += fmt::format("  draws with saved vertices: {}\n", saved);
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
  std::set<std::string> reasons;
  for (const StageRecord& stage : pipeline.stages) {
    text += stageLine(stage);
    for (const auto& [id, bits] : stage.specialization) {
      text += fmt::format("    specialization constant {}: {:#x}\n", id, bits);
    }
    for (const StepRecord& step : stage.plan) {
      text += line("    " + step.pass + (step.detail.empty() ? "" : ": " + step.detail));
      if (reasons.insert(step.reason).second) text += line("      why: " + step.reason);
    }
  }
  for (const SavedDraw& draw : pipeline.draws.saved) {
    text += "\n";
    for (const std::string& vertex : describeVertices(draw)) text += line(vertex);
  }
  return text;
}

}  // namespace underpass::tools
