#include "tools/validate.h"

#include <spirv-tools/libspirv.hpp>

namespace underpass::tools {

std::string validate(const std::vector<uint32_t>& words) {
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  std::string problems;
  tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                               const char* message) { problems.append(message).append("\n"); });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  options.SetWorkgroupScalarBlockLayout(true);
  options.SetAllowLocalSizeId(true);
  if (tools.Validate(words.data(), words.size(), options)) return {};
  return problems.empty() ? "no reason was given" : problems;
}

}  // namespace underpass::tools
