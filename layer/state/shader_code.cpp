#include "layer/state/shader_code.h"

#include <xxhash.h>

#include <cinttypes>
#include <cstdio>

#include "layer/state/device.h"
#include "passes/pipeline/inspect_module.h"

namespace underpass::layer {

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

ir::Result<InspectedShader> inspectShader(const Device& device,
                                          const VkShaderModuleCreateInfo& info) {
  auto code = std::make_shared<ShaderCode>();
  code->hash = hashOf({reinterpret_cast<const char*>(info.pCode), info.codeSize});
  const std::string where = ", in shader " + code->hash;
  if (info.codeSize == 0 || info.codeSize % sizeof(uint32_t) != 0) {
    return ir::Error{ir::ErrorKind::Malformed, "its size is not a positive multiple of 4" + where};
  }
  const size_t words = info.codeSize / sizeof(uint32_t);
  code->words.assign(info.pCode, info.pCode + words);

  ir::Result<passes::ModuleFacts> facts = passes::inspectModule(code->words, device.target);
  if (!facts) {
    if (device.dumps()) device.dump->writeCode("shaders", code->words, "bad");
    return ir::Error{facts.error().kind, facts.error().message + where};
  }
  code->needsLowering = facts->needsLowering;
  code->mayCapture = facts->mayCapture;
  code->stages = std::move(facts->stages);
  for (const spv::ExecutionModel stage : code->stages) {
    if (device.dumps()) device.dump->writeCode("shaders", code->words, suffixOf(stage));
  }
  return InspectedShader{std::move(code), std::move(facts->standIn)};
}

}  // namespace underpass::layer
