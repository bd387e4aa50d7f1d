#include "tools/launch/environment.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "common/identity.h"
#include "common/settings/paths.h"
#include "common/settings/settings.h"
#include "common/text.h"
#include "tools/files.h"

namespace underpass::tools {
namespace {

constexpr char kLayerList[] = "VK_INSTANCE_LAYERS";

std::vector<std::string> listIn(const char* variable) {
  const char* value = std::getenv(variable);
  std::istringstream text(value ? value : "");
  std::vector<std::string> items;
  for (std::string item; std::getline(text, item, ':');) {
    if (!item.empty()) items.push_back(item);
  }
  return items;
}

void exportList(const char* variable, const std::vector<std::string>& items) {
  if (items.empty()) {
    unsetenv(variable);
  } else {
    setenv(variable, fmt::format("{}", fmt::join(items, ":")).c_str(), 1);
  }
}

// An item that is there already stays where the user put it.
void prependTo(const char* variable, const std::string& item) {
  std::vector<std::string> items = listIn(variable);
  if (std::ranges::find(items, item) == items.end()) items.insert(items.begin(), item);
  exportList(variable, items);
}

}  // namespace

std::string optionOf(std::string_view key) {
  std::string option = "--" + std::string(key);
  std::ranges::replace(option, '_', '-');
  return option;
}

std::string variableOf(std::string_view key) {
  std::string variable = "VK_UNDERPASS_";
  for (const unsigned char letter : key) variable += static_cast<char>(std::toupper(letter));
  return variable;
}

bool takesList(std::string_view key) {
  return key == "emulate" || key == "disable" || key == "lower" || key == "clip_planes" ||
         key == "dump_vertices" || key.ends_with("_filter") ||
         std::ranges::count(passes::kTreatmentNames, key) != 0;
}

std::string joinRepeated(std::string_view key, const std::vector<std::string>& lists) {
  // A comma would be refused between planes that are written with blanks.
  const char* separator = key == "clip_planes" ? " " : ",";
  std::string joined;
  for (const std::string& list : lists) {
    if (unquote(list).empty()) return {};
    joined.append(joined.empty() ? "" : separator).append(unquote(list));
  }
  return joined;
}

std::vector<std::string> problemsWith(const SettingValues& options) {
  RawSettings raw = collectSettings(nullptr);
  // The layer reports these itself, and runs on.
  const std::vector<std::string> before = parseSettings(raw).problems;
  for (const auto& [key, value] : options) {
    // The layer would take it for unset, and a script's empty variable would pass unnoticed.
    if (trim(value).empty()) return {optionOf(key) + " needs a value"};
    raw.byKey[key] = {std::string(unquote(value)), optionOf(key)};
  }
  std::vector<std::string> problems = parseSettings(raw).problems;
  for (const std::string& old : before) std::erase(problems, old);
  return problems;
}

std::string settingInForce(const std::string& key) {
  std::string text = collectSettings(nullptr).byKey[key].text;
  if (!namesPath(key)) return text;
  return faultOfPath(text).empty() ? expandHome(text) : "";
}

void exportSetting(std::string_view key, const std::string& value) {
  unsetenv(variableOf("lowering_" + std::string(key)).c_str());  // The long name would win.
  setenv(variableOf(key).c_str(), value.c_str(), 1);
}

std::filesystem::path layerManifest() {
  const std::filesystem::path folder = std::filesystem::canonical("/proc/self/exe").parent_path();
  return (folder / UNDERPASS_MANIFESTS_FROM_COMMAND / "VkLayer_underpass.json").lexically_normal();
}

void enableLayer() {
  const std::string folder = layerManifest().parent_path();
  if (folder.find(':') != std::string::npos) {
    throw Failure("the Vulkan loader cannot search " + folder + ", since the path has a colon");
  }
  // The loader ignores VK_ADD_LAYER_PATH when VK_LAYER_PATH is set, even to nothing.
  if (listIn("VK_LAYER_PATH").empty()) {
    unsetenv("VK_LAYER_PATH");
    prependTo("VK_ADD_LAYER_PATH", folder);
  } else {
    prependTo("VK_LAYER_PATH", folder);
  }
  prependTo(kLayerList, kLayerName);
}

void disableLayer() {
  std::vector<std::string> layers = listIn(kLayerList);
  std::erase(layers, kLayerName);
  exportList(kLayerList, layers);
}

}  // namespace underpass::tools
