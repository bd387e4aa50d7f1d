#include "tools/dump.h"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "common/text.h"
#include "tools/files.h"
#include "tools/out_of_memory.h"

namespace underpass::tools {
namespace {

namespace fs = std::filesystem;

constexpr int kFormat = 1;
constexpr uintmax_t kMaxRecordBytes = 16 << 20;
constexpr int kMaxNesting = 100;
constexpr size_t kHashDigits = 16;

// The files whose names are a hash, a dot, and something that ends in `extension`.
std::vector<fs::path> hashedFiles(const fs::path& folder, const char* extension) {
  std::vector<fs::path> files;
  if (!fs::is_directory(folder)) return files;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    const std::string name = file.filename();
    if (file.extension() == extension &&
        name.find_first_not_of("0123456789abcdef") == kHashDigits && name[kHashDigits] == '.') {
      files.push_back(file);
    }
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

Dump::Dump(fs::path folder) : folder_(std::move(folder)) {
  if (!fs::is_directory(folder_ / "shaders") && !fs::is_directory(folder_ / "pipelines")) {
    throw Failure(folder_.string() + " is not a dump: it has no shaders or pipelines folder");
  }
}

std::vector<DumpedShader> Dump::shaders() const {
  std::vector<DumpedShader> shaders;
  for (const fs::path& file : hashedFiles(folder_ / "shaders", ".spv")) {
    const std::string stem = file.stem();
    if (stem.size() <= kHashDigits) continue;
    shaders.push_back({stem.substr(0, kHashDigits), stem.substr(kHashDigits + 1),
                       resolve("shaders" / file.filename())});
  }
  return shaders;
}

DumpedShader Dump::shader(const std::string& name) const {
  const std::string wanted =
      lowerCase(name.ends_with(".spv") ? name.substr(0, name.size() - 4) : name);
  const size_t dot = wanted.find('.');
  std::vector<DumpedShader> found = shaders();
  std::erase_if(found, [&](const DumpedShader& shader) {
    return !shader.hash.starts_with(wanted.substr(0, dot)) ||
           (dot != std::string::npos && shader.suffix != wanted.substr(dot + 1));
  });
  if (found.empty()) throw Failure(folder_.string() + " has no shader " + name);
  if (found.size() == 1) return found[0];
  throw Failure(name + " could mean " + std::to_string(found.size()) + " shaders, such as " +
                found[0].hash + "." + found[0].suffix + " and " + found[1].hash + "." +
                found[1].suffix);
}

std::vector<std::string> Dump::pipelineIds() const {
  std::vector<std::string> ids;
  for (const fs::path& file : hashedFiles(folder_ / "pipelines", ".json"))
    ids.push_back(file.stem());
  return ids;
}

nlohmann::json Dump::pipeline(const std::string& id) const {
  return record("pipelines/" + id + ".json");
}

std::vector<std::string> Dump::recordsIn(const std::string& folder) const {
  std::vector<std::string> names;
  for (const fs::path& file : hashedFiles(folder_ / folder, ".json"))
    names.push_back(folder / file.filename());
  return names;
}

nlohmann::json Dump::record(const std::string& relative) const {
  const fs::path file = resolve(relative);
  const Activity activity("reading " + file.string());
  if (fs::file_size(file) > kMaxRecordBytes) throw Failure(file.string() + " is over 16 MiB");
  // A parse that has a callback and keeps its objects takes quadratic time, so this keeps none.
  auto limitNesting = [&](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
    if (depth > kMaxNesting) throw Failure(file.string() + " is nested too deeply");
    return false;
  };
  try {
    std::ignore = nlohmann::json::parse(std::ifstream(file), limitNesting);
    nlohmann::json record = nlohmann::json::parse(std::ifstream(file));
    if (const int format = record.at("format"); format != kFormat) {
      throw Failure(file.string() + " is of format " + std::to_string(format) +
                    ", and this release reads format " + std::to_string(kFormat));
    }
    return record;
  } catch (const nlohmann::json::exception& error) {
    throw Failure(file.string() + " is damaged: " + error.what());
  }
}

bool wasLeftCompiling(const nlohmann::json& pipeline) {
  return pipeline.at("status") == "compiling" && !pipeline.value("exited", false);
}

fs::path Dump::resolve(const std::string& relative) const {
  fs::path file = folder_ / relative;
  const fs::path inside = fs::relative(file, folder_);
  if (inside.empty() || *inside.begin() == "..") throw Failure(relative + " lies outside the dump");
  if (!fs::is_regular_file(file)) throw Failure(file.string() + " is missing");
  return file;
}

}  // namespace underpass::tools
