#include "tools/launch/run.h"

#include "layer/settings/settings.h"
#include "tools/files.h"
#include "tools/inspect/edit.h"

namespace underpass::tools {

void prepareLaunch(const SettingValues& settings) {
  // The loader would run the application without the layer, and say nothing.
  if (!std::filesystem::is_regular_file(layerManifest())) {
    throw Failure("the layer's manifest " + layerManifest().string() + " is missing");
  }
  enableLayer();
  for (const auto& [key, value] : settings) exportSetting(key, value);

  // Applications change their working folder.
  for (const layer::SettingDefinition& definition : layer::settingDefinitions()) {
    if (!namesPath(definition.key)) continue;
    const std::string path = settingInForce(std::string(definition.key));
    if (!path.empty()) exportSetting(definition.key, std::filesystem::absolute(path));
  }
  if (const std::string folder = settingInForce("replace_dir"); !folder.empty()) {
    compileEdits(folder);
  }
}

void runUnderLayer(const Launch& launch) {
  prepareLaunch(launch.settings);
  become(launch.command);
}

}  // namespace underpass::tools
