#include "common/settings/settings.h"

#include <algorithm>
#include <charconv>

#include "common/catalogue/catalogue.h"
#include "common/settings/paths.h"
#include "common/settings/planes_text.h"
#include "common/text.h"

namespace underpass {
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
    if (isFeature(self.values[choice])) settings.forced.insert(self.values[choice]);
  });
  if (none && some) {
    return "none cannot be combined with other values, and is ignored; the valid values are " +
           joinList(self.values);
  }
  settings.emulateMissing = !none;
  return problem;
}

std::string applyDisable(Settings& settings, const SettingDefinition& self, std::string_view text) {
  return forEachChoice(self, text,
                       [&](size_t choice) { settings.disabled.insert(self.values[choice]); });
}

std::string applyLower(Settings& settings, const SettingDefinition& self, std::string_view text) {
  std::string problem =
      forEachChoice(self, text, [&](size_t lowering) { settings.lowerings[lowering] = true; });
  const std::string fault = passes::faultOf(settings.lowerings);
  if (fault.empty()) return problem;
  settings.lowerings[passes::kVertexIdAddBase] = false;
  settings.lowerings[passes::kVertexIdZeroBase] = false;
  return fault + "; both are ignored";
}

std::string applyPlanes(Settings& settings, const SettingDefinition&, std::string_view text) {
  ir::Result<std::vector<passes::Plane>> planes = parsePlanes(text);
  if (!planes) return planes.error().message;
  settings.clipPlanes.planes = *planes;
  settings.clipPlanes.mask = passes::maskOfFirst(planes->size());
  return {};
}

// Cutting what the user meant to spare would be worse than cutting nothing.
std::string withoutPlanes(Settings& settings, const std::string& problem) {
  if (problem.empty()) return {};
  settings.clipPlanes.planes.clear();
  return problem + "; no plane is applied";
}

std::string applyMask(Settings& settings, const SettingDefinition&, std::string_view text) {
  if (trim(text).empty()) return {};
  ir::Result<uint32_t> mask = parsePlaneMask(text);
  if (!mask) return withoutPlanes(settings, mask.error().message);
  if (settings.clipPlanes.planes.empty()) return {};
  settings.clipPlanes.mask = *mask;
  return withoutPlanes(settings, passes::faultOf(settings.clipPlanes));
}

std::string applyVertex(Settings& settings, const SettingDefinition&, std::string_view text) {
  settings.clipPlanes.clipVertex = parseClipVertex(text);
  return {};
}

std::string parseFlag(std::string_view text, bool& flag) {
  const std::optional<bool> truth = truthOf(text);
  flag = truth.value_or(flag);
  if (truth || trim(text).empty()) return {};
  return inQuotes(text) + " is not valid; the valid values are true, false";
}

std::string applyAppend(Settings& settings, const SettingDefinition&, std::string_view text) {
  return withoutPlanes(settings, parseFlag(text, settings.clipPlanes.append));
}

std::string applyExact(Settings& settings, const SettingDefinition&, std::string_view text) {
  return parseFlag(text, settings.exactClipping);
}

std::string applyFuse(Settings& settings, const SettingDefinition&, std::string_view text) {
  return parseFlag(text, settings.fusesStages);
}

std::string applyScratch(Settings& settings, const SettingDefinition&, std::string_view text) {
  text = trim(text);
  if (text.empty()) return {};
  uint32_t size = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), size).ptr;
  if (end != text.data() + text.size() || size == 0 || size > Settings::kMostScratchMebibytes) {
    return inQuotes(text) + " is not valid; give a whole number of MiB from 1 to " +
           std::to_string(Settings::kMostScratchMebibytes);
  }
  settings.scratchMebibytes = size;
  return {};
}

std::string applyDumpIr(Settings& settings, const SettingDefinition&, std::string_view text) {
  std::string problem = parseFlag(text, settings.dumpIr);
  return settings.dumpIr && settings.dumpFolder.empty() ? "it needs dump_dir" : problem;
}

std::string applyLowerFilter(Settings& settings, const SettingDefinition&, std::string_view text) {
  return settings.lowerFilter.parse(text);
}

// A filter with a bad term chooses nothing.
std::string parseChoice(ShaderFilter& filter, std::string_view text) {
  std::string problem = filter.parse(text);
  if (!problem.empty()) filter = {};
  return problem;
}

std::string applyDumpVertices(Settings& settings, const SettingDefinition&, std::string_view text) {
  if (settings.dumpFolder.empty() && !trim(text).empty()) return "it needs dump_dir";
  return parseChoice(settings.dumpVertices, text);
}

std::string applyTreatment(Settings& settings, const SettingDefinition& self,
                           std::string_view text) {
  const auto& names = passes::kTreatmentNames;
  return parseChoice(settings.treated[std::ranges::find(names, self.key) - names.begin()], text);
}

std::string applyColour(Settings& settings, const SettingDefinition&, std::string_view text) {
  ir::Result<std::vector<float>> numbers = parseNumbers(text);
  if (numbers && numbers->empty()) return {};
  if (!numbers || numbers->size() < 3 || numbers->size() > 4) {
    return inQuotes(text) + " is not valid; give three or four numbers, such as 1,0.5,0";
  }
  std::ranges::copy(*numbers, settings.paintColour.begin());
  return {};
}

