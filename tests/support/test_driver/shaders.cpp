// Records the SPIR-V that reaches the driver, and checks it. Like a compiler, it refuses
// a capability, stage or built-in that it lacks.

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "tests/support/test_driver/divisors.h"
#include "tests/support/test_driver/lax_access.h"
#include "tests/support/test_driver/memory.h"
#include "tests/support/test_driver/shader_needs.h"
#include "tests/support/test_driver/spirv_scan.h"
#include "tests/support/test_driver/uses.h"

namespace underpass::test::driver {
namespace {

constexpr VkResult kRefused = VK_ERROR_FEATURE_NOT_PRESENT;

// By execution model. From vertex to fragment, those are in the order of the stages' bits.
constexpr struct {
  const char* feature;
  const char* stores;
  const char* inputLimit;
  const char* outputLimit;
} kGraphicsStages[] = {
    {"", "vertexPipelineStoresAndAtomics", "maxVertexInputAttributes", "maxVertexOutputComponents"},
    {"tessellationShader", "vertexPipelineStoresAndAtomics",
     "maxTessellationControlPerVertexInputComponents",
     "maxTessellationControlPerVertexOutputComponents"},
    {"tessellationShader", "vertexPipelineStoresAndAtomics",
     "maxTessellationEvaluationInputComponents", "maxTessellationEvaluationOutputComponents"},
    {"geometryShader", "vertexPipelineStoresAndAtomics", "maxGeometryInputComponents",
     "maxGeometryOutputComponents"},
    {"", "fragmentStoresAndAtomics", "maxFragmentInputComponents", "maxFragmentOutputAttachments"},
};

constexpr std::pair<const char*, spv::BuiltIn> kBuiltIns[] = {
    {"shaderClipDistance", spv::BuiltInClipDistance},
    {"shaderCullDistance", spv::BuiltInCullDistance},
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

// Others: it hangs, crashes or exits on one constant.
void crashOnMarker(std::vector<uint32_t>& code) {
  while (findMarker("UNDERPASS_TEST_HANG", code) != code.end()) pause();
  if (findMarker("UNDERPASS_TEST_ABORT", code) != code.end()) std::abort();
  if (findMarker("UNDERPASS_TEST_EXIT", code) != code.end()) _exit(0);
}

bool acceptModule(const Uses& uses, std::span<const uint32_t> code) {
  const auto minor = code.size() > 1 ? code[1] >> 8 & 0xff : 0;
  uses.limit(kSpirvMinorVersion, minor);
  for (const RawInstruction& in : split(code)) {
    if (in.opcode == spv::OpCapability && !uses.value("Capability", in[0])) return false;
    if (in.opcode == spv::OpExtension && !uses.feature(in.text(0))) return false;
  }
  return true;
}

void useLocations(const Uses& uses, std::string_view limit, uint64_t locations) {
  uses.limit(limit, locations * (limit.ends_with("Components") ? 4 : 1));
}

bool acceptStage(const Uses& uses, VkShaderStageFlagBits bit, std::span<const uint32_t> code,
                 const char* entryPoint, const VkSpecializationInfo* specialization) {
  if (!acceptModule(uses, code)) return false;
  if (bit > VK_SHADER_STAGE_COMPUTE_BIT) return true;
  const auto model = static_cast<spv::ExecutionModel>(std::countr_zero<uint32_t>(bit));
  const ShaderNeeds needs = needsOf(code, model, entryPoint, specialization);
  if (bit == VK_SHADER_STAGE_COMPUTE_BIT) {
    uses.limit("maxComputeWorkGroupInvocations", needs.invocations);
    uses.limit("maxComputeSharedMemorySize", needs.sharedBytes);
    return true;
  }
  const auto& stage = kGraphicsStages[model];
  if (!uses.feature(stage.feature)) return false;
  uses.feature(stage.stores, needs.writesMemory);
  useLocations(uses, stage.inputLimit, needs.inputLocations);
  useLocations(uses, stage.outputLimit, needs.outputLocations);
  return std::ranges::all_of(kBuiltIns, [&](const auto& rule) {
    return uses.feature(rule.first, accessesBuiltIn(code, model, entryPoint, rule.second));
  });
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
  constexpr VkFlags kShaderParts = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                                   VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
  if (!(partsOf(info) & kShaderParts)) return {};
  return {info.pStages, info.stageCount};
}

template <typename Info>
bool acceptPipelines(const Uses& uses, VkPipelineCache cache, std::span<const Info> infos,
                     VkPipeline* pipelines) {
  bool accepted = true;
  for (const Info& info : infos) {
    uses.chain(info.pNext);
    ReceivedPipeline received;
    for (const VkPipelineShaderStageCreateInfo& stage : stagesOf(info)) {
      received.push_back(
          {.stage = stage.stage, .code = codeOf(uses.device, stage), .cache = cache});
      if (const auto* rendering = findInChain<VkPipelineRenderingCreateInfo>(
              info.pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO)) {
        received.back().viewMask = rendering->viewMask;
      }
      if (const auto* robustness = findInChain<VkPipelineRobustnessCreateInfoEXT>(
              stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT)) {
        received.back().vertexInputs = robustness->vertexInputs;
      }
      crashOnMarker(received.back().code);
      uses.chain(stage.pNext);
      accepted &= acceptStage(uses, stage.stage, received.back().code, stage.pName,
                              stage.pSpecializationInfo);
    }
    record([&](Journal& to) { to.pipelines.push_back(received); });
  }
  if (!accepted) std::fill_n(pipelines, infos.size(), VK_NULL_HANDLE);
  return accepted;
}

template <typename Info>
void notePipelines(Device& device, std::span<const Info> infos, const VkPipeline* pipelines) {
  for (const Info& info : infos) {
    ReceivedPipeline stages;
    for (const auto& stage : stagesOf(info)) stages.push_back({.code = codeOf(device, stage)});
    noteAddresses(device, *pipelines++, stages);
  }
}

VKAPI_ATTR VkResult VKAPI_CALL createModule(VkDevice handle, const VkShaderModuleCreateInfo* info,
                                            const VkAllocationCallbacks* allocator,
                                            VkShaderModule* module) {
  Device& device = deviceOf(handle);
  std::vector<uint32_t> code = codeOf(*info);
  record([&](Journal& to) { to.modules.push_back(code); });
  if (!acceptModule({handle, "vkCreateShaderModule"}, code)) return kRefused;
  const auto next = UNDERPASS_NEXT(device, vkCreateShaderModule);
  miscompile(code);
  VkShaderModuleCreateInfo compiled = *info;
  std::vector<uint32_t> lax = code;
  clampAccesses(device.lax, lax);
  compiled.pCode = lax.data();
  compiled.codeSize = lax.size() * sizeof(uint32_t);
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
  const Uses uses(handle, "vkCreateGraphicsPipelines");
  if (!acceptPipelines(uses, cache, std::span(infos, count), pipelines)) return kRefused;
  for (const auto& info : std::span(infos, count)) useFixedState(uses, info);
  const auto next = UNDERPASS_NEXT(uses.device, vkCreateGraphicsPipelines);
  const VkResult result = next(handle, cache, count, infos, allocator, pipelines);
  for (uint32_t i = 0; i < count; ++i) noteDivisors(uses.device, infos[i], pipelines[i]);
  notePipelines(uses.device, std::span(infos, count), pipelines);
  return result;
}

VKAPI_ATTR VkResult VKAPI_CALL createCompute(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                             const VkComputePipelineCreateInfo* infos,
                                             const VkAllocationCallbacks* allocator,
                                             VkPipeline* pipelines) {
  const Uses uses(handle, "vkCreateComputePipelines");
  if (!acceptPipelines(uses, cache, std::span(infos, count), pipelines)) return kRefused;
  const auto next = UNDERPASS_NEXT(uses.device, vkCreateComputePipelines);
  const VkResult result = next(handle, cache, count, infos, allocator, pipelines);
  notePipelines(uses.device, std::span(infos, count), pipelines);
  return result;
}

void createShaders(const Uses& uses, uint32_t count, const VkShaderCreateInfoEXT* infos, auto...) {
  for (const VkShaderCreateInfoEXT& info : std::span(infos, count)) {
    if (info.codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT) continue;
    const std::span code(static_cast<const uint32_t*>(info.pCode), info.codeSize / 4);
    acceptStage(uses, info.stage, code, info.pName, info.pSpecializationInfo);
  }
}

}  // namespace

std::span<const Hook> shaderHooks() {
  static const Hook kHooks[] = {
      UNDERPASS_HOOK(vkCreateShaderModule, createModule),
      UNDERPASS_HOOK(vkDestroyShaderModule, destroyModule),
      UNDERPASS_HOOK(vkCreateGraphicsPipelines, createGraphics),
      UNDERPASS_HOOK(vkCreateComputePipelines, createCompute),
      UNDERPASS_INSPECT(vkCreateShadersEXT, createShaders),
  };
  return kHooks;
}

}  // namespace underpass::test::driver
