#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "layer/base/log.h"
#include "passes/replace/check_replacements.h"

namespace underpass::layer {

// The files of `replace_dir`. It is listed once; a file is read each time that it is needed.
class ReplaceFolder {
 public:
  // An empty name gives a folder with nothing in it.
  ReplaceFolder(const std::string& folder, const Log& log);

  const auto& files() const { return files_; }
  bool hasAnyFor(const std::string& hash) const { return files_.contains(hash); }
  // Its code, or a refusal, or neither if there is none. `stages` are all that the module has.
  passes::Replacement read(const std::string& hash, spv::ExecutionModel stage,
                           std::span<const spv::ExecutionModel> stages) const;

 private:
  // By hash, then by the stage's suffix.
  std::map<std::string, std::map<std::string, std::filesystem::path, std::less<>>> files_;
};

}  // namespace underpass::layer
