#include "layer/services/pipelines/shader_module.h"

#include <xxhash.h>

#include <cinttypes>

#include "layer/core/hook.h"
#include "layer/services/pipelines/pipelines.h"
#include "passes/pipeline/inspect_module.h"

namespace underpass::layer {
namespace {

VkShaderModuleCreateInfo withCode(VkShaderModuleCreateInfo info, std::span<const uint32_t> code) {
  if (code.empty()) return info;
  info.codeSize = code.size_bytes();
  info.pCode = code.data();
  return info;
}

VkResult create(Device& device, const VkShaderModuleCreateInfo* info,
                const VkAllocationCallbacks* allocator, VkShaderModule* handle) {
  *handle = VK_NULL_HANDLE;
  std::vector<uint32_t> standIn;
  auto module = ir::attempt([&] { return inspectShader(device, *info, &standIn); });
  if (!module) {
    device.log.error("vkCreateShaderModule fails: " + module.error().describe());
    return VK_ERROR_UNKNOWN;
  }
  auto record = std::make_shared<ShaderRecord>();
  record->setModule(std::move(*module));
  const VkShaderModuleCreateInfo forDriver = withCode(*info, standIn);
  require(device.driver.CreateShaderModule(device.handle, &forDriver, allocator, handle));
  device.objects.add(*handle, std::move(record));
  return VK_SUCCESS;
}

// The answer must be that for a module of the same code.
void getIdentifier(Device& device, const VkShaderModuleCreateInfo* info,
                   VkShaderModuleIdentifierEXT* identifier) {
  std::vector<uint32_t> standIn;
  std::ignore = ir::attempt([&] { return inspectShader(device, *info, &standIn); });
  const VkShaderModuleCreateInfo forDriver = withCode(*info, standIn);
  device.driver.GetShaderModuleCreateInfoIdentifierEXT(device.handle, &forDriver, identifier);
}

}  // namespace

std::string hashOf(std::string_view bytes) {
  char digits[kHashDigits + 1];
  std::snprintf(digits, sizeof digits, "%016" PRIx64, XXH3_64bits(bytes.data(), bytes.size()));
  return digits;
}

std::string_view suffixOf(spv::ExecutionModel stage) {
  switch (stage) {
    case spv::ExecutionModelVertex: return "vert";
    case spv::ExecutionModelTessellationControl: return "tesc";
    case spv::ExecutionModelTessellationEvaluation: return "tese";
    case spv::ExecutionModelGeometry: return "geom";
    case spv::ExecutionModelFragment: return "frag";
    case spv::ExecutionModelGLCompute: return "comp";
    case spv::ExecutionModelTaskNV:
    case spv::ExecutionModelTaskEXT: return "task";
    case spv::ExecutionModelMeshNV:
    case spv::ExecutionModelMeshEXT: return "mesh";
    case spv::ExecutionModelRayGenerationKHR: return "rgen";
    case spv::ExecutionModelIntersectionKHR: return "rint";
    case spv::ExecutionModelAnyHitKHR: return "rahit";
    case spv::ExecutionModelClosestHitKHR: return "rchit";
    case spv::ExecutionModelMissKHR: return "rmiss";
    case spv::ExecutionModelCallableKHR: return "rcall";
    default: return "bad";
  }
}

std::shared_ptr<const ShaderModule> inspectShader(const Device& device,
                                                  const VkShaderModuleCreateInfo& info,
                                                  std::vector<uint32_t>* standIn) {
  const Pipelines& pipelines = device.service<Pipelines>();
  auto code = std::make_shared<ShaderCode>();
  code->hash = hashOf({reinterpret_cast<const char*>(info.pCode), info.codeSize});
  const std::string where = ", in shader " + code->hash;
  if (info.codeSize == 0 || info.codeSize % sizeof(uint32_t) != 0) {
    throw ir::Error{ir::ErrorKind::Malformed, "its size is not a positive multiple of 4" + where};
  }
  const std::span words(info.pCode, info.codeSize / sizeof(uint32_t));
  code->words.assign(words.begin(), words.end());
  ir::Result<passes::ModuleFacts> facts = passes::inspectModule(code->words, pipelines.target);
  if (facts) code->stages = std::move(facts->stages);
  if (pipelines.observer) pipelines.observer->inspected(*code, static_cast<bool>(facts));
  if (!facts) throw ir::Error{facts.error().kind, facts.error().message + where};
  code->needsLowering = facts->needsLowering;
  code->mayCapture = facts->mayCapture;
  code->mayWriteLayer = facts->mayWriteLayer;
  if (standIn) *standIn = std::move(facts->standIn);
  return std::make_shared<ShaderModule>(ShaderModule{std::move(code)});
}

std::shared_ptr<const ShaderModule> moduleOf(const Device& device,
                                             const VkPipelineShaderStageCreateInfo& stage) {
  if (const auto record = device.objects.find<ShaderRecord>(stage.module)) return record->module();
  const auto* info = find<VkShaderModuleCreateInfo>(stage.pNext);
  if (!info) ir::unsupported("a stage has neither inline code nor a live shader module");
  const auto* name = find<VkDebugUtilsObjectNameInfoEXT>(stage.pNext);
  return std::make_shared<ShaderModule>(ShaderModule{
      inspectShader(device, *info)->code, name && name->pObjectName ? name->pObjectName : ""});
}

bool lacksCode(const VkPipelineShaderStageCreateInfo& stage) {
  const auto* identifier = find<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(stage.pNext);
  return identifier && identifier->identifierSize > 0;
}

void hookShaderModules(Device& device) {
  hook<&DeviceDispatch::CreateShaderModule, create>(device);
  hookDestruction<&DeviceDispatch::DestroyShaderModule, ShaderRecord>(device);
  hook<&DeviceDispatch::GetShaderModuleCreateInfoIdentifierEXT, getIdentifier>(device);
}

}  // namespace underpass::layer
