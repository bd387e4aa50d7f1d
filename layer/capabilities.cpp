#include "layer/capabilities.h"

#include <underpass/clip_planes.h>

#include <algorithm>
#include <cstring>

#include "layer/parts/shader_binary.h"
#include "layer/stages/needs.h"
#include "layer/stages/offer.h"
#include "layer/vulkan/chain.h"
#include "layer/vulkan/registry.h"

namespace underpass::layer {
namespace {

// docs/layer.md gives the reason for each of these extensions.
constexpr std::string_view kHiddenWhileRewriting[] = {
    "VK_HUAWEI_cluster_culling_shader",
    "VK_KHR_pipeline_binary",
    "VK_NVX_multiview_per_view_attributes",
    "VK_NV_device_generated_commands",
    "VK_NV_device_generated_commands_compute",
    "VK_NV_geometry_shader_passthrough",
    "VK_NV_glsl_shader",
    "VK_NV_mesh_shader",
};
constexpr std::string_view kHiddenForDistances[] = {"VK_AMD_shader_early_and_late_fragment_tests"};
constexpr std::string_view kHiddenWithoutSampleInterpolation[] = {
    "VK_EXT_sample_locations", VK_EXT_SHADER_OBJECT_EXTENSION_NAME};
constexpr std::string_view kHiddenWhileFeeding[] = {"VK_EXT_device_generated_commands",
                                                    "VK_KHR_device_address_commands",
                                                    "VK_NV_command_buffer_inheritance"};
constexpr std::string_view kHiddenForDrawParameters[] = {"VK_AMD_draw_indirect_count",
                                                         "VK_KHR_draw_indirect_count"};

// Each only renames an EXT extension that carries no shader or draw, so the build need not know it.
// Programs that find the instance's VK_KHR_surface_maintenance1 count on the second.
constexpr std::string_view kRenamed[] = {"VK_KHR_robustness2", "VK_KHR_swapchain_maintenance1"};

constexpr std::string_view kPortabilitySubset = "VK_KHR_portability_subset";

Support decide(bool native, Feature feature, const Settings& settings) {
  const bool wanted = settings.forced[feature] || (settings.emulateMissing && !native);
  if (!wanted || settings.disabled[feature]) return native ? Support::Native : Support::Absent;
  return native ? Support::Forced : Support::Emulated;
}

uint32_t withoutPatch(uint32_t version) { return version & ~0xFFFU; }

}  // namespace

Capabilities::Capabilities(DriverFacts driver, const Settings& settings)
    : driver_(std::move(driver)),
      lowerings_(settings.lowerings),
      exactClipping_(settings.exactClipping),
      filtersLowerings_(!settings.lowerFilter.isEmpty()),
      usesFolders_(!settings.dumpFolder.empty() || !settings.replaceFolder.empty()) {
  for (size_t i = 0; i < treatments_.size(); ++i) treatments_[i] = !settings.treated[i].isEmpty();
  for (size_t i = 0; i < support_.size(); ++i) {
    support_[i] = decide(driver_.native[i], static_cast<Feature>(i), settings);
  }
  if (!canFeedDraws()) leaveToDriver(kDrawParameters);
  if (!stages::whatIsLacking(driver_.features, driver_.properties.limits, driver_.queueFamilies,
                             driver_.deviceAddresses, writesLayers())
           .empty()) {
    leaveToDriver(kGeometryShader);
    leaveToDriver(kTessellationShader);
    exactClipping_ = false;
  }
  usedByLowerings_[kClipDistance] = !settings.clipPlanes.planes.empty();
  usedByLowerings_[kDrawParameters] =
      lowerings_[passes::kVertexIdAddBase] || lowerings_[passes::kVertexIdZeroBase];
}

void Capabilities::leaveToDriver(Feature feature) {
  support_[feature] = driver_.native[feature] ? Support::Native : Support::Absent;
}

Capabilities Capabilities::forDevice(const VkPhysicalDeviceFeatures& enabled) const {
  Capabilities used = *this;
  if (!enabled.geometryShader) used.leaveToDriver(kGeometryShader);
  if (!enabled.tessellationShader) used.leaveToDriver(kTessellationShader);
  return used;
}

Capabilities Capabilities::withPlanesExtension() const {
  Capabilities extended = *this;
  extended.planesExtension_ = true;
  extended.usedByLowerings_[kClipDistance] = true;
  return extended;
}

bool Capabilities::alwaysLowers(Feature feature) const {
  if (driver_.native[feature]) return emulates(feature) && !filtersLowerings_;
  return emulates(feature) || usedByLowerings_[feature];
}

bool Capabilities::lowers(Feature feature) const {
  const bool isShown = treatments_[passes::kShowClipped] && feature <= kCullDistance;
  return alwaysLowers(feature) || emulates(feature) || (isShown && driver_.native[feature]);
}

bool Capabilities::rewritesShaders() const {
  return std::ranges::max(support_) >= Support::Emulated || std::ranges::max(usedByLowerings_) ||
         std::ranges::max(lowerings_) || std::ranges::max(treatments_) || usesFolders_;
}

bool Capabilities::feedsDraws() const {
  return planesExtension_ || lowers(kDrawParameters) || lowerings_[passes::kPatchVertices] ||
         treatments_[passes::kSkip];
}

// Such a driver need not allow a vertex binding with a stride of 0.
bool Capabilities::canFeedDraws() const { return !driver_.hasExtension(kPortabilitySubset); }

bool Capabilities::holdsPasses() const {
  return emulates(kGeometryShader) || emulates(kTessellationShader) ||
         (exactClipping_ && lowersDistances());
}

bool Capabilities::writesLayers() const {
  return driver_.hasExtension(VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME);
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
         !driver_.hasExtension(kPortabilitySubset);
}

passes::Target Capabilities::target() const {
  VkPhysicalDeviceProperties properties = driver_.properties;
  advertise(properties);
  const VkPhysicalDeviceLimits& limits = properties.limits;
  // Seen in Mesa 22.3, and not in 26.2.
  const bool isOldLavapipe = driver_.properties.vendorID == VK_VENDOR_ID_MESA &&
                             driver_.properties.apiVersion <= VK_MAKE_API_VERSION(0, 1, 3, 230);
  std::vector<std::string_view> emulated;
  for (const Feature feature : {kClipDistance, kCullDistance, kDrawParameters}) {
    if (alwaysLowers(feature)) emulated.push_back(kFeatureNames[feature]);
  }
  for (const Feature feature : {kGeometryShader, kTessellationShader}) {
    if (emulates(feature)) emulated.push_back(kFeatureNames[feature]);
  }
  return {
      .emulated = emulated,
      .holdsPasses = holdsPasses(),
      .writesLayers = writesLayers(),
      .demote = driver_.demote,
      .interpolateAtSample = canInterpolateAtSample(),
      .dividesSamplesByCentreW = isOldLavapipe,
      .needsAlignedCullDistances = isOldLavapipe,
      .spellsOutInvariance = holdsPasses() && !driver_.isMesa,
      .standardSampleLocations = limits.standardSampleLocations == VK_TRUE,
      .maxInputComponents = {0, limits.maxTessellationControlPerVertexInputComponents,
                             limits.maxTessellationEvaluationInputComponents,
                             limits.maxGeometryInputComponents, limits.maxFragmentInputComponents},
      .maxOutputComponents = {limits.maxVertexOutputComponents,
                              limits.maxTessellationControlPerVertexOutputComponents,
                              limits.maxTessellationEvaluationOutputComponents,
                              limits.maxGeometryOutputComponents, 0},
      .maxGeometryTotalComponents = limits.maxGeometryTotalOutputComponents,
      .maxVertexAttributes = limits.maxVertexInputAttributes,
  };
}

bool Capabilities::isUnfollowed(std::string_view extension) const {
  auto isIn = [&](std::span<const std::string_view> list) {
    return std::ranges::find(list, extension) != list.end();
  };
  const bool meshesLackSomething = lowers(kDrawParameters) || usedByLowerings_[kClipDistance];
  return (rewritesShaders() && isIn(kHiddenWhileRewriting)) ||
         (meshesLackSomething && extension == VK_EXT_MESH_SHADER_EXTENSION_NAME) ||
         (lowersDistances() && !canInterpolateAtSample() &&
          isIn(kHiddenWithoutSampleInterpolation)) ||
         (lowersDistances() && isIn(kHiddenForDistances)) ||
         (holdsPasses() && stages::hidesExtension(extension)) ||
         (feedsDraws() && isIn(kHiddenWhileFeeding)) ||
         (lowers(kDrawParameters) && isIn(kHiddenForDrawParameters));
}

bool Capabilities::hidesExtension(std::string_view name) const {
  return isUnfollowed(name) ||
         (rewritesShaders() && !isKnownExtension(name) && std::ranges::count(kRenamed, name) == 0);
}

// Planes that change with each draw are read through a device address.
std::vector<VkExtensionProperties> Capabilities::ownExtensions() const {
  if (!canFeedDraws() || !driver_.deviceAddresses || support_[kClipDistance] == Support::Absent)
    return {};
  return {{VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME, VK_UNDERPASS_CLIP_PLANES_SPEC_VERSION}};
}

std::vector<VkExtensionProperties> Capabilities::extensions() const {
  std::vector<VkExtensionProperties> all = driver_.extensions;
  std::erase_if(all, [&](const VkExtensionProperties& extension) {
    return hidesExtension(extension.extensionName);
  });
  if (emulates(kDrawParameters) &&
      !driver_.hasExtension(VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME)) {
    all.push_back(
        {VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME, VK_KHR_SHADER_DRAW_PARAMETERS_SPEC_VERSION});
  }
  for (const VkExtensionProperties& own : ownExtensions()) all.push_back(own);
  return all;
}

void Capabilities::advertise(VkPhysicalDeviceFeatures& features) const {
  if (emulates(kClipDistance)) features.shaderClipDistance = VK_TRUE;
  if (emulates(kCullDistance)) features.shaderCullDistance = VK_TRUE;
  stages::advertise(*this, features);
}

void Capabilities::advertise(VkPhysicalDeviceFeatures2& features) const {
  advertise(features.features);
  for (auto* node = static_cast<VkBaseOutStructure*>(features.pNext); node; node = node->pNext) {
    if (isUnfollowed(featureProvider(node->sType))) {
      std::memset(node + 1, 0, structSize(node->sType) - sizeof *node);
    }
  }
  auto set = [&]<class Features>(VkStructureType type, VkBool32 Features::*bit, VkBool32 value) {
    if (auto* found = findInOutputChain<Features>(features.pNext, type)) found->*bit = value;
  };
  if (lowersDistances()) {
    using Dynamic = VkPhysicalDeviceExtendedDynamicState3FeaturesEXT;
    constexpr auto kType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT;
    set(kType, &Dynamic::extendedDynamicState3SampleLocationsEnable, VK_FALSE);
    // The other way of clipping each sample needs to know how many there are.
    if (!canInterpolateAtSample()) {
      set(kType, &Dynamic::extendedDynamicState3RasterizationSamples, VK_FALSE);
    }
  }
  stages::advertiseChained(*this, features);
  if (emulates(kDrawParameters)) {
    set(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
        &VkPhysicalDeviceVulkan11Features::shaderDrawParameters, VK_TRUE);
    set(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DRAW_PARAMETERS_FEATURES,
        &VkPhysicalDeviceShaderDrawParametersFeatures::shaderDrawParameters, VK_TRUE);
  }
  if (lowers(kDrawParameters)) {
    set(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        &VkPhysicalDeviceVulkan12Features::drawIndirectCount, VK_FALSE);
  }
}

// A queue family's passes share one heap, so they must run in turn.
void Capabilities::advertise(VkQueueFamilyProperties& family) const {
  if (holdsPasses() && (family.queueFlags & VK_QUEUE_GRAPHICS_BIT)) family.queueCount = 1;
}

void Capabilities::advertise(VkPhysicalDeviceProperties& properties) const {
  VkPhysicalDeviceLimits& limits = properties.limits;
  stages::advertise(*this, limits);
  if (emulates(kClipDistance)) limits.maxClipDistances = passes::kMaxDistances;
  if (emulates(kCullDistance)) limits.maxCullDistances = passes::kMaxDistances;
  if (emulates(kClipDistance) || emulates(kCullDistance)) {
    limits.maxCombinedClipAndCullDistances = passes::kMaxDistances;
  }
  if (rewritesShaders() &&
      withoutPatch(properties.apiVersion) > withoutPatch(VK_HEADER_VERSION_COMPLETE)) {
    properties.apiVersion = VK_HEADER_VERSION_COMPLETE;
  }
}

void Capabilities::advertise(VkPhysicalDeviceProperties2& properties) const {
  advertise(properties.properties);
  if (!rewritesShaders()) return;
  // Libraries with rewritten shaders are compiled when they are linked.
  if (auto* libraries = findInOutputChain<VkPhysicalDeviceGraphicsPipelineLibraryPropertiesEXT>(
          properties.pNext,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_PROPERTIES_EXT)) {
    libraries->graphicsPipelineLibraryFastLinking = VK_FALSE;
  }
  if (auto* objects = findInOutputChain<VkPhysicalDeviceShaderObjectPropertiesEXT>(
          properties.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_PROPERTIES_EXT)) {
    std::memcpy(objects->shaderBinaryUUID, kShaderBinaryId, VK_UUID_SIZE);
    objects->shaderBinaryVersion = kShaderBinaryVersion;
  }
  // A shader object is lowered for its neighbours, so the GPU may not choose those.
  if (auto* generated = findInOutputChain<VkPhysicalDeviceDeviceGeneratedCommandsPropertiesEXT>(
          properties.pNext,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_GENERATED_COMMANDS_PROPERTIES_EXT)) {
    generated->maxIndirectShaderObjectCount = 0;
    generated->supportedIndirectCommandsShaderStagesShaderBinding = 0;
  }
  if (!lowersDistances() && !holdsPasses()) return;
  // The fragment shader's test, and the raster shader's list, are chosen for points, lines or
  // triangles.
  if (auto* dynamic = findInOutputChain<VkPhysicalDeviceExtendedDynamicState3PropertiesEXT>(
          properties.pNext,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_PROPERTIES_EXT)) {
    dynamic->dynamicPrimitiveTopologyUnrestricted = VK_FALSE;
  }
}

}  // namespace underpass::layer
