#include "tools/inspect/start_edit.h"

#include "common/text.h"
#include "ir/spirv/reader.h"
#include "passes/replace/check_replacements.h"
#include "tools/files.h"
#include "tools/inspect/check_translation.h"
#include "tools/inspect/compile.h"
#include "tools/inspect/decompile.h"
#include "tools/inspect/lookup.h"
#include "tools/inspect/replace_folder.h"
#include "tools/inspect/stages.h"
#include "tools/inspect/text_file.h"
#include "tools/out_of_memory.h"
#include "tools/printable.h"

namespace underpass::tools {
namespace {

namespace fs = std::filesystem;

uint32_t versionOf(const ShaderCode& shader) { return shader.words[1]; }

// Asks the layer's own check, since GLSL cannot say all that SPIR-V can.
void checkInterface(const ShaderCode& shader, const std::vector<uint32_t>& recompiled) {
  auto checked = ir::attempt([&] {
    const std::unique_ptr<ir::Module> module = ir::spirv::readOrFail(shader.words);
    passes::Replacement replacement{recompiled};
    for (const ir::EntryPoint& entry : ir::entryPoints(*module)) {
      if (suffixOfModel(entry.stage()) != shader.suffix) continue;
      const passes::Shader original{entry.stage(), entry.name(), shader.words, {}, shader.label};
      passes::checkReplacements({&original, 1}, {&replacement, 1}, versionOf(shader));
    }
    return replacement;
  });
  if (!checked) throw Failure(shader.label + ": " + checked.error().describe());
  if (!checked->refusal.empty()) throw Failure("the GLSL would be refused: " + checked->refusal);
  for (const std::string& warning : checked->warnings) tell("as GLSL, " + warning);
}

// Fails unless the text compiles back, so that any later error is the person's own.
std::string editableGlsl(const ShaderCode& shader, const std::string& name) {
  try {
    const std::vector<GlslEntryPoint> entries = decompile(shader);
    if (entries.size() != 1) throw Failure(shader.label + " has several entry points of its stage");
    std::string text = "// SPIR-V Version: 1." + std::to_string(versionOf(shader) >> 8 & 0xFF) +
                       "\n" + printableText(entries[0].text);
    const std::vector<uint32_t> recompiled = compileSource({name, shader.suffix, text});
    checkInterface(shader, recompiled);
    checkTranslation(shader, recompiled);
    return text;
  } catch (const Failure& failure) {
    throw Failure(failure.what() +
                  std::string("\nThis shader cannot be edited as GLSL. Try --as asm."));
  }
}

std::string editableAssembly(const ShaderCode& shader, const std::string& name) {
  std::string text = shaderText(shader, Language::Assembly);
  try {
    compileSource({.name = name, .suffix = shader.suffix, .text = text, .isAssembly = true});
  } catch (const Failure& failure) {
    // The application's fault, which may be just what the person wants to mend.
    tell(std::string("the original needs mending before it can run: ") + failure.what());
  }
  return text;
}

ShaderCode findOriginal(const EditOptions& options) {
  const Dump dump = openDump(options.dump, options.shader);
  const Catalog catalog = readCatalog(dump);
  std::string file = findShaderFile(catalog, fs::path(options.shader).filename());
  for (const PipelineRecord& pipeline : catalog.pipelines) {
    for (const StageRecord& stage : pipeline.stages) {
      if (stage.kernel != file) continue;
      tell(file + " is the kernel of " + stage.original +
           ", and is made anew from an edit of that");
      file = stage.original;
    }
  }
  if (!file.starts_with("shaders/")) {
    throw Failure(file + " is not the application's shader: edit the one that it came from");
  }
  ShaderCode shader = loadDumpedShader(dump, file);
  if (!isStageSuffix(shader.suffix)) throw Failure(file + " has no stage that can be replaced");
  return shader;
}

}  // namespace

void runEdit(const EditOptions& options) {
  const Activity activity("making an edit of shader " + options.shader);
  const ShaderCode shader = findOriginal(options);
  const fs::path folder = options.replaceFolder;
  const std::string name = fs::path(shader.label).stem();
  const fs::path file =
      (folder / name)
          .concat(options.language == Language::Assembly ? kAssemblyExtension : kGlslExtension);

  std::vector<fs::path> earlier;
  if (fs::exists(folder)) earlier = findEdits(folder)[name];
  if (!options.force && !earlier.empty()) {
    if (options.language && lowerCase(earlier[0].extension().string()) != file.extension()) {
      throw Failure(earlier[0].string() + " is an edit of this shader; --force discards it");
    }
    tell("keeping your earlier edit; --force starts again from the original");
    return writeFile("-", earlier[0].string() + "\n");
  }
  const fs::path output = folder / (name + ".spv");
  if (!options.force && fs::exists(output) && !fs::exists(stampFileOf(output))) {
    throw Failure(output.string() + " already replaces this shader; --force discards it");
  }

  const std::string text = options.language == Language::Assembly
                               ? editableAssembly(shader, file.filename())
                               : editableGlsl(shader, file.filename());
  fs::create_directories(folder);
  replaceFile(file, text);
  for (const fs::path& other : earlier) {
    if (!fs::equivalent(other, file)) fs::remove(other);
  }
  fs::remove(output);  // It came from what was discarded.
  writeFile("-", file.string() + "\n");
  tell("edit it, then: underpass run --replace-dir " + forShell(folder.string()) +
       " -- APPLICATION");
}

}  // namespace underpass::tools
