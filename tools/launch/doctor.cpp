#include "tools/launch/doctor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "tools/out_of_memory.h"
#include "tools/printable.h"

namespace underpass::tools {
namespace {

using Json = nlohmann::ordered_json;

std::string line(const std::string& text) {
  return printableName(text.substr(0, text.find_last_not_of(' ') + 1)) + "\n";
}

std::string describeClients(const GpuReport& gpu) {
  auto row = [](std::string_view name, std::string_view alone, std::string_view layered) {
    return line(fmt::format("  {:26} {:16} {}", name, alone, layered));
  };
  auto levelOf = [](const Reach& it) { return it.level.empty() ? "does not start" : it.level; };
  std::string text = row("", "Alone", "With the layer");
  for (const auto& [key, name, alone, layered] : gpu.clients) {
    text += row(name, levelOf(alone), levelOf(layered));
    if (layered.missing.empty()) continue;
    text += line(fmt::format("    still missing: {}", fmt::join(layered.missing, ", ")));
  }
  return text;
}

Json textOrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace

std::string describeGpu(const GpuReport& gpu) {
  std::string text =
      line(gpu.name + ": Vulkan " + gpu.apiVersion + (gpu.driver.empty() ? "" : ", ") + gpu.driver);
  text += describeClients(gpu) + "\n";
  for (const FeatureReport& feature : gpu.features) {
    text += line(fmt::format("  {:26} {}{}{}", feature.name, feature.support,
                             feature.reason.empty() ? "" : ": ", feature.reason));
  }
  text += line(gpu.hidden.empty() ? "  Nothing is hidden."
                                  : "  Hidden, as the layer cannot follow it:");
  for (const std::string& name : gpu.hidden) text += line("    " + name);
  return text;
}

std::string describeLayer(const Diagnosis& diagnosis) {
  std::string text =
      line(diagnosis.layerFault.empty() ? "The layer loads from " + diagnosis.manifest.string()
                                        : "The layer does not load: " + diagnosis.layerFault);
  for (const auto& [key, value] : diagnosis.settings) {
    text += line(fmt::format("Setting: {} = {}", key, value));
  }
  for (const std::string& problem : diagnosis.problems) text += line("Problem: " + problem);
  return text;
}

Json diagnosisJson(const Diagnosis& diagnosis) {
  Json gpus = Json::array();
  for (const GpuReport& gpu : diagnosis.gpus) {
    Json features;
    for (const FeatureReport& feature : gpu.features) {
      features[feature.name] = {{"support", feature.support},
                                {"reason", textOrNull(feature.reason)}};
    }
    Json clients;
    for (const auto& [key, name, alone, layered] : gpu.clients) {
      clients[key] = {{"name", name},
                      {"alone", textOrNull(alone.level)},
                      {"with_layer", textOrNull(layered.level)},
                      {"missing_alone", alone.missing},
                      {"missing", layered.missing}};
    }
    gpus.push_back({{"name", gpu.name},
                    {"driver", gpu.driver},
                    {"api_version", gpu.apiVersion},
                    {"software", gpu.isSoftware},
                    {"clients", clients},
                    {"features", features},
                    {"hidden", gpu.hidden}});
  }
  return {{"layer",
           {{"manifest", diagnosis.manifest.string()},
            {"loads", diagnosis.layerFault.empty()},
            {"reason", textOrNull(diagnosis.layerFault)}}},
          {"settings", diagnosis.settings},
          {"problems", diagnosis.problems},
          {"gpus", gpus}};
}

bool runDoctor(bool json) {
  const Activity activity("checking the layer and the drivers");
  Diagnosis diagnosis = diagnose();
  if (!diagnosis.layerFault.empty()) diagnosis.layerFault += memoryLimitNote();
  if (json) {
    fmt::print("{}\n", diagnosisJson(diagnosis).dump(2, ' ', /*ensure_ascii=*/true,
                                                     Json::error_handler_t::replace));
  } else {
    fmt::print("{}", describeLayer(diagnosis));
    for (const GpuReport& gpu : diagnosis.gpus) fmt::print("\n{}", describeGpu(gpu));
  }
  return diagnosis.layerFault.empty() && diagnosis.problems.empty();
}

}  // namespace underpass::tools
