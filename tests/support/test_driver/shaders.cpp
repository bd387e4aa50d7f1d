// Records the SPIR-V that reaches the driver, and refuses what uses a hidden feature.

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "tests/support/test_driver/spirv_scan.h"
#include "tests/support/test_driver/state.h"

namespace underpass::test::driver {
namespace {

constexpr VkResult kRefused = VK_ERROR_FEATURE_NOT_PRESENT;

template <typename T>
struct Rule {
  const char* name;
  bool Hidden::*hidden;
  T value;
};
constexpr Rule<spv::Capability> kCapabilities[] = {
    {"ClipDistance", &Hidden::clipDistance, spv::CapabilityClipDistance},
    {"CullDistance", &Hidden::cullDistance, spv::CapabilityCullDistance},
    {"SampleRateShading", &Hidden::sampleRateShading, spv::CapabilitySampleRateShading},
    {"InterpolationFunction", &Hidden::sampleRateShading, spv::CapabilityInterpolationFunction},
    {"DemoteToHelperInvocation", &Hidden::demote, spv::CapabilityDemoteToHelperInvocation},
    {"DrawParameters", &Hidden::drawParameters, spv::CapabilityDrawParameters},
    {"Geometry", &Hidden::geometry, spv::CapabilityGeometry},
    {"GeometryPointSize", &Hidden::geometry, spv::CapabilityGeometryPointSize},
    {"GeometryStreams", &Hidden::geometry, spv::CapabilityGeometryStreams},
    {"Tessellation", &Hidden::tessellation, spv::CapabilityTessellation},
    {"TessellationPointSize", &Hidden::tessellation, spv::CapabilityTessellationPointSize},
    {"MultiViewport", &Hidden::layerOutput, spv::CapabilityMultiViewport},
    {"ShaderLayer", &Hidden::layerOutput, spv::CapabilityShaderLayer},
    {"ShaderViewportIndex", &Hidden::layerOutput, spv::CapabilityShaderViewportIndex},
    {"ShaderViewportIndexLayerEXT", &Hidden::layerOutput,
     spv::CapabilityShaderViewportIndexLayerEXT},
};
constexpr Rule<VkShaderStageFlagBits> kStages[] = {
    {"geometry", &Hidden::geometry, VK_SHADER_STAGE_GEOMETRY_BIT},
    {"tessellation control", &Hidden::tessellation, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT},
    {"tessellation evaluation", &Hidden::tessellation, VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT},
};
constexpr Rule<spv::BuiltIn> kBuiltIns[] = {
    {"ClipDistance", &Hidden::clipDistance, spv::BuiltInClipDistance},
    {"CullDistance", &Hidden::cullDistance, spv::BuiltInCullDistance},
};

std::vector<uint32_t> codeOf(const VkShaderModuleCreateInfo& info) {
  const size_t words = info.codeSize / sizeof(uint32_t);
  return {info.pCode, info.pCode + words};
}

// The place of the 32-bit word that this variable names; the end if it is unset or not there.
auto findMarker(const char* variable, std::vector<uint32_t>& code) {
  const char* marker = std::getenv(variable);
  return marker ? std::ranges::find(code, std::strtoul(marker, nullptr, 0)) : code.end();
}

// A compiler's fault: with relaxed precision, it takes one constant for 0.
void miscompile(std::vector<uint32_t>& code) {
  const auto marker = findMarker("UNDERPASS_TEST_MISCOMPILE", code);
  if (marker != code.end() && hasDecoration(code, spv::DecorationRelaxedPrecision)) *marker = 0;
}

// Another: it crashes on one constant.
void crashOnMarker(std::vector<uint32_t>& code) {
  if (findMarker("UNDERPASS_TEST_ABORT", code) != code.end()) std::abort();
}

bool acceptCapabilities(const Hidden& hidden, std::span<const uint32_t> code) {
  for (const auto& rule : kCapabilities) {
    if (hidden.*rule.hidden && hasCapability(code, rule.value)) {
      reportViolation(std::string("a module has the capability ") + rule.name);
      return false;
    }
  }
  return true;
}

bool acceptStage(const Hidden& hidden, VkShaderStageFlagBits stage) {
  for (const auto& rule : kStages) {
    if (hidden.*rule.hidden && stage == rule.value) {
      reportViolation(std::string("a pipeline has a ") + rule.name + " stage");
      return false;
    }
  }
  return true;
}

bool acceptBuiltIns(const Hidden& hidden, const ReceivedStage& stage, const char* entryPoint) {
  // From vertex to compute, the stage bits are in the order of the execution models.
  const auto model = static_cast<spv::ExecutionModel>(std::countr_zero<uint32_t>(stage.stage));
  for (const auto& rule : kBuiltIns) {
    if (hidden.*rule.hidden && accessesBuiltIn(stage.code, model, entryPoint, rule.value)) {
      reportViolation(std::string("a stage accesses the built-in ") + rule.name);
      return false;
    }
  }
  return true;
}

std::vector<uint32_t> codeOf(Device& device, const VkPipelineShaderStageCreateInfo& stage) {
  if (stage.module) {
    const std::lock_guard lock(device.mutex);
    return device.modules[stage.module];
  }
  const auto* inlined = findInChain<VkShaderModuleCreateInfo>(
      stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
  return inlined ? codeOf(*inlined) : std::vector<uint32_t>();
}

std::span<const VkPipelineShaderStageCreateInfo> stagesOf(const VkComputePipelineCreateInfo& info) {
  return {&info.stage, 1};
}

std::span<const VkPipelineShaderStageCreateInfo> stagesOf(
    const VkGraphicsPipelineCreateInfo& info) {
  const auto* library = findInChain<VkGraphicsPipelineLibraryCreateInfoEXT>(
      info.pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
  constexpr VkFlags kShaderParts = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                                   VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
  if (library && !(library->flags & kShaderParts)) return {};
  return {info.pStages, info.stageCount};
}

template <typename Info>
bool acceptPipelines(Device& device, std::span<const Info> infos, VkPipeline* pipelines) {
  bool accepted = true;
  for (const Info& info : infos) {
    ReceivedPipeline received;
    for (const VkPipelineShaderStageCreateInfo& stage : stagesOf(info)) {
      received.push_back({stage.stage, codeOf(device, stage)});
      if (const auto* rendering = findInChain<VkPipelineRenderingCreateInfo>(
              info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO)) {
        received.back().viewMask = rendering->viewMask;
      }
      if (const auto* robustness = findInChain<VkPipelineRobustnessCreateInfoEXT>(
              stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT)) {
        received.back().vertexInputs = robustness->vertexInputs;
      }
      crashOnMarker(received.back().code);
      accepted &= acceptStage(device.hidden, stage.stage) &&
                  acceptCapabilities(device.hidden, received.back().code) &&
                  acceptBuiltIns(device.hidden, received.back(), stage.pName);
    }
    record([&](Journal& to) { to.pipelines.push_back(received); });
  }
  if (!accepted) std::fill_n(pipelines, infos.size(), VK_NULL_HANDLE);
  return accepted;
}

VKAPI_ATTR VkResult VKAPI_CALL createModule(VkDevice handle, const VkShaderModuleCreateInfo* info,
                                            const VkAllocationCallbacks* allocator,
                                            VkShaderModule* module) {
  Device& device = deviceOf(handle);
  std::vector<uint32_t> code = codeOf(*info);
  record([&](Journal& to) { to.modules.push_back(code); });
  if (!acceptCapabilities(device.hidden, code)) return kRefused;
  const auto next = UNDERPASS_NEXT(device, vkCreateShaderModule);
  miscompile(code);
  VkShaderModuleCreateInfo compiled = *info;
  compiled.pCode = code.data();
  if (const VkResult result = next(handle, &compiled, allocator, module)) return result;
  const std::lock_guard lock(device.mutex);
  device.modules[*module] = std::move(code);
  return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL destroyModule(VkDevice handle, VkShaderModule module,
                                         const VkAllocationCallbacks* allocator) {
  Device& device = deviceOf(handle);
  {
    const std::lock_guard lock(device.mutex);
    device.modules.erase(module);
  }
  UNDERPASS_NEXT(device, vkDestroyShaderModule)(handle, module, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL createGraphics(VkDevice handle, VkPipelineCache cache,
                                              uint32_t count,
                                              const VkGraphicsPipelineCreateInfo* infos,
                                              const VkAllocationCallbacks* allocator,
                                              VkPipeline* pipelines) {
  Device& device = deviceOf(handle);
  if (!acceptPipelines(device, std::span(infos, count), pipelines)) return kRefused;
  const auto next = UNDERPASS_NEXT(device, vkCreateGraphicsPipelines);
  return next(handle, cache, count, infos, allocator, pipelines);
}

VKAPI_ATTR VkResult VKAPI_CALL createCompute(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                             const VkComputePipelineCreateInfo* infos,
                                             const VkAllocationCallbacks* allocator,
                                             VkPipeline* pipelines) {
  Device& device = deviceOf(handle);
  if (!acceptPipelines(device, std::span(infos, count), pipelines)) return kRefused;
  const auto next = UNDERPASS_NEXT(device, vkCreateComputePipelines);
  return next(handle, cache, count, infos, allocator, pipelines);
}

}  // namespace

std::span<const Hook> shaderHooks() {
  static const Hook kHooks[] = {
      UNDERPASS_HOOK(vkCreateShaderModule, createModule),
      UNDERPASS_HOOK(vkDestroyShaderModule, destroyModule),
      UNDERPASS_HOOK(vkCreateGraphicsPipelines, createGraphics),
      UNDERPASS_HOOK(vkCreateComputePipelines, createCompute),
  };
  return kHooks;
}

}  // namespace underpass::test::driver
