#include "layer/settings/settings.h"

#include <algorithm>

#include "layer/settings/text.h"

namespace underpass::layer {
namespace {

std::string notValid(std::string_view text, const SettingDefinition& definition) {
  return inQuotes(text) + " is not valid; the valid values are " + joinList(definition.values);
}

// Calls `use` with each valid item's place among the values, and reports the first bad one.
template <class Use>
std::string forEachChoice(const SettingDefinition& definition, std::string_view text, Use use) {
  std::string problem;
  for (const std::string& item : splitList(text)) {
    const auto found = std::ranges::find(definition.values, item);
    if (found != definition.values.end()) {
      use(static_cast<size_t>(found - definition.values.begin()));
    } else if (problem.empty()) {
      problem = notValid(item, definition);
    }
  }
  return problem;
}

std::string applyEmulate(Settings& settings, const SettingDefinition& self, std::string_view text) {
  bool none = false;
  bool some = false;
  std::string problem = forEachChoice(self, text, [&](size_t choice) {
    (self.values[choice] == "none" ? none : some) = true;
    if (choice < kFeatureNames.size()) settings.forced[choice] = true;
  });
  if (none && some) {
    return "none cannot be combined with other values, and is ignored; the valid values are " +
           joinList(self.values);
  }
  settings.emulateMissing = !none;
  return problem;
}

std::string applyDisable(Settings& settings, const SettingDefinition& self, std::string_view text) {
  return forEachChoice(self, text, [&](size_t feature) { settings.disabled[feature] = true; });
}

std::string applyLog(Settings& settings, const SettingDefinition& self, std::string_view text) {
  if (splitList(text).size() > 1) return notValid(text, self);
  return forEachChoice(self, text,
                       [&](size_t level) { settings.log = static_cast<LogLevel>(level); });
}

std::string applyLogFile(Settings& settings, const SettingDefinition&, std::string_view text) {
  settings.logFile = text;
  return {};
}

void reportUnknownKeys(const RawSettings& raw, std::span<const SettingDefinition> definitions,
                       std::vector<std::string>& problems) {
  constexpr size_t kMaxProblems = 10;
  std::vector<std::string_view> keys;
  for (const SettingDefinition& definition : definitions) keys.push_back(definition.key);
  for (const auto& [key, setting] : raw.byKey) {
    if (std::ranges::find(keys, key) != keys.end() || problems.size() >= kMaxProblems) continue;
    problems.push_back(setting.source + ": there is no setting " + inQuotes(key) +
                       "; the settings are " + joinList(keys));
  }
}

}  // namespace

std::vector<SettingDefinition> settingDefinitions() {
  const std::vector<std::string_view> features(kFeatureNames.begin(), kFeatureNames.end());
  std::vector<std::string_view> emulate = features;
  emulate.insert(emulate.end(), {"auto", "none"});
  return {
      {"emulate", emulate, applyEmulate},
      {"disable", features, applyDisable},
      {"log", {"error", "warning", "info", "debug"}, applyLog},
      {"log_file", {}, applyLogFile},
  };
}

Settings parseSettings(const RawSettings& raw) {
  Settings settings{.problems = raw.problems};
  const std::vector<SettingDefinition> definitions = settingDefinitions();
  for (const SettingDefinition& definition : definitions) {
    const auto found = raw.byKey.find(std::string(definition.key));
    if (found == raw.byKey.end()) continue;
    const std::string problem = definition.apply(settings, definition, found->second.text);
    if (problem.empty()) continue;
    settings.problems.push_back("setting " + std::string(definition.key) + " (" +
                                found->second.source + "): " + problem);
  }
  reportUnknownKeys(raw, definitions, settings.problems);
  for (size_t feature = 0; feature < kFeatureNames.size(); ++feature) {
    if (!settings.forced[feature] || !settings.disabled[feature]) continue;
    settings.problems.push_back(std::string(kFeatureNames[feature]) +
                                " is in both emulate and disable; it stays disabled");
  }
  return settings;
}

}  // namespace underpass::layer
