#include "tools/inspect/replace_folder.h"

#include "common/text.h"
#include "tools/inspect/compile.h"
#include "tools/inspect/stages.h"
#include "tools/inspect/text_file.h"
#include "tools/printable.h"

namespace underpass::tools {
namespace {

namespace fs = std::filesystem;

bool namesShader(const std::string& name) {
  constexpr size_t kHashDigits = 16;
  return name.find_first_not_of("0123456789abcdef") == kHashDigits && name[kHashDigits] == '.' &&
         isStageSuffix(name.substr(kHashDigits + 1));
}

}  // namespace

std::map<std::string, std::vector<fs::path>> findEdits(const fs::path& replaceFolder) {
  std::map<std::string, std::vector<fs::path>> edits;
  for (const fs::path& file : fs::directory_iterator(replaceFolder)) {
    const fs::path name = lowerCase(file.filename().string());
    if (name.native().starts_with('.')) continue;  // Editors keep their locks in hidden files.
    const std::string extension = name.extension();
    const bool isSource = extension == kGlslExtension || extension == kAssemblyExtension;
    if (isSource && namesShader(name.stem())) {
      edits[name.stem()].push_back(file);
    } else if (isSource || namesShader(name) ||
               (extension == ".txt" && namesShader(name.stem().stem()))) {
      tell("ignoring " + file.string() + ": name it <hash>.<stage>.glsl or <hash>.<stage>.spvasm");
    }
  }
  return edits;
}

fs::path stampFileOf(const fs::path& output) {
  return output.parent_path() / ("." + output.filename().string()).append(kStampExtension);
}

}  // namespace underpass::tools
