#include "tools/launch/diagnosis.h"

#include <algorithm>
#include <iterator>

#include "common/catalogue/catalogue.h"
#include "common/settings/settings.h"
#include "tools/files.h"
#include "tools/launch/environment.h"
#include "tools/launch/layer_files.h"
#include "tools/launch/probe.h"

namespace underpass::tools {
namespace {

constexpr char kNative[] = "native";
constexpr char kEmulated[] = "emulated";
constexpr char kNotAvailable[] = "not available";
constexpr char kNoLayer[] = "the layer does not load";

// A feature counts if an application can have it through the layer.
Facts factsOf(const GpuView& view, const GpuView& layered) {
  return [&](std::string_view name) {
    if (!isFeature(name)) return view.facts.contains(name);
    return isNative(*findDescription(name), factsOf(layered, layered));
  };
}

// In these three, `layered` is null if the layer does not load.
FeatureReport reportFeature(const Description& feature, const GpuView& bare, const GpuView* layered,
                            const Settings& settings) {
  const std::string name(feature.name);
  const Clause* need = unmetNeed(feature, factsOf(bare, bare));
  const bool isDisabled = settings.disabled.contains(name);
  if (isFaked(feature, factsOf(bare, bare))) {
    const std::string doubt = "a wrapper around the driver may only pretend to have it";
    const bool isAskedFor = settings.emulateMissing || settings.forced.contains(name);
    if (layered && !need && !isDisabled && isAskedFor) return {name, kEmulated, doubt};
    return {name, kNative, doubt + ", and the layer does not emulate it"};
  }
  if (isNative(feature, factsOf(bare, bare))) {
    if (layered && !factsOf(bare, *layered)(name))
      return {name, kNotAvailable, "the driver has it, but emulating another feature hides it"};
    if (!layered || need || !settings.forced.contains(name) || isDisabled) return {name, kNative};
    return {name, kEmulated, "the driver has it, but the setting emulate names it"};
  }
  if (!layered) return {name, kNotAvailable, kNoLayer};
  if (factsOf(bare, *layered)(name)) return {name, kEmulated, "the driver lacks it"};
  const std::string why = need         ? "emulating it needs " + std::string(need->text)
                          : isDisabled ? "the setting disable names it"
                                       : "the setting emulate is none";
  return {name, kNotAvailable, "the driver lacks it, and " + why};
}

FeatureReport reportExtension(const Description& extension, const GpuView& bare,
                              const GpuView* layered) {
  const std::string name(clausesOf(extension, Verb::Provides, factsOf(bare, bare))[0].subject);
  if (!layered) return {name, kNotAvailable, kNoLayer};
  const Clause* need = unmetNeed(extension, factsOf(bare, *layered));
  if (!need) return {name, kEmulated, "it is the layer's own"};
  return {name, kNotAvailable,
          isFeature(need->subject) ? "it needs " + std::string(need->subject)
                                   : "the driver lacks " + std::string(need->text)};
}

// An extension stands for its own features and limits too.
std::vector<std::string> hiddenBy(const GpuView& layered, const GpuView& bare) {
  std::vector<std::string> hidden;
  std::ranges::set_difference(bare.extensions, layered.extensions, std::back_inserter(hidden));
  for (const auto& [name, left] : layered.values) {
    const auto own = bare.values.find(name);
    if (own == bare.values.end() || left >= own->second) continue;
    if (left == 0) {
      hidden.push_back(name);
    } else if (name.starts_with("max")) {
      hidden.push_back(name + " above " + std::to_string(left));
    }
  }
  if (bare.apiVersion != layered.apiVersion) {
    hidden.push_back("Vulkan versions after " + layered.apiVersion);
  }
  return hidden;
}

GpuReport reportGpu(const GpuView& bare, const GpuView* layered, const Settings& settings) {
  GpuReport report{bare.name, bare.driver, bare.apiVersion, bare.isSoftware,
                   reportClients(bare, layered ? *layered : bare)};
  for (const Description& it : catalogue()) {
    if (it.kind == Description::Kind::Feature) {
      report.features.push_back(reportFeature(it, bare, layered, settings));
    } else if (it.kind == Description::Kind::Extension) {
      report.features.push_back(reportExtension(it, bare, layered));
    }
  }
  if (layered) report.hidden = hiddenBy(*layered, bare);
  return report;
}

Settings readSettings(Diagnosis& diagnosis) {
  const RawSettings raw = collectSettings(nullptr);
  for (const auto& [key, setting] : raw.byKey) diagnosis.settings[key] = setting.text;
  Settings settings = parseSettings(raw);
  diagnosis.problems = settings.problems;
  if (const std::string folder = settingInForce("replace_dir");
      !folder.empty() && !std::filesystem::is_directory(folder)) {
    diagnosis.problems.push_back("setting replace_dir: there is no folder " + folder);
  }
  // The layer would report the problems a second time.
  exportSetting("log_file", "/dev/null");
  return settings;
}

// Fails with the reason if the layer does not load.
Probe probeThroughLayer(const std::filesystem::path& library, const Probe& bare,
                        std::vector<std::string>& problems) {
  if (bare.gpus.empty()) throw Failure(bare.failure);
  if (wasLoaded(library)) {
    problems.emplace_back(
        "the layer is forced on, by VK_LOADER_LAYERS_ENABLE or vkconfig, so what it emulates is "
        "shown as native");
  }
  enableLayer();
  Probe layered = probeGpus();
  if (layered.gpus.empty()) throw Failure(layered.failure);
  if (!wasLoaded(library)) {
    throw Failure(
        "the loader leaves it out, or takes another copy: check VK_LOADER_LAYERS_DISABLE and the "
        "layer paths, or see what VK_LOADER_DEBUG=layer prints");
  }
  if (!std::ranges::equal(bare.gpus, layered.gpus, {}, &GpuView::name, &GpuView::name)) {
    throw Failure("the loader lists other GPUs with it than without");
  }
  return layered;
}

}  // namespace

Diagnosis diagnose() {
  Diagnosis diagnosis{.manifest = layerManifest()};
  const Settings settings = readSettings(diagnosis);
  auto notingFault = [&](auto step) {
    try {
      step();
    } catch (const Failure& failure) {
      diagnosis.layerFault = failure.what();
    }
  };
  // It forks, so it comes before drivers start their threads.
  std::filesystem::path library;
  notingFault([&] { library = checkLayerFiles(diagnosis.manifest); });

  disableLayer();
  const Probe bare = probeGpus();
  Probe layered;
  if (!library.empty()) {
    notingFault([&] { layered = probeThroughLayer(library, bare, diagnosis.problems); });
  } else if (bare.gpus.empty()) {
    diagnosis.problems.push_back(bare.failure);
  }
  for (size_t i = 0; i < bare.gpus.size(); ++i) {
    const GpuView* through = layered.gpus.empty() ? nullptr : &layered.gpus[i];
    diagnosis.gpus.push_back(reportGpu(bare.gpus[i], through, settings));
  }
  return diagnosis;
}

}  // namespace underpass::tools
