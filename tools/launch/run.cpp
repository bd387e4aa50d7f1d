#include "tools/launch/run.h"

#include "common/settings/paths.h"
#include "common/settings/settings.h"
#include "tools/files.h"
#include "tools/inspect/edit.h"
#include "tools/out_of_memory.h"

namespace underpass::tools {

void prepareLaunch(const SettingValues& settings) {
  // The loader would run the application without the layer, and say nothing.
  if (!std::filesystem::is_regular_file(layerManifest())) {
    throw Failure("the layer's manifest " + layerManifest().string() + " is missing");
  }
  enableLayer();
  for (const auto& [key, value] : settings) exportSetting(key, value);

  // Applications change their working folder.
  for (const SettingDefinition& definition : settingDefinitions()) {
    if (!namesPath(definition.key)) continue;
    const std::string path = settingInForce(std::string(definition.key));
    if (path.empty()) continue;
    // The layer would trim it.
    const std::string quote = path.ends_with(' ') ? "\"" : "";
    exportSetting(definition.key, (quote + std::filesystem::absolute(path).string()).append(quote));
  }
  if (const std::string folder = settingInForce("replace_dir"); !folder.empty()) {
    compileEdits(folder);
  }
}

void runUnderLayer(const Launch& launch) {
  const Activity activity("preparing to run " + launch.command[0]);
  prepareLaunch(launch.settings);
  become(launch.command);
}

}  // namespace underpass::tools
