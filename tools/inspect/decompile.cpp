#include "tools/inspect/decompile.h"

#include <spirv_cross_c.h>

#include <memory>
#include <sstream>

#include "tools/files.h"
#include "tools/inspect/stages.h"
#include "tools/inspect/tidy_glsl.h"
#include "tools/isolate.h"

namespace underpass::tools {
namespace {

class Decompiler {
 public:
  explicit Decompiler(const std::vector<uint32_t>& words) {
    spvc_context context = nullptr;
    if (spvc_context_create(&context) != SPVC_SUCCESS) throw Failure("it cannot start");
    context_.reset(context);
    check(spvc_context_parse_spirv(context, words.data(), words.size(), &module_));
  }

  std::vector<spvc_entry_point> entryPoints() const {
    const spvc_entry_point* entries = nullptr;
    size_t count = 0;
    check(spvc_compiler_get_entry_points(newCompiler(), &entries, &count));
    return {entries, entries + count};
  }

  std::string glsl(const spvc_entry_point& entry) const {
    spvc_compiler compiler = newCompiler();
    check(spvc_compiler_set_entry_point(compiler, entry.name, entry.execution_model));
    // The module's own GLSL version may lack what a lowering or an edit adds.
    spvc_compiler_options options = nullptr;
    check(spvc_compiler_create_compiler_options(compiler, &options));
    check(spvc_compiler_options_set_uint(options, SPVC_COMPILER_OPTION_GLSL_VERSION, 460));
    check(spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_GLSL_ES, SPVC_FALSE));
    check(spvc_compiler_options_set_bool(options, SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS,
                                         SPVC_TRUE));
    check(spvc_compiler_install_compiler_options(compiler, options));
    const char* text = nullptr;
    check(spvc_compiler_compile(compiler, &text));
    return tidyGlsl(text);
  }

 private:
  void check(spvc_result result) const {
    if (result != SPVC_SUCCESS) throw Failure(spvc_context_get_last_error_string(context_.get()));
  }

  spvc_compiler newCompiler() const {
    spvc_compiler compiler = nullptr;
    check(spvc_context_create_compiler(context_.get(), SPVC_BACKEND_GLSL, module_,
                                       SPVC_CAPTURE_MODE_COPY, &compiler));
    return compiler;
  }

  std::unique_ptr<spvc_context_s, void (*)(spvc_context)> context_{nullptr, spvc_context_destroy};
  spvc_parsed_ir module_ = nullptr;
};

template <class Predicate>
void narrow(std::vector<spvc_entry_point>& entries, Predicate isWanted) {
  if (std::ranges::any_of(entries, isWanted)) std::erase_if(entries, std::not_fn(isWanted));
}

// Each name and each text is followed by a null character.
std::string namesAndTexts(const ShaderCode& shader) {
  const Decompiler decompiler(shader.words);
  std::vector<spvc_entry_point> entries = decompiler.entryPoints();
  narrow(entries,
         [&](auto& entry) { return suffixOfModel(entry.execution_model) == shader.suffix; });
  narrow(entries, [&](auto& entry) { return entry.name == shader.entryPoint; });
  if (entries.empty()) throw Failure("the module has no entry point");
  std::ranges::sort(entries, {}, [](const spvc_entry_point& entry) {
    return std::pair(entry.execution_model, std::string_view(entry.name));
  });
  std::string result;
  for (const spvc_entry_point& entry : entries) {
    result += std::string(entry.name) + '\0' + decompiler.glsl(entry) + '\0';
  }
  return result;
}

}  // namespace

std::vector<GlslEntryPoint> decompile(const ShaderCode& shader) {
  std::istringstream fields(
      runLibrary(shader.label + ": SPIRV-Cross", [&] { return namesAndTexts(shader); }));
  std::vector<GlslEntryPoint> entries;
  for (GlslEntryPoint entry;
       std::getline(fields, entry.name, '\0') && std::getline(fields, entry.text, '\0');) {
    entry.text.resize(entry.text.find_last_not_of('\n') + 1);
    entry.text += '\n';
    entries.push_back(entry);
  }
  return entries;
}

}  // namespace underpass::tools