std::string applyFilter(Settings& settings, const SettingDefinition&, std::string_view text) {
  return withoutPlanes(settings, settings.clipPlanesFilter.parse(text));
}

std::string applyLog(Settings& settings, const SettingDefinition& self, std::string_view text) {
  if (splitList(text).size() > 1) return notValid(text, self);
  return forEachChoice(self, text,
                       [&](size_t level) { settings.log = static_cast<LogLevel>(level); });
}

template <std::string Settings::*kPath>
std::string applyPath(Settings& settings, const SettingDefinition&, std::string_view text) {
  std::string fault = faultOfPath(text);
  if (fault.empty()) settings.*kPath = expandHome(text);
  return fault;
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

std::optional<bool> truthOf(std::string_view text) {
  const std::string word = lowerCase(trim(text));
  if (word == "true" || word == "1" || word == "on" || word == "yes") return true;
  if (word == "false" || word == "0" || word == "off" || word == "no") return false;
  return std::nullopt;
}

std::vector<SettingDefinition> settingDefinitions() {
  const std::vector<std::string_view> features = featureNames();
  std::vector<std::string_view> emulate = features;
  emulate.insert(emulate.end(), {"auto", "none"});
  return {
      {"emulate", emulate, applyEmulate, "Features to emulate even where the driver has them"},
      {"disable", features, applyDisable, "Features to leave as the driver has them"},
      {"exact_clipping",
       {},
       applyExact,
       "Clip in compute where the fragment shader cannot be exact",
       true},
      {"fuse_stages", {}, applyFuse, "Run cheap emulated stages in the vertex shader", true},
      {"scratch_mib", {}, applyScratch, "The most memory for emulated stages, in MiB"},
      {"lower",
       {passes::kLoweringNames.begin(), passes::kLoweringNames.end()},
       applyLower,
       "Lowerings to run"},
      {"lower_filter",
       {},
       applyLowerFilter,
       "The pipelines that get lowerings and forced emulation"},
      {"clip_planes", {}, applyPlanes, "Up to eight planes, four numbers each"},
      {"clip_planes_mask", {}, applyMask, "Bit i enables plane i"},
      {"clip_planes_vertex",
       {},
       applyVertex,
       "The output that the planes apply to, by location or name"},
      {"clip_planes_append", {}, applyAppend, "Cut shaders that write clip distances too", true},
      {"clip_planes_filter", {}, applyFilter, "The pipelines to cut"},
      {"dump_dir",
       {},
       applyPath<&Settings::dumpFolder>,
       "Save shaders and pipelines in this folder"},
      {"dump_ir", {}, applyDumpIr, "Save the IR after each pass too", true},
      {"dump_vertices",
       {},
       applyDumpVertices,
       "Save what these shaders' draws hand to the rasterizer"},
      {"replace_dir",
       {},
       applyPath<&Settings::replaceFolder>,
       "Take edited shaders from this folder"},
      {"paint", {}, applyTreatment, "Paint these shaders' fragments in one colour"},
      {"paint_color", {}, applyColour, "Red, green, blue and alpha for painting and tinting"},
      {"skip", {}, applyTreatment, "Leave out these shaders' draws and dispatches"},
      {"show_nan", {}, applyTreatment, "Paint these shaders' NaN or infinite colours"},
      {"show_clipped", {}, applyTreatment, "Tint what these shaders' distances would remove"},
      {"zero_variables", {}, applyTreatment, "Start these shaders' variables and outputs at zero"},
      {"drop_relaxed_precision", {}, applyTreatment, "Give these shaders full precision"},
      {"invariant_position", {}, applyTreatment, "Make these shaders' Position invariant"},
      {"fold_spec_constants", {}, applyTreatment, "Fold these shaders' specialization constants"},
      {"log", {"error", "warning", "info", "debug"}, applyLog, "The least severe messages to show"},
      {"log_file", {}, applyPath<&Settings::logFile>, "Append messages to this file"},
  };
}

Settings parseSettings(const RawSettings& raw) {
  Settings settings{.problems = raw.problems};
  const std::vector<SettingDefinition> definitions = settingDefinitions();
  for (const SettingDefinition& definition : definitions) {
    const auto found = raw.byKey.find(std::string(definition.key));
    if (found == raw.byKey.end()) continue;
    const std::string& text = found->second.text;
    const std::string problem = definition.apply(
        settings, definition, namesPath(definition.key) ? text : withPlainBlanks(text));
    if (problem.empty()) continue;
    settings.problems.push_back("setting " + std::string(definition.key) + " (" +
                                found->second.source + "): " + problem);
  }
  reportUnknownKeys(raw, definitions, settings.problems);
  for (const std::string_view feature : settings.forced) {
    if (!settings.disabled.contains(feature)) continue;
    settings.problems.push_back(std::string(feature) +
                                " is in both emulate and disable; it stays disabled");
  }
  return settings;
}

}  // namespace underpass
