#pragma once

#include <set>

#include <span>

#include "common/platform/log_level.h"
#include "common/settings/shader_filter.h"
#include "common/settings/sources.h"
#include "passes/core/lowerings.h"
#include "passes/core/planes.h"
#include "passes/core/treatments.h"

namespace underpass {

struct Settings {
  static constexpr uint32_t kMostScratchMebibytes = 1024;

  bool emulateMissing = true;
  std::set<std::string_view> forced;  // These two hold the catalogue's own names.
  std::set<std::string_view> disabled;
  bool exactClipping = true;
  bool fusesStages = true;
  uint32_t scratchMebibytes = 256;
  passes::Lowerings lowerings{};
  ShaderFilter lowerFilter;
  passes::ClipPlanes clipPlanes;  // Without planes if any of its settings is bad.
  ShaderFilter clipPlanesFilter;
  std::string dumpFolder;
  bool dumpIr = false;
  ShaderFilter dumpVertices;  // If it is empty, it chooses nothing.
  std::string replaceFolder;
  passes::PerTreatment<ShaderFilter> treated;  // Here an empty filter chooses nothing.
  passes::Colour paintColour = passes::kMagenta;
  LogLevel log = LogLevel::Warning;
  std::string logFile;

  // What was wrong with the values given. A bad value is ignored.
  std::vector<std::string> problems;

  bool operator==(const Settings&) const = default;
};

struct SettingDefinition {
  std::string_view key;
  std::vector<std::string_view> values;  // Empty if it takes free text.
  // Returns what is wrong with the text, or nothing.
  std::string (*apply)(Settings& settings, const SettingDefinition& self, std::string_view text);
  std::string_view summary;
  bool isFlag = false;  // It is true or false.
};

// What a flag's value means. Nothing if it is no such value.
std::optional<bool> truthOf(std::string_view text);

// The one definition of the settings, in the order that they are applied. Tests hold the manifest
// and the docs to it.
std::vector<SettingDefinition> settingDefinitions();

Settings parseSettings(const RawSettings& raw);

}  // namespace underpass
