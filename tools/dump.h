#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

// Reads what the layer dumps: see docs/dump-format.md. A dump is untrusted input.
namespace underpass::tools {

struct DumpedShader {
  std::string hash;
  std::string suffix;  // "vert", "frag" and so on.
  std::filesystem::path file;
};

class Dump {
 public:
  // Fails unless the folder is a dump.
  explicit Dump(std::filesystem::path folder);

  // The application's modules, sorted by hash.
  std::vector<DumpedShader> shaders() const;
  // The one that `name` means: the start of a hash, with ".<stage>" if the module has several.
  DumpedShader shader(const std::string& name) const;

  // Sorted.
  std::vector<std::string> pipelineIds() const;
  // Fails on a file that is damaged, or of a newer format.
  nlohmann::json pipeline(const std::string& id) const;

  // The JSON files in one of its folders, relative to the dump and sorted.
  std::vector<std::string> recordsIn(const std::string& folder) const;
  // Fails as `pipeline` does.
  nlohmann::json record(const std::string& relative) const;

  // A file that a pipeline names. Fails unless it lies inside the dump.
  std::filesystem::path resolve(const std::string& relative) const;

 private:
  std::filesystem::path folder_;
};

// Whether the driver never returned from this pipeline, although the process did not exit.
bool wasLeftCompiling(const nlohmann::json& pipeline);

}  // namespace underpass::tools
