#include "layer/state/shader_code.h"

#include <xxhash.h>

#include <cinttypes>
#include <cstdio>
#include <cstring>

#include "passes/inspect_module.h"

namespace underpass::layer {

ir::Result<InspectedShader> inspectShader(const VkShaderModuleCreateInfo& info,
                                          const passes::Target& target) {
  auto code = std::make_shared<ShaderCode>();
  char digits[17];
  std::snprintf(digits, sizeof digits, "%016" PRIx64, XXH3_64bits(info.pCode, info.codeSize));
  code->hash = digits;
  const std::string where = ", in shader " + code->hash;
  if (info.codeSize == 0 || info.codeSize % sizeof(uint32_t) != 0) {
    return ir::Error{ir::ErrorKind::Malformed, "its size is not a positive multiple of 4" + where};
  }
  code->words.resize(info.codeSize / sizeof(uint32_t));
  std::memcpy(code->words.data(), info.pCode, info.codeSize);

  ir::Result<passes::ModuleFacts> facts = passes::inspectModule(code->words, target);
  if (!facts) return ir::Error{facts.error().kind, facts.error().message + where};
  code->needsLowering = facts->needsLowering;
  return InspectedShader{std::move(code), std::move(facts->standIn)};
}

}  // namespace underpass::layer
