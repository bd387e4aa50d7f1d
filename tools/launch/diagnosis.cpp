#include "tools/launch/diagnosis.h"

#include <underpass/clip_planes.h>

#include <algorithm>
#include <iterator>

#include "layer/settings/settings.h"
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

// In these three, `layered` is null if the layer does not load.
FeatureReport reportFeature(size_t feature, const GpuView& bare, const GpuView* layered,
                            const layer::Settings& settings) {
  const std::string name(layer::kFeatureNames[feature]);
  const bool cannot = feature >= layer::kGeometryShader && !bare.lacksForStages.empty();
  if (bare.features[feature]) {
    if (!layered || cannot || !settings.forced[feature] || settings.disabled[feature])
      return {name, kNative};
    return {name, kEmulated, "the driver has it, but the setting emulate names it"};
  }
  if (!layered) return {name, kNotAvailable, kNoLayer};
  if (layered->features[feature]) return {name, kEmulated, "the driver lacks it"};
  if (cannot)
    return {name, kNotAvailable,
            "the driver lacks it, and emulating it needs " + std::string(bare.lacksForStages)};
  return {name, kNotAvailable,
          settings.disabled[feature] ? "the driver lacks it, and the setting disable names it"
                                     : "the driver lacks it, and the setting emulate is none"};
}

FeatureReport reportPlanes(const GpuView* layered) {
  const std::string name = VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME;
  if (!layered) return {name, kNotAvailable, kNoLayer};
  if (layered->extensions.contains(name)) return {name, kEmulated, "it is the layer's own"};
  return {name, kNotAvailable,
          layered->features[layer::kClipDistance]
              ? "the driver lacks bufferDeviceAddress; the setting clip_planes works without it"
              : "it needs clip_distance"};
}

GpuReport reportGpu(const GpuView& bare, const GpuView* layered, const layer::Settings& settings) {
  GpuReport report{bare.name, bare.driver, bare.apiVersion};
  for (size_t feature = 0; feature < layer::kFeatureNames.size(); ++feature) {
    report.features.push_back(reportFeature(feature, bare, layered, settings));
  }
  report.features.push_back(reportPlanes(layered));
  if (!layered) return report;
  std::ranges::set_difference(bare.extensions, layered->extensions,
                              std::back_inserter(report.hidden));
  std::ranges::set_difference(bare.hideable, layered->hideable, std::back_inserter(report.hidden));
  if (bare.apiVersion != layered->apiVersion) {
    report.hidden.push_back("Vulkan versions after " + layered->apiVersion);
  }
  return report;
}

layer::Settings readSettings(Diagnosis& diagnosis) {
  const layer::RawSettings raw = layer::collectSettings(nullptr);
  for (const auto& [key, setting] : raw.byKey) diagnosis.settings[key] = setting.text;
  layer::Settings settings = layer::parseSettings(raw);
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
  const layer::Settings settings = readSettings(diagnosis);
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
