#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// Sets up this process's environment, which the applications that it starts inherit.
namespace underpass::tools {

// By the setting's key.
using SettingValues = std::map<std::string, std::string>;

// "--dump-dir" for "dump_dir".
std::string optionOf(std::string_view key);
// "VK_UNDERPASS_DUMP_DIR" for "dump_dir".
std::string variableOf(std::string_view key);
// Filters are lists too.
bool takesList(std::string_view key);
// One list from the values of a repeated option. It is empty, and so refused, if any of them is.
std::string joinRepeated(std::string_view key, const std::vector<std::string>& lists);

// What the layer would say against these options, on top of the settings already in force.
std::vector<std::string> problemsWith(const SettingValues& options);

// From the environment or the settings file; empty if neither has it. A path is as the layer
// would take it.
std::string settingInForce(const std::string& key);
// Overrides every other source.
void exportSetting(std::string_view key, const std::string& value);

// Where the manifest of this command's own layer belongs.
std::filesystem::path layerManifest();
// Both keep the user's other layers and layer paths.
void enableLayer();
void disableLayer();

}  // namespace underpass::tools
