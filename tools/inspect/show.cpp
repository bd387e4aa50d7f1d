#include "tools/inspect/show.h"

#include "tools/files.h"
#include "tools/inspect/listing.h"
#include "tools/inspect/lookup.h"
#include "tools/out_of_memory.h"
#include "tools/printable.h"

namespace underpass::tools {
namespace {

void showDump(const Dump& dump, const ShowOptions& options) {
  const Catalog catalog = readCatalog(dump, Vertices::Read);
  for (const std::string& problem : catalog.problems) tell(problem);
  writeFile("-", options.json ? catalogJsonText(catalog) + "\n" : listDump(byFamily(catalog)));
}

void showShader(const ShaderCode& shader, const ShowOptions& options) {
  if (options.json) throw Failure("--json is for dumps and pipelines; see `underpass info --json`");
  std::string text;
  try {
    text = shaderText(shader, options.language);
  } catch (const Failure& failure) {
    if (options.language == Language::Ir) throw;
    const char* other = options.language == Language::Glsl ? "asm" : "ir";
    throw Failure(failure.what() + std::string("\nTry --as ") + other + ".");
  }
  writeFile("-", text);
}

}  // namespace

void runShow(const ShowOptions& options) {
  const Activity activity("showing " + (options.target.empty() ? options.dump : options.target));
  const std::string& target = options.target;
  if (target.empty()) return showDump(Dump(options.dump), options);
  if (std::filesystem::is_directory(target)) return showDump(Dump(target), options);
  if (namesFile(target)) return showShader(loadShader(target), options);

  const Dump dump = openDump(options.dump, target);
  const Catalog catalog = readCatalog(dump, Vertices::Read);
  if (const PipelineRecord* pipeline = findPipeline(catalog, target)) {
    return writeFile("-", options.json ? catalogJsonText({.pipelines = {*pipeline}}) + "\n"
                                       : describePipeline(*pipeline));
  }
  showShader(loadDumpedShader(dump, findShaderFile(catalog, target)), options);
}

}  // namespace underpass::tools
