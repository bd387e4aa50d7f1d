#include "layer/stages/offer.h"

#include <algorithm>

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
  if (!capabilities.emulates(kGeometryShader)) return;
  features.geometryShader = VK_TRUE;
  // Otherwise it is for the driver's own tessellation to say.
  if (!features.tessellationShader) features.shaderTessellationAndGeometryPointSize = VK_TRUE;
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
}

// Vulkan's least, but for as many varyings as the raster shader can hand on.
void advertise(const Capabilities& capabilities, VkPhysicalDeviceLimits& limits) {
  if (!capabilities.emulates(kGeometryShader)) return;
  limits.maxGeometryShaderInvocations = 32;
  limits.maxGeometryInputComponents = limits.maxVertexOutputComponents;
  limits.maxGeometryOutputComponents = limits.maxVertexOutputComponents;
  limits.maxGeometryOutputVertices = 256;
  limits.maxGeometryTotalOutputComponents = 1024;
}

}  // namespace underpass::layer::stages
