#include <xxhash.h>

#include <sstream>

#include "common/text.h"
#include "tools/files.h"
#include "tools/inspect/compile.h"
#include "tools/inspect/edit.h"
#include "tools/inspect/replace_folder.h"
#include "tools/inspect/text_file.h"
#include "tools/out_of_memory.h"
#include "tools/printable.h"

namespace underpass::tools {
namespace {

namespace fs = std::filesystem;

// A hidden file beside each compiled shader. It shows whether the source has changed, whatever the
// clock says, and tells our output from a file that the person put there.
struct Stamp {
  uint64_t source = 0;
  uint64_t output = 0;
};

uint64_t hashOf(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

bool holds(const fs::path& file, uint64_t hash) {
  return fs::exists(file) && hashOf(readBytes(file)) == hash;
}

Stamp readStamp(const fs::path& file) {
  Stamp stamp;
  if (fs::exists(file)) std::istringstream(readBytes(file)) >> stamp.source >> stamp.output;
  return stamp;
}

void update(const fs::path& file, const fs::path& output) {
  const Activity activity("compiling " + file.string());
  const Source source{.name = file,
                      .suffix = output.stem().extension().string().substr(1),
                      .text = readSource(file),
                      .isAssembly = lowerCase(file.extension().string()) == kAssemblyExtension};
  const Stamp old = readStamp(stampFileOf(output));
  const bool outputIsOurs = holds(output, old.output);
  if (outputIsOurs && old.source == hashOf(source.text)) return;

  const std::vector<uint32_t> words = compileSource(source);
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()),
                               words.size() * sizeof(uint32_t));
  if (!outputIsOurs && fs::exists(output) && !holds(output, hashOf(bytes))) {
    const std::string backup = output.string() + "~";
    fs::copy_file(output, backup, fs::copy_options::overwrite_existing);
    tell(output.string() + " did not come from its source, and is kept as " + backup);
  }
  replaceFile(output, bytes);
  replaceFile(stampFileOf(output),
              std::to_string(hashOf(source.text)) + " " + std::to_string(hashOf(bytes)) + "\n");
  tell("compiled " + file.string());
}

// What an earlier run compiled, by "<hash>.<stage>".
std::vector<std::string> stampedShaders(const fs::path& folder) {
  std::vector<std::string> shaders;
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (file.extension() == kStampExtension && file.filename().native().starts_with('.')) {
      shaders.push_back(file.stem().stem().string().substr(1));
    }
  }
  return shaders;
}

void removeCompiled(const fs::path& output) {
  if (holds(output, readStamp(stampFileOf(output)).output)) {
    fs::remove(output);
    tell("removed " + output.string() + ", since its source is gone");
  }
  fs::remove(stampFileOf(output));
}

void updateFolder(const fs::path& folder) {
  const auto edits = findEdits(folder);
  for (const std::string& shader : stampedShaders(folder)) {
    if (!edits.contains(shader)) removeCompiled(folder / (shader + ".spv"));
  }
  for (const auto& [shader, files] : edits) {
    if (files.size() > 1) {
      throw Failure(files[0].string() + " and " + files[1].string() +
                    " replace the same shader: remove one");
    }
    update(files[0], folder / (shader + ".spv"));
  }
}

}  // namespace

void compileEdits(const fs::path& replaceFolder) {
  if (!fs::exists(replaceFolder)) return;
  if (!fs::is_directory(replaceFolder)) throw Failure(replaceFolder.string() + " is not a folder");
  try {
    updateFolder(replaceFolder);
  } catch (const std::exception& error) {
    throw Failure(printableText(error.what()));  // Compilers quote the shader.
  }
}

}  // namespace underpass::tools
