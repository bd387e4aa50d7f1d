#include "tools/inspect/lookup.h"

#include <algorithm>

#include "common/text.h"
#include "tools/files.h"
#include "tools/inspect/text_file.h"

namespace underpass::tools {
namespace {

namespace fs = std::filesystem;

// `name` is the start of a hash, and perhaps the start of what follows the hash.
bool matches(const fs::path& file, const std::string& name) {
  const std::string wanted = lowerCase(name);
  const std::string actual = file.filename();
  const size_t dot = std::min(wanted.find('.'), wanted.size());
  return dot != 0 && actual.starts_with(wanted.substr(0, dot)) &&
         actual.substr(std::min(actual.find('.'), actual.size())).starts_with(wanted.substr(dot));
}

std::set<std::string> matchingShaders(const Catalog& catalog, const std::string& name) {
  std::set<std::string> files;
  for (const ShaderRecord& shader : catalog.shaders) {
    if (matches(shader.file, name)) files.insert(shader.file);
  }
  if (!files.empty()) return files;
  for (const PipelineRecord& pipeline : catalog.pipelines) {
    for (const StageRecord& stage : pipeline.stages) {
      // A replacement that no pass changed lies in both folders, under one name.
      const auto nameOf = [](const std::string& file) { return file.substr(file.find('/') + 1); };
      for (const std::string& file : {stage.replacement, stage.handedDown, stage.kernel}) {
        if (matches(file, name) && std::ranges::count(files, nameOf(file), nameOf) == 0) {
          files.insert(file);
        }
      }
    }
  }
  return files;
}

[[noreturn]] void failAsAmbiguous(const std::string& name, const std::string& one,
                                  const std::string& another) {
  throw Failure(name + " is ambiguous: it could mean " + one + " or " + another);
}

}  // namespace

Dump openDump(const std::string& folder, const std::string& wanted) {
  if (folder.empty()) {
    throw Failure("to look up " + wanted + ", name a dump with --dump or VK_UNDERPASS_DUMP_DIR");
  }
  return Dump(folder);
}

const PipelineRecord* findPipeline(const Catalog& catalog, const std::string& name) {
  if (!matchingShaders(catalog, name).empty()) return nullptr;
  const PipelineRecord* found = nullptr;
  for (const PipelineRecord& pipeline : catalog.pipelines) {
    if (!matches(pipeline.id, name)) continue;
    if (found) failAsAmbiguous(name, found->id, pipeline.id);
    found = &pipeline;
  }
  return found;
}

std::string findShaderFile(const Catalog& catalog, const std::string& name) {
  const std::set<std::string> files = matchingShaders(catalog, name);
  if (files.empty()) {
    throw Failure("the dump has no shader " + name + "; `underpass show DUMP` lists them");
  }
  if (files.size() > 1) {
    failAsAmbiguous(name, fs::path(*files.begin()).stem(), fs::path(*files.rbegin()).stem());
  }
  return *files.begin();
}

bool namesFile(const std::string& name) {
  const std::string start = name.substr(0, name.find('.'));
  const bool couldBeHash = !start.empty() && name.find('/') == std::string::npos &&
                           start.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos;
  // "a.spv" is a file that is missing, but "3fa9.frag.spv" is copied from a dump's listing.
  return !couldBeHash || fs::exists(name) || name == start + ".spv";
}

ShaderCode loadDumpedShader(const Dump& dump, const std::string& file,
                            const std::string& entryPoint) {
  ShaderCode shader = loadShader(dump.resolve(file), entryPoint);
  shader.label = file;
  return shader;
}

}  // namespace underpass::tools
