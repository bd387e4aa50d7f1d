#include "layer/stages/offer.h"

#include <algorithm>

#include "layer/stages/patch_features.h"
#include "layer/stages/record/command.h"
#include "layer/vulkan/chain.h"

namespace underpass::layer::stages {
namespace {

// docs/layer.md gives the reasons.
constexpr std::string_view kHidden[] = {"VK_EXT_buffer_device_address",
                                        "VK_EXT_descriptor_buffer",
                                        "VK_EXT_descriptor_heap",
                                        "VK_EXT_device_generated_commands",
                                        "VK_EXT_mesh_shader",
                                        "VK_EXT_shader_object",
                                        "VK_KHR_device_address_commands",
                                        "VK_KHR_performance_query",
                                        "VK_NV_command_buffer_inheritance",
                                        "VK_NV_inherited_viewport_scissor",
                                        "VK_NV_per_stage_descriptor_set",
                                        "VK_NV_push_constant_bank",
                                        "VK_NV_viewport_array2",
                                        "VK_QCOM_tile_shading"};

}  // namespace

bool hidesExtension(std::string_view name) {
  return std::ranges::count(kHidden, name) > 0 || hasUnheldCommand(name);
}

void advertise(const Capabilities& capabilities, VkPhysicalDeviceFeatures& features) {
  if (!capabilities.holdsPasses()) return;
  features.pipelineStatisticsQuery = VK_FALSE;
  const bool geometry = capabilities.emulates(kGeometryShader);
  const bool tessellation = capabilities.emulates(kTessellationShader);
  if (!geometry && !tessellation) return;
  features.geometryShader |= geometry;
  features.tessellationShader |= tessellation;
  // Where the driver keeps a stage, it is for the driver to say.
  if (features.geometryShader == geometry && features.tessellationShader == tessellation) {
    features.shaderTessellationAndGeometryPointSize = VK_TRUE;
  }
}

void advertiseChained(const Capabilities& capabilities, VkPhysicalDeviceFeatures2& features) {
  if (!capabilities.holdsPasses()) return;
  auto* version = findInOutputChain<VkPhysicalDeviceVulkan11Features>(
      features.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
  auto withoutViews = [](auto* found) {
    if (found) found->multiviewGeometryShader = found->multiviewTessellationShader = VK_FALSE;
  };
  auto withoutProtection = [](auto* found) {
    if (found) found->protectedMemory = VK_FALSE;
  };
  withoutViews(version);
  withoutViews(findInOutputChain<VkPhysicalDeviceMultiviewFeatures>(
      features.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_FEATURES));
  withoutProtection(version);
  withoutProtection(findInOutputChain<VkPhysicalDeviceProtectedMemoryFeatures>(
      features.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROTECTED_MEMORY_FEATURES));
  // Without its device scope, the memory model would forbid the fixed kernels' atomics.
  auto withDeviceScope = [](auto* found) {
    if (!found || found->vulkanMemoryModelDeviceScope) return;
    found->vulkanMemoryModel = found->vulkanMemoryModelAvailabilityVisibilityChains = VK_FALSE;
  };
  withDeviceScope(findInOutputChain<VkPhysicalDeviceVulkan12Features>(
      features.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES));
  withDeviceScope(findInOutputChain<VkPhysicalDeviceVulkanMemoryModelFeatures>(
      features.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES));
  if (!capabilities.emulates(kTessellationShader)) return;
  forEachPatchFeature(
      [&]<typename T>(const char* extension, VkStructureType type, VkBool32 T::*bit) {
        T* found = findInOutputChain<T>(features.pNext, type);
        if (found && capabilities.driver().hasExtension(extension)) found->*bit = VK_TRUE;
      });
}

// Vulkan's least, but for as many varyings as the raster shader can hand on.
void advertise(const Capabilities& capabilities, VkPhysicalDeviceLimits& limits) {
  const uint32_t varyings = limits.maxVertexOutputComponents;
  if (capabilities.emulates(kGeometryShader)) {
    limits.maxGeometryShaderInvocations = 32;
    limits.maxGeometryInputComponents = limits.maxGeometryOutputComponents = varyings;
    limits.maxGeometryOutputVertices = 256;
    limits.maxGeometryTotalOutputComponents = 1024;
  }
  if (capabilities.emulates(kTessellationShader)) {
    limits.maxTessellationGenerationLevel = 64;
    limits.maxTessellationPatchSize = 32;
    limits.maxTessellationControlPerVertexInputComponents = varyings;
    limits.maxTessellationControlPerVertexOutputComponents = varyings;
    limits.maxTessellationControlPerPatchOutputComponents = 120;
    limits.maxTessellationControlTotalOutputComponents = 4096;
    limits.maxTessellationEvaluationInputComponents = varyings;
    limits.maxTessellationEvaluationOutputComponents = varyings;
  }
}

}  // namespace underpass::layer::stages
