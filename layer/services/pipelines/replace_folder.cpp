#include "layer/services/pipelines/replace_folder.h"

#include <algorithm>
#include <fstream>

#include "common/text.h"
#include "ir/limits.h"
#include "layer/services/pipelines/shader_module.h"

namespace underpass::layer {
namespace {

namespace fs = std::filesystem;

passes::Replacement readFile(const fs::path& path) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error) return {.refusal = "it cannot be read: " + error.message()};
  if (size > ir::kMaxModuleBytes) return {.refusal = "it is larger than a module may be"};
  if (size == 0 || size % sizeof(ir::Word) != 0) {
    return {.refusal = "it is not SPIR-V: its size is not a positive multiple of 4"};
  }
  std::vector<ir::Word> code(size / sizeof(ir::Word));
  if (!std::ifstream(path).read(reinterpret_cast<char*>(code.data()), size)) {
    return {.refusal = "it cannot be read"};
  }
  return {.code = std::move(code)};
}

}  // namespace

ReplaceFolder::ReplaceFolder(const std::string& folder, const Log& log) {
  if (folder.empty()) return;
  std::error_code error;
  for (fs::directory_iterator file(fs::absolute(folder, error), error), end; !error && file != end;
       file.increment(error)) {
    const fs::path name = lowerCase(file->path().filename().string());
    if (name.extension() != ".spv") continue;
    const std::string stem = name.stem();
    if (stem.find_first_not_of("0123456789abcdef") == kHashDigits && stem[kHashDigits] == '.') {
      files_[stem.substr(0, kHashDigits)][stem.substr(kHashDigits + 1)] = file->path();
    } else {
      log.warning(file->path().string() + " replaces nothing: it is not named <hash>.<stage>.spv");
    }
  }
  if (error) log.warning("cannot read replace_dir " + inQuotes(folder) + ": " + error.message());
}

passes::Replacement ReplaceFolder::read(const std::string& hash, spv::ExecutionModel stage,
                                        std::span<const spv::ExecutionModel> stages) const {
  const auto files = files_.find(hash);
  if (files == files_.end()) return {};
  if (const auto own = files->second.find(suffixOf(stage)); own != files->second.end()) {
    return readFile(own->second);
  }
  for (const auto& [suffix, path] : files->second) {
    if (std::ranges::find(stages, suffix, suffixOf) != stages.end()) continue;
    return {.refusal = "its name has the wrong stage: ." + suffix + ", not ." +
                       std::string(suffixOf(stage))};
  }
  return {};
}

}  // namespace underpass::layer
