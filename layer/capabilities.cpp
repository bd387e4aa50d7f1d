#include "layer/capabilities.h"

#include <algorithm>
#include <cstring>

#include "layer/vulkan/chain.h"
#include "layer/vulkan/registry.h"

namespace underpass::layer {
namespace {

struct FeatureInfo {
  VkBool32 VkPhysicalDeviceFeatures::*bit;
  uint32_t VkPhysicalDeviceLimits::*limit;
};

constexpr PerFeature<FeatureInfo> kFeatures{{
    {&VkPhysicalDeviceFeatures::shaderClipDistance, &VkPhysicalDeviceLimits::maxClipDistances},
    {&VkPhysicalDeviceFeatures::shaderCullDistance, &VkPhysicalDeviceLimits::maxCullDistances},
}};

// docs/layer.md gives the reason for each.
constexpr std::string_view kHiddenExtensions[] = {
    "VK_AMD_shader_early_and_late_fragment_tests",
    "VK_EXT_device_generated_commands",
    "VK_EXT_graphics_pipeline_library",
    "VK_EXT_mesh_shader",
    "VK_EXT_sample_locations",
    "VK_EXT_shader_module_identifier",
    "VK_EXT_shader_object",
    "VK_HUAWEI_cluster_culling_shader",
    "VK_KHR_pipeline_binary",
    "VK_NVX_multiview_per_view_attributes",
    "VK_NV_device_generated_commands",
    "VK_NV_device_generated_commands_compute",
    "VK_NV_geometry_shader_passthrough",
    "VK_NV_glsl_shader",
    "VK_NV_mesh_shader",
};

bool isUnfollowed(std::string_view extension) {
  return std::ranges::find(kHiddenExtensions, extension) != std::end(kHiddenExtensions);
}

Support decide(bool native, Feature feature, const Settings& settings) {
  const bool wanted = settings.forced[feature] || (settings.emulateMissing && !native);
  if (!wanted || settings.disabled[feature]) return native ? Support::Native : Support::Absent;
  return native ? Support::Forced : Support::Emulated;
}

uint32_t withoutPatch(uint32_t version) { return version & ~0xFFFU; }

}  // namespace

bool DriverFacts::hasExtension(std::string_view name) const {
  return std::ranges::any_of(extensions, [&](const VkExtensionProperties& extension) {
    return extension.extensionName == name;
  });
}

Capabilities::Capabilities(DriverFacts driver, const Settings& settings)
    : driver_(std::move(driver)) {
  for (size_t i = 0; i < kFeatures.size(); ++i) {
    support_[i] = decide(driver_.features.*kFeatures[i].bit, static_cast<Feature>(i), settings);
  }
}

bool Capabilities::emulatesAnything() const {
  return std::ranges::max(support_) >= Support::Emulated;
}

std::string Capabilities::describe() const {
  constexpr const char* kWords[] = {"absent", "native", "emulated", "emulated (forced)"};
  std::string text;
  for (size_t i = 0; i < support_.size(); ++i) {
    text.append(i > 0 ? ", " : "").append(kFeatureNames[i]).append(" ");
    text.append(kWords[static_cast<size_t>(support_[i])]);
  }
  return text;
}

// Portability drivers may offer sample shading without its interpolation functions. SwiftShader
// runs a shader that has them once per sample, which changes its colours and side effects.
bool Capabilities::canInterpolateAtSample() const {
  const bool isSwiftShader =
      driver_.properties.vendorID == 0x1AE0 && driver_.properties.deviceID == 0xC0DE;
  return driver_.features.sampleRateShading && !isSwiftShader &&
         !driver_.hasExtension("VK_KHR_portability_subset");
}

passes::Target Capabilities::target() const {
  const VkPhysicalDeviceLimits& limits = driver_.properties.limits;
  // Seen in Mesa 22.3, and not in 26.2.
  const bool isOldLavapipe = driver_.properties.vendorID == VK_VENDOR_ID_MESA &&
                             driver_.properties.apiVersion <= VK_MAKE_API_VERSION(0, 1, 3, 230);
  return {
      .emulate = {emulates(kClipDistance), emulates(kCullDistance)},
      .demote = driver_.demote,
      .interpolateAtSample = canInterpolateAtSample(),
      .dividesSamplesByCentreW = isOldLavapipe,
      .standardSampleLocations = limits.standardSampleLocations == VK_TRUE,
      .maxInputComponents = {0, limits.maxTessellationControlPerVertexInputComponents,
                             limits.maxTessellationEvaluationInputComponents,
                             limits.maxGeometryInputComponents, limits.maxFragmentInputComponents},
      .maxOutputComponents = {limits.maxVertexOutputComponents,
                              limits.maxTessellationControlPerVertexOutputComponents,
                              limits.maxTessellationEvaluationOutputComponents,
                              limits.maxGeometryOutputComponents, 0},
      .maxGeometryTotalComponents = limits.maxGeometryTotalOutputComponents,
  };
}

bool Capabilities::hidesExtension(std::string_view name) const {
  return emulatesAnything() && (isUnfollowed(name) || !isKnownExtension(name));
}

void Capabilities::advertise(VkPhysicalDeviceFeatures& features) const {
  for (size_t i = 0; i < kFeatures.size(); ++i) {
    if (emulates(static_cast<Feature>(i))) features.*kFeatures[i].bit = VK_TRUE;
  }
}

void Capabilities::advertise(VkPhysicalDeviceFeatures2& features) const {
  if (!emulatesAnything()) return;
  advertise(features.features);
  for (auto* node = static_cast<VkBaseOutStructure*>(features.pNext); node; node = node->pNext) {
    if (isUnfollowed(featureProvider(node->sType))) {
      std::memset(node + 1, 0, structSize(node->sType) - sizeof *node);
    }
  }
  if (auto* dynamic = findInOutputChain<VkPhysicalDeviceExtendedDynamicState3FeaturesEXT>(
          features.pNext,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT)) {
    dynamic->extendedDynamicState3SampleLocationsEnable = VK_FALSE;
    // The other way of clipping each sample needs to know how many there are.
    if (!canInterpolateAtSample()) dynamic->extendedDynamicState3RasterizationSamples = VK_FALSE;
  }
}

void Capabilities::advertise(VkPhysicalDeviceProperties& properties) const {
  if (!emulatesAnything()) return;
  for (size_t i = 0; i < kFeatures.size(); ++i) {
    if (emulates(static_cast<Feature>(i))) {
      properties.limits.*kFeatures[i].limit = passes::kMaxDistances;
    }
  }
  properties.limits.maxCombinedClipAndCullDistances = passes::kMaxDistances;
  if (withoutPatch(properties.apiVersion) > withoutPatch(VK_HEADER_VERSION_COMPLETE)) {
    properties.apiVersion = VK_HEADER_VERSION_COMPLETE;
  }
}

void Capabilities::advertise(VkPhysicalDeviceProperties2& properties) const {
  if (!emulatesAnything()) return;
  advertise(properties.properties);
  // The fragment shader's test is chosen for points, lines or triangles.
  if (auto* dynamic = findInOutputChain<VkPhysicalDeviceExtendedDynamicState3PropertiesEXT>(
          properties.pNext,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_PROPERTIES_EXT)) {
    dynamic->dynamicPrimitiveTopologyUnrestricted = VK_FALSE;
  }
}

void Capabilities::request(VkPhysicalDeviceFeatures& features) const {
  for (size_t i = 0; i < kFeatures.size(); ++i) {
    if (emulates(static_cast<Feature>(i))) features.*kFeatures[i].bit = VK_FALSE;
  }
  if (emulates(kClipDistance) && canInterpolateAtSample()) features.sampleRateShading = VK_TRUE;
}

}  // namespace underpass::layer
