#include "tools/inspect/shader.h"

#include <byteswap.h>

#include <filesystem>
#include <spirv-tools/libspirv.hpp>

#include "ir/limits.h"
#include "ir/print.h"
#include "ir/spirv/reader.h"
#include "tools/files.h"
#include "tools/inspect/decompile.h"
#include "tools/out_of_memory.h"
#include "tools/printable.h"

namespace underpass::tools {
namespace {

constexpr size_t kHeaderWords = 5;

void forgetSourceLanguage(std::vector<uint32_t>& words) {
  for (size_t i = kHeaderWords; i + 1 < words.size(); i += std::max(words[i] >> 16, 1U)) {
    if ((words[i] & spv::OpCodeMask) == spv::OpSource) words[i + 1] = spv::SourceLanguageUnknown;
  }
}

std::string disassemble(std::vector<uint32_t> words) {
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
  std::string problem;
  tools.SetMessageConsumer([&](spv_message_level_t, const char*, const spv_position_t&,
                               const char* message) { problem = message; });
  constexpr uint32_t kStyle =
      SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES | SPV_BINARY_TO_TEXT_OPTION_INDENT;
  std::string text;
  if (tools.Disassemble(words, &text, kStyle)) return text;
  // Older SPIRV-Tools refuse a module only for naming a newer language, such as Slang.
  forgetSourceLanguage(words);
  if (tools.Disassemble(words, &text, kStyle)) return text;
  throw Failure("SPIRV-Tools failed: " + problem);
}

std::string printIr(const std::vector<uint32_t>& words) {
  auto text = ir::attempt([&] { return ir::print(*ir::spirv::readOrFail(words)); });
  if (!text) throw Failure(text.error().describe());
  return std::move(*text);
}

std::string joinedGlsl(const ShaderCode& shader) {
  const std::vector<GlslEntryPoint> entries = decompile(shader);
  if (entries.size() == 1) return entries[0].text;
  std::string text;
  for (const GlslEntryPoint& entry : entries) {
    text += "// Entry point " + printableName(entry.name) + "\n" + entry.text;
  }
  return text;
}

}  // namespace

ShaderCode loadShader(const std::string& file, const std::string& entryPoint) {
  ShaderCode shader{.label = file, .words = readWords(file), .entryPoint = entryPoint};
  if (!shader.words.empty() && shader.words[0] == bswap_32(spv::MagicNumber)) {
    for (uint32_t& word : shader.words) word = bswap_32(word);
  }
  if (shader.words.size() < kHeaderWords || shader.words[0] != spv::MagicNumber) {
    throw Failure(file + " is not SPIR-V");
  }
  if (shader.words.size() * sizeof(uint32_t) > ir::kMaxModuleBytes) {
    throw Failure(file + " is over " + std::to_string(ir::kMaxModuleBytes >> 20) + " MiB");
  }
  const std::string stage = std::filesystem::path(file).stem().extension();
  if (!stage.empty()) shader.suffix = stage.substr(1);
  return shader;
}

std::string shaderText(const ShaderCode& shader, Language language) {
  const Activity activity("translating " + shader.label);
  if (language == Language::Glsl) return printableText(joinedGlsl(shader));
  try {
    return printableText(language == Language::Ir ? printIr(shader.words)
                                                  : disassemble(shader.words));
  } catch (const Failure& failure) {
    throw Failure(shader.label + ": " + failure.what());
  }
}

}  // namespace underpass::tools
