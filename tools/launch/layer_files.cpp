#include "tools/launch/layer_files.h"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "common/identity.h"
#include "tools/files.h"

namespace underpass::tools {
namespace {

namespace fs = std::filesystem;

constexpr char kEntryPoint[] = "vkNegotiateLoaderLayerInterfaceVersion";

fs::path libraryNamedBy(const fs::path& manifest) {
  const std::string subject = "its manifest " + manifest.string();
  if (!fs::is_regular_file(manifest)) throw Failure(subject + " is missing");
  std::ifstream file(manifest);
  if (!file) throw Failure(subject + " cannot be read");
  try {
    const nlohmann::json layer = nlohmann::json::parse(file).at("layer");
    if (layer.at("name") != kLayerName) throw Failure(subject + " is another layer's");
    // Some loaders crash without one of these.
    for (const char* key : {"type", "api_version", "implementation_version", "description"}) {
      if (!layer.at(key).is_string())
        throw Failure(subject + " is damaged: " + key + " is no text");
    }
    return fs::weakly_canonical(manifest.parent_path() /
                                layer.at("library_path").get<std::string>());
  } catch (const nlohmann::json::exception& error) {
    throw Failure(subject + " is damaged: " + error.what());
  }
}

// Empty if there is none.
std::string faultInLoading(const fs::path& library) {
  void* handle = dlopen(library.c_str(), RTLD_NOW);
  return handle && dlsym(handle, kEntryPoint) ? "" : dlerror();
}

// In a child: loading a truncated library kills a process, and a sound one would stay loaded.
void requireLoadable(const fs::path& library) {
  const pid_t child = fork();
  if (child == 0) _exit(faultInLoading(library).empty() ? 0 : 1);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0 || status == 0) return;
  throw Failure("its library " + library.string() + " cannot be loaded: " +
                (WIFSIGNALED(status) ? "it is cut short or damaged" : faultInLoading(library)));
}

}  // namespace

fs::path checkLayerFiles(const fs::path& manifest) {
  fs::path library = libraryNamedBy(manifest);
  if (!fs::exists(library)) throw Failure("its library " + library.string() + " is missing");
  requireLoadable(library);
  return library;
}

bool wasLoaded(const fs::path& library) {
  return dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr;
}

}  // namespace underpass::tools
