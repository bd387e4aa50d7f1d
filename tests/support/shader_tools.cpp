#include "tests/support/shader_tools.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <spirv-tools/libspirv.hpp>
#include <stdexcept>

namespace underpass::test {
namespace {

// Indexed by the SPIR-V minor version.
struct Target {
  spv_target_env universal;
  spv_target_env vulkan;
  glslang::EShTargetClientVersion client;
};
constexpr std::array<Target, 7> kTargets = {{
    {SPV_ENV_UNIVERSAL_1_0, SPV_ENV_VULKAN_1_0, glslang::EShTargetVulkan_1_0},
    {SPV_ENV_UNIVERSAL_1_1, SPV_ENV_VULKAN_1_1, glslang::EShTargetVulkan_1_1},
    {SPV_ENV_UNIVERSAL_1_2, SPV_ENV_VULKAN_1_1, glslang::EShTargetVulkan_1_1},
    {SPV_ENV_UNIVERSAL_1_3, SPV_ENV_VULKAN_1_1, glslang::EShTargetVulkan_1_1},
    {SPV_ENV_UNIVERSAL_1_4, SPV_ENV_VULKAN_1_1_SPIRV_1_4, glslang::EShTargetVulkan_1_1},
    {SPV_ENV_UNIVERSAL_1_5, SPV_ENV_VULKAN_1_2, glslang::EShTargetVulkan_1_2},
    {SPV_ENV_UNIVERSAL_1_6, SPV_ENV_VULKAN_1_3, glslang::EShTargetVulkan_1_3},
}};

// Indexed by Stage.
constexpr std::array kLanguages = {EShLangVertex,   EShLangTessControl, EShLangTessEvaluation,
                                   EShLangGeometry, EShLangFragment,    EShLangCompute,
                                   EShLangTask,     EShLangMesh};

// SPIRV-Tools, with its messages collected.
struct Tools : spvtools::SpirvTools {
  explicit Tools(spv_target_env environment) : SpirvTools(environment) {
    SetMessageConsumer([this](spv_message_level_t, const char*, const spv_position_t&,
                              const char* text) { messages.append(text).append("\n"); });
  }
  std::string messages;
};

// The tests' shaders are good seeds for the fuzzer.
Spirv saved(Spirv spirv) {
  if (const char* folder = std::getenv("UNDERPASS_TEST_SAVE_SHADERS")) {
    const std::string_view bytes(reinterpret_cast<const char*>(spirv.data()), spirv.size() * 4);
    const std::string name = std::to_string(std::hash<std::string_view>()(bytes)) + ".spv";
    std::ofstream(std::string(folder) + "/" + name, std::ios::binary) << bytes;
  }
  return spirv;
}

}  // namespace

Spirv compileGlsl(Stage stage, const std::string& source, const GlslOptions& options) {
  // Never finalized: building the built-in tables again costs more than compiling a shader.
  [[maybe_unused]] static const bool kInitialized = glslang::InitializeProcess();

  const EShLanguage language = kLanguages.at(static_cast<size_t>(stage));
  const bool lines = options.lineInfo || options.debugInfo;
  const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules |
                                              (lines ? EShMsgDebugInfo : EShMsgDefault) |
                                              (options.hlsl ? EShMsgReadHlsl : EShMsgDefault));

  glslang::TShader shader(language);
  const char* text = source.c_str();
  const char* name = options.hlsl ? "test.hlsl" : "test.glsl";
  shader.setStringsWithLengthsAndNames(&text, nullptr, &name, 1);
  shader.setEnvInput(options.hlsl ? glslang::EShSourceHlsl : glslang::EShSourceGlsl, language,
                     glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, kTargets.at(options.spirvMinor).client);
  shader.setEnvTarget(glslang::EShTargetSpv, static_cast<glslang::EShTargetLanguageVersion>(
                                                 1 << 16 | options.spirvMinor << 8));
  shader.setDebugInfo(options.debugInfo);
  if (options.hlsl) {
    shader.setEntryPoint("main");
    shader.setAutoMapLocations(true);
    shader.setAutoMapBindings(true);
  }
  if (!shader.parse(GetDefaultResources(), 450, false, rules)) {
    throw std::runtime_error(shader.getInfoLog() + source);
  }

  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(rules) || (options.hlsl && !program.mapIO())) {
    throw std::runtime_error(program.getInfoLog() + source);
  }

  glslang::SpvOptions spvOptions;
  spvOptions.generateDebugInfo = lines;
  spvOptions.emitNonSemanticShaderDebugInfo = options.debugInfo;
  spvOptions.emitNonSemanticShaderDebugSource = options.debugInfo;
  Spirv spirv;
  glslang::GlslangToSpv(*program.getIntermediate(language), spirv, &spvOptions);
  return saved(std::move(spirv));
}

Spirv assemble(const std::string& text, int spirvMinor) {
  Tools tools(kTargets.at(spirvMinor).universal);
  Spirv spirv;
  if (!tools.Assemble(text, &spirv, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS)) {
    throw std::runtime_error(tools.messages);
  }
  return saved(std::move(spirv));
}

std::string disassemble(const Spirv& spirv) {
  Tools tools(kTargets.back().universal);
  std::string text;
  if (!tools.Disassemble(
          spirv, &text,
          SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_NO_HEADER)) {
    throw std::runtime_error(tools.messages);
  }
  return text;
}

std::string validate(const Spirv& spirv) {
  if (spirv.size() < 2) return "no SPIR-V header";
  const bool swapped = spirv[0] == 0x03022307;
  const uint32_t minor = spirv[1] >> (swapped ? 16 : 8) & 0xff;
  if (minor >= kTargets.size()) return "unknown SPIR-V version";
  Tools tools(kTargets[minor].vulkan);
  return tools.Validate(spirv) ? "" : "invalid: " + tools.messages;
}

}  // namespace underpass::test
