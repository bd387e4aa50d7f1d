// What DXVK, Zink and vkd3d-proton ask of a driver, as read from their sources. `scripts/clients
// table` holds DXVK 2.6, DXVK 3 and Zink to it.

#include "tools/launch/clients.h"

#include <algorithm>
#include <sstream>

namespace underpass::tools {
namespace {

// A need is a feature, an extension, a version, a format of kFormats, or `limit>=number`. Of those
// that `|` parts, one is enough.
struct Requirement {
  std::string_view clients;  // Their keys.
  std::string_view level;    // A client's rows are in order, and it starts at its first level.
  std::string_view needs;
};

constexpr std::pair<const char*, const char*> kClients[] = {
    {"dxvk_1_10", "DXVK 1.10"}, {"dxvk_2_6", "DXVK 2.1 to 2.6"}, {"dxvk_2_7", "DXVK 2.7"},
    {"dxvk_3", "DXVK 3"},       {"zink", "OpenGL on Zink 26"},   {"vkd3d_proton", "vkd3d-proton"}};

constexpr std::string_view kEveryDxvk =
    "VK_KHR_swapchain robustBufferAccess geometryShader shaderClipDistance shaderCullDistance "
    "multiViewport fillModeNonSolid textureCompressionBC depthClamp depthBiasClamp "
    "sampleRateShading occlusionQueryPrecise independentBlend";

constexpr Requirement kRequirements[] = {
    {"dxvk_1_10", "9_3", "VK_VERSION_1_1"},
    {"dxvk_1_10", "9_3", kEveryDxvk},
    {"dxvk_1_10", "10_0", "fullDrawIndexUint32 transformFeedback geometryStreams"},
    {"dxvk_1_10", "10_1", "dualSrcBlend imageCubeArray shaderImageGatherExtended"},

    {"dxvk_2_6 dxvk_2_7 dxvk_3", "10_1", "VK_VERSION_1_3"},
    {"dxvk_2_6 dxvk_2_7 dxvk_3", "10_1", kEveryDxvk},
    {"dxvk_2_6 dxvk_2_7 dxvk_3", "10_1",
     "robustBufferAccess2 nullDescriptor multiDrawIndirect shaderDrawParameters dualSrcBlend "
     "fullDrawIndexUint32 imageCubeArray shaderImageGatherExtended samplerMirrorClampToEdge "
     "shaderDemoteToHelperInvocation vulkanMemoryModel"},
    {"dxvk_2_6", "10_1", "transformFeedback geometryStreams"},
    {"dxvk_2_7 dxvk_3", "10_1",
     "VK_KHR_maintenance5 maxPushConstantsSize>=256 bufferDeviceAddress shaderInt64 "
     "descriptorIndexing runtimeDescriptorArray descriptorBindingPartiallyBound "
     "descriptorBindingSampledImageUpdateAfterBind descriptorBindingUpdateUnusedWhilePending "
     "shaderSampledImageArrayDynamicIndexing"},
    {"dxvk_2_7", "10_1", "VK_KHR_pipeline_library"},
    {"dxvk_3", "10_1",
     "VK_KHR_maintenance6 VK_KHR_load_store_op_none depthClipEnable fragmentStoresAndAtomics "
     "samplerAnisotropy scalarBlockLayout shaderInt8 shaderInt16 storageBuffer8BitAccess "
     "storageBuffer16BitAccess"},

    {"dxvk_1_10 dxvk_2_6 dxvk_2_7 dxvk_3", "11_0",
     "tessellationShader multiDrawIndirect drawIndirectFirstInstance fragmentStoresAndAtomics"},
    {"dxvk_1_10 dxvk_2_6 dxvk_2_7 dxvk_3", "11_1", "logicOp vertexPipelineStoresAndAtomics"},

    {"zink", "2.1",
     "nullDescriptor VK_KHR_maintenance5 dynamicRendering timelineSemaphore independentBlend"},
    {"zink", "3.0", "VK_EXT_transform_feedback VK_FORMAT_D32_SFLOAT_S8_UINT"},
    {"zink", "3.1", "maxPerStageDescriptorSamplers>=16 maxPerStageDescriptorSampledImages>=16"},
    {"zink", "3.2", "VK_EXT_depth_clip_enable"},
    {"zink", "3.3", "dualSrcBlend VK_EXT_vertex_attribute_divisor|VK_KHR_vertex_attribute_divisor"},
    {"zink", "4.0",
     "tessellationShader sampleRateShading imageCubeArray VK_FORMAT_R32G32B32_SFLOAT"},
    {"zink", "4.1",
     "maxViewports>=16 maxImageDimension2D>=16384 maxImageDimension3D>=2048 "
     "maxImageArrayLayers>=2048"},
    {"zink", "4.2",
     "shaderDrawParameters fragmentStoresAndAtomics shaderStorageImageExtendedFormats "
     "shaderStorageImageWriteWithoutFormat"},
    {"zink", "4.3", "maxComputeWorkGroupInvocations>=1024 robustImageAccess2|robustImageAccess"},
    {"zink", "4.4", "samplerMirrorClampToEdge"},
    {"zink", "4.5", "shaderCullDistance"},
    {"zink", "4.6", "VK_KHR_draw_indirect_count depthBiasClamp samplerAnisotropy"},

    {"vkd3d_proton", "starts",
     "VK_VERSION_1_3 robustBufferAccess2 robustImageAccess2 nullDescriptor "
     "transformFeedbackQueries VK_KHR_push_descriptor VK_EXT_vertex_attribute_divisor "
     "vertexAttributeInstanceRateZeroDivisor samplerMirrorClampToEdge shaderDrawParameters "
     "VK_KHR_maintenance5 VK_KHR_maintenance6 descriptorIndexing "
     "storageTexelBufferOffsetSingleTexelAlignment uniformTexelBufferOffsetSingleTexelAlignment "
     "shaderStorageTexelBufferArrayNonUniformIndexing shaderStorageImageArrayNonUniformIndexing "
     "descriptorBindingVariableDescriptorCount "
     "maxPerStageDescriptorUpdateAfterBindSampledImages>=1000000|VK_EXT_descriptor_buffer "
     "maxPerStageDescriptorUpdateAfterBindStorageImages>=1000000|VK_EXT_descriptor_buffer "
     "maxPerStageDescriptorUpdateAfterBindStorageBuffers>=1000000|VK_EXT_descriptor_buffer"},
};

struct FormatNeed {
  std::string_view name;
  VkFormat format;
  VkFormatFeatureFlags ofImages;
  VkFormatFeatureFlags ofBuffers;
};

constexpr FormatNeed kFormats[] = {{"VK_FORMAT_D32_SFLOAT_S8_UINT", VK_FORMAT_D32_SFLOAT_S8_UINT,
                                    VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT, 0},
                                   {"VK_FORMAT_R32G32B32_SFLOAT", VK_FORMAT_R32G32B32_SFLOAT, 0,
                                    VK_FORMAT_FEATURE_UNIFORM_TEXEL_BUFFER_BIT}};

std::vector<std::string> split(std::string_view text, char separator) {
  std::istringstream stream{std::string(text)};
  std::vector<std::string> parts;
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

bool has(const GpuView& gpu, const std::string& need) {
  auto valueOf = [&](const std::string& name) {
    const auto found = gpu.values.find(name);
    return found == gpu.values.end() ? 0 : found->second;
  };
  if (need.starts_with("VK_VERSION_1_")) {
    return std::stoi(gpu.apiVersion.substr(2)) >= need.back() - '0';
  }
  if (const auto* it = std::ranges::find(kFormats, need, &FormatNeed::name);
      it != std::end(kFormats)) {
    const VkFormatProperties& own = gpu.formats.at(it->format);
    return (own.optimalTilingFeatures & it->ofImages) || (own.bufferFeatures & it->ofBuffers);
  }
  if (need.starts_with("VK_")) return gpu.extensions.contains(need);
  const size_t sign = need.find(">=");
  return valueOf(need.substr(0, sign)) >=
         (sign == std::string::npos ? 1 : std::stoul(need.substr(sign + 2)));
}

Reach reachOf(const std::string& client, const GpuView& gpu) {
  Reach reach;
  std::string_view checked;  // The level whose rows are being read.
  for (const Requirement& row : kRequirements) {
    if (std::ranges::count(split(row.clients, ' '), client) == 0) continue;
    if (row.level != checked && reach.missing.empty()) reach.level = checked;
    checked = row.level;
    for (const std::string& need : split(row.needs, ' ')) {
      const std::vector<std::string> choices = split(need, '|');
      if (std::ranges::none_of(choices, [&](const std::string& it) { return has(gpu, it); }) &&
          std::ranges::count(reach.missing, choices[0]) == 0) {
        reach.missing.push_back(choices[0]);
      }
    }
  }
  if (reach.missing.empty()) reach.level = checked;
  return reach;
}

}  // namespace

std::vector<ClientReport> reportClients(const GpuView& bare, const GpuView& layered) {
  std::vector<ClientReport> reports;
  for (const auto& [key, name] : kClients) {
    reports.push_back({key, name, reachOf(key, bare), reachOf(key, layered)});
  }
  return reports;
}

}  // namespace underpass::tools
