#include "tools/inspect/compile.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <optional>
#include <spirv-tools/libspirv.hpp>
#include <sstream>

#include "tools/files.h"
#include "tools/inspect/stages.h"
#include "tools/out_of_memory.h"
#include "tools/validate.h"

namespace underpass::tools {
namespace {

struct Target {
  spv_target_env assembler;
  glslang::EShTargetClientVersion client;
};

// Indexed by SPIR-V's minor version.
constexpr std::array<Target, 7> kTargets = {{
    {SPV_ENV_UNIVERSAL_1_0, glslang::EShTargetVulkan_1_0},
    {SPV_ENV_UNIVERSAL_1_1, glslang::EShTargetVulkan_1_1},
    {SPV_ENV_UNIVERSAL_1_2, glslang::EShTargetVulkan_1_1},
    {SPV_ENV_UNIVERSAL_1_3, glslang::EShTargetVulkan_1_1},
    {SPV_ENV_UNIVERSAL_1_4, glslang::EShTargetVulkan_1_2},
    {SPV_ENV_UNIVERSAL_1_5, glslang::EShTargetVulkan_1_2},
    {SPV_ENV_UNIVERSAL_1_6, glslang::EShTargetVulkan_1_3},
}};

[[noreturn]] void fail(const Source& source, const char* problem, std::string log) {
  log.erase(log.find_last_not_of(" \n") + 1);
  throw Failure(source.name + " " + problem + ":\n" + log);
}

std::optional<size_t> declaredMinorVersion(const Source& source) {
  constexpr std::string_view kLabel = "Version: 1.";
  std::istringstream lines(source.text);
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty() && !line.starts_with(source.isAssembly ? ";" : "//")) break;
    const size_t label = line.find(kLabel);
    if (label == std::string::npos) continue;
    const size_t minor = line[label + kLabel.size()] - '0';
    if (minor >= kTargets.size()) fail(source, "asks for an unknown SPIR-V version", line);
    return minor;
  }
  return std::nullopt;
}

std::vector<uint32_t> compileGlsl(const Source& source, size_t minor) {
  [[maybe_unused]] static const bool kInitialized = glslang::InitializeProcess();
  static_assert(kStageSuffixes[EShLangRayGen].suffix == "rgen" &&
                kStageSuffixes[EShLangMesh].suffix == "mesh");
  const auto stage = static_cast<EShLanguage>(
      std::ranges::find(kStageSuffixes, source.suffix, &StageSuffix::suffix) -
      kStageSuffixes.begin());
  const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);

  glslang::TShader shader(stage);
  const char* text = source.text.c_str();
  const char* name = source.name.c_str();
  shader.setStringsWithLengthsAndNames(&text, nullptr, &name, 1);
  shader.setEnvInput(glslang::EShSourceGlsl, stage, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, kTargets[minor].client);
  shader.setEnvTarget(glslang::EShTargetSpv,
                      static_cast<glslang::EShTargetLanguageVersion>(1 << 16 | minor << 8));
  if (!shader.parse(GetDefaultResources(), 450, false, rules)) {
    fail(source, "does not compile", shader.getInfoLog());
  }
  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(rules)) fail(source, "does not link", program.getInfoLog());

  std::vector<uint32_t> words;
  glslang::GlslangToSpv(*program.getIntermediate(stage), words);
  return words;
}

std::vector<uint32_t> assemble(const Source& source, size_t minor) {
  spvtools::SpirvTools tools(kTargets[minor].assembler);
  std::string log;
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char*, const spv_position_t& at, const char* message) {
        log += "ERROR: " + source.name + ":" + std::to_string(at.line + 1) + ": " + message + "\n";
      });
  std::vector<uint32_t> words;
  if (!tools.Assemble(source.text, &words, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS)) {
    fail(source, "does not assemble", log);
  }
  return words;
}

std::vector<uint32_t> compileFor(const Source& source, size_t minor) {
  auto words = source.isAssembly ? assemble(source, minor) : compileGlsl(source, minor);
  if (const std::string problems = validate(words); !problems.empty()) {
    fail(source, "gives invalid SPIR-V", problems);
  }
  return words;
}

}  // namespace

std::vector<uint32_t> compileSource(const Source& source) {
  const Activity activity("compiling " + source.name);
  if (const auto minor = declaredMinorVersion(source)) return compileFor(source, *minor);
  std::string newestFailure;
  for (const size_t minor : {0, 3, 4, 5, 6}) {
    try {
      return compileFor(source, minor);
    } catch (const Failure& failure) {
      newestFailure = failure.what();
    }
  }
  throw Failure(newestFailure);
}

}  // namespace underpass::tools
