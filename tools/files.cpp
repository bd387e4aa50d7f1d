#include "tools/files.h"

#include <cstdio>
#include <memory>
#include <system_error>

#include "ir/limits.h"
#include "tools/out_of_memory.h"

namespace underpass::tools {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void failOn(const std::string& action, const std::string& path) {
  const std::string reason = std::generic_category().message(errno);
  throw Failure("cannot " + action + " " + path + ": " + reason);
}

File openFile(const std::string& path, const char* mode, std::FILE* standard) {
  if (path == "-") return {standard, [](std::FILE*) { return 0; }};
  File file(std::fopen(path.c_str(), mode), std::fclose);
  if (!file) failOn("open", path);
  return file;
}

}  // namespace

std::vector<uint32_t> readWords(const std::string& path) {
  const Activity activity("reading " + path);
  const File file = openFile(path, "rb", stdin);
  constexpr size_t kChunkWords = 1 << 14;
  std::vector<uint32_t> words;
  size_t bytes = 0;
  // Pipes have no size. Reading stops just past the limit, and the reader then refuses the module.
  while (bytes == words.size() * sizeof(uint32_t) && bytes <= ir::kMaxModuleBytes) {
    words.resize(words.size() + kChunkWords);
    bytes += std::fread(words.data() + words.size() - kChunkWords, 1,
                        kChunkWords * sizeof(uint32_t), file.get());
  }
  if (std::ferror(file.get())) failOn("read", path);
  if (bytes % sizeof(uint32_t) != 0) {
    throw Failure(path + ": malformed SPIR-V: its size of " + std::to_string(bytes) +
                  " bytes is not a multiple of 4");
  }
  words.resize(bytes / sizeof(uint32_t));
  return words;
}

void writeFile(const std::string& path, std::string_view bytes) {
  const File file = openFile(path, "wb", stdout);
  if (std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fflush(file.get()) != 0) {
    failOn("write", path);
  }
}

}  // namespace underpass::tools
