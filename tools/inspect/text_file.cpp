#include "tools/inspect/text_file.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "ir/limits.h"
#include "tools/files.h"
#include "tools/out_of_memory.h"

namespace underpass::tools {

namespace fs = std::filesystem;

std::string readBytes(const fs::path& file) {
  const Activity activity("reading " + file.string());
  constexpr size_t kMaxBytes = 4 * ir::kMaxModuleBytes;  // Text is longer than its module.
  if (!fs::is_regular_file(file)) throw Failure(file.string() + " is not a file");
  const uintmax_t size = fs::file_size(file);
  if (size > kMaxBytes) throw Failure(file.string() + " is over 256 MiB");
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw Failure("cannot read " + file.string() + ": " + std::generic_category().message(errno));
  }
  return bytes;
}

std::string readSource(const fs::path& file) {
  constexpr std::string_view kBom = "\xEF\xBB\xBF";
  const std::string bytes = readBytes(file);
  if (bytes.find('\0') != std::string::npos) {
    throw Failure(file.string() + " is binary or UTF-16: save it as UTF-8 text");
  }
  std::string text;
  for (size_t i = bytes.starts_with(kBom) ? kBom.size() : 0; i < bytes.size(); ++i) {
    if (bytes[i] == '\r' && bytes[i + 1] == '\n') continue;
    text += bytes[i] == '\r' ? '\n' : bytes[i];
  }
  return text;
}

void replaceFile(const fs::path& file, std::string_view bytes) {
  const fs::path temporary =
      file.parent_path() / ("." + file.filename().string() + "." + std::to_string(getpid()));
  try {
    writeFile(temporary, bytes);
    fs::rename(temporary, file);
  } catch (const std::exception&) {
    std::error_code ignored;
    fs::remove(temporary, ignored);
    throw;
  }
}

}  // namespace underpass::tools
