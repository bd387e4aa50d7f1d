#include "layer/debug/dump/dump_folder.h"

#include <unistd.h>

#include <cstdio>

#include "layer/services/pipelines/shader_module.h"

namespace underpass::layer {
namespace {

namespace fs = std::filesystem;

std::error_code lastError() { return {errno, std::generic_category()}; }

std::error_code writeNew(const fs::path& path, std::string_view bytes) {
  std::FILE* file = std::fopen(path.c_str(), "we");
  if (!file) return lastError();
  std::error_code error;
  if (std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size()) error = lastError();
  if (std::fclose(file) != 0 && !error) error = lastError();
  return error;
}

}  // namespace

bool DumpFolder::write(const std::string& name, std::string_view bytes) const {
  const fs::path path = folder_ / name;
  const fs::path draft = folder_ / (".draft-" + std::to_string(gettid()));
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (!error) error = writeNew(draft, bytes);
  if (!error) fs::rename(draft, path, error);
  if (!error) return true;
  std::remove(draft.c_str());
  if (!hasWarned_.exchange(true)) {
    log_.warning("the dump will be incomplete: cannot write " + path.string() + ": " +
                 error.message());
  }
  return false;
}

void DumpFolder::remove(const std::string& name) const { std::remove((folder_ / name).c_str()); }

std::string DumpFolder::writeCode(const char* subfolder, std::span<const uint32_t> code,
                                  std::string_view suffix) const {
  const std::string_view bytes(reinterpret_cast<const char*>(code.data()), code.size_bytes());
  std::string name = subfolder + ("/" + hashOf(bytes) + ".").append(suffix) + ".spv";
  std::error_code missing;
  if (fs::file_size(folder_ / name, missing) != bytes.size()) write(name, bytes);
  return name;
}

}  // namespace underpass::layer
