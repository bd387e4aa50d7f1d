#include "tools/launch/doctor.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tools/launch/diagnosis.h"
#include "tools/out_of_memory.h"
#include "tools/printable.h"

namespace underpass::tools {
namespace {

using Json = nlohmann::ordered_json;

void printLine(const std::string& text) { fmt::print("{}\n", printableName(text)); }

void printGpu(const GpuReport& gpu) {
  printLine("");
  printLine(gpu.name + ": Vulkan " + gpu.apiVersion + (gpu.driver.empty() ? "" : ", ") +
            gpu.driver);
  for (const FeatureReport& feature : gpu.features) {
    printLine(fmt::format("  {:26} {}{}{}", feature.name, feature.support,
                          feature.reason.empty() ? "" : ": ", feature.reason));
  }
  printLine(gpu.hidden.empty() ? "  Nothing is hidden."
                               : "  Hidden, as the layer cannot follow it:");
  for (const std::string& name : gpu.hidden) printLine("    " + name);
}

void printDiagnosis(const Diagnosis& diagnosis) {
  printLine(diagnosis.layerFault.empty() ? "The layer loads from " + diagnosis.manifest.string()
                                         : "The layer does not load: " + diagnosis.layerFault);
  for (const auto& [key, value] : diagnosis.settings) {
    printLine(fmt::format("Setting: {} = {}", key, value));
  }
  for (const std::string& problem : diagnosis.problems) printLine("Problem: " + problem);
  for (const GpuReport& gpu : diagnosis.gpus) printGpu(gpu);
}

Json textOrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

void printDiagnosisAsJson(const Diagnosis& diagnosis) {
  Json gpus = Json::array();
  for (const GpuReport& gpu : diagnosis.gpus) {
    Json features;
    for (const FeatureReport& feature : gpu.features) {
      features[feature.name] = {{"support", feature.support},
                                {"reason", textOrNull(feature.reason)}};
    }
    gpus.push_back({{"name", gpu.name},
                    {"driver", gpu.driver},
                    {"api_version", gpu.apiVersion},
                    {"features", features},
                    {"hidden", gpu.hidden}});
  }
  const Json report = {{"layer",
                        {{"manifest", diagnosis.manifest.string()},
                         {"loads", diagnosis.layerFault.empty()},
                         {"reason", textOrNull(diagnosis.layerFault)}}},
                       {"settings", diagnosis.settings},
                       {"problems", diagnosis.problems},
                       {"gpus", gpus}};
  fmt::print("{}\n", report.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace));
}

}  // namespace

bool runDoctor(bool json) {
  const Activity activity("checking the layer and the drivers");
  Diagnosis diagnosis = diagnose();
  if (!diagnosis.layerFault.empty()) diagnosis.layerFault += memoryLimitNote();
  (json ? printDiagnosisAsJson : printDiagnosis)(diagnosis);
  return diagnosis.layerFault.empty() && diagnosis.problems.empty();
}

}  // namespace underpass::tools
