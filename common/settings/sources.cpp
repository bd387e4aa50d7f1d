#include "common/settings/sources.h"

#include <unistd.h>

#include <charconv>
#include <filesystem>
#include <fstream>
#include <utility>

#include "common/identity.h"
#include "common/platform/system.h"
#include "common/settings/paths.h"
#include "common/text.h"
#include "common/vk/chain.h"

namespace underpass {
namespace {

namespace fs = std::filesystem;

constexpr char kFileName[] = "vk_layer_settings.txt";
constexpr std::string_view kFilePrefix = "underpass_lowering.";
constexpr size_t kMaxFileBytes = 1 << 20;

template <class T>
std::string numberText(const void* values, uint32_t index) {
  char digits[32];
  return {digits, std::to_chars(digits, digits + 32, static_cast<const T*>(values)[index]).ptr};
}

std::string valueText(const VkLayerSettingEXT& setting, uint32_t index) {
  const void* values = setting.pValues;
  switch (setting.type) {
    case VK_LAYER_SETTING_TYPE_BOOL32_EXT:
      return static_cast<const VkBool32*>(values)[index] ? "true" : "false";
    case VK_LAYER_SETTING_TYPE_INT32_EXT: return numberText<int32_t>(values, index);
    case VK_LAYER_SETTING_TYPE_INT64_EXT: return numberText<int64_t>(values, index);
    case VK_LAYER_SETTING_TYPE_UINT32_EXT: return numberText<uint32_t>(values, index);
    case VK_LAYER_SETTING_TYPE_UINT64_EXT: return numberText<uint64_t>(values, index);
    case VK_LAYER_SETTING_TYPE_FLOAT32_EXT: return numberText<float>(values, index);
    case VK_LAYER_SETTING_TYPE_FLOAT64_EXT: return numberText<double>(values, index);
    case VK_LAYER_SETTING_TYPE_STRING_EXT: return static_cast<const char* const*>(values)[index];
    default: return "(a value of unknown type)";
  }
}

fs::path pathFromEnvironment(const char* name) {
  const char* value = platform::environmentValue(name);
  return expandHome(value ? value : "");
}

fs::path findSettingsFile(RawSettings& settings) {
  std::error_code ignored;
  fs::path data = pathFromEnvironment("XDG_DATA_HOME");
  if (data.empty()) data = pathFromEnvironment("HOME") / ".local/share";
  if (fs::path file = data / "vulkan/settings.d" / kFileName; fs::is_regular_file(file, ignored)) {
    return file;
  }
  if (fs::path named = pathFromEnvironment("VK_LAYER_SETTINGS_PATH"); !named.empty()) {
    if (fs::is_directory(named, ignored)) {
      named /= kFileName;
    } else if (!fs::exists(named, ignored)) {
      settings.problems.push_back("VK_LAYER_SETTINGS_PATH names " + inQuotes(named.native()) +
                                  ", which does not exist");
    }
    if (fs::is_regular_file(named, ignored)) return named;
  }
  return fs::is_regular_file(kFileName, ignored) ? kFileName : "";
}

// Where the quotes that open at `start` close: at the first like one that ends an item.
size_t closingQuote(std::string_view value, size_t start) {
  size_t end = start;
  while ((end = value.find(value[start], end + 1)) != std::string_view::npos) {
    const std::string_view rest = trim(value.substr(end + 1));
    if (rest.empty() || rest[0] == '#' || rest[0] == ',') break;
  }
  return end;
}

// Quotes count only round a whole value or a filter's name, so an apostrophe is just a letter.
size_t commentStart(std::string_view value) {
  size_t i = 0;
  for (; i < value.size() && value[i] != '#'; ++i) {
    const bool mayOpen = i == 0 || (i >= 5 && lowerCase(value.substr(i - 5, 5)) == "name:");
    if (!mayOpen || (value[i] != '"' && value[i] != '\'')) continue;
    const size_t end = closingQuote(value, i);
    if (end == std::string_view::npos) return std::min(value.find('#'), value.size());
    i = end;
  }
  return i;
}

void addFromLine(RawSettings& settings, const std::string& key, std::string_view rest,
                 const std::string& source) {
  const std::string_view value = rest.substr(0, commentStart(rest));
  settings.byKey[key] = {std::string(unquote(value)), source};
  // No blank or quote ends the path, so what follows may be more of it.
  if (namesPath(key) && !value.empty() && unquote(value) == value && value.size() < rest.size()) {
    settings.problems.push_back(source + ": # starts a comment, so the path is " + inQuotes(value) +
                                "; put a path that holds # in quotes");
  }
}

void addFromFile(RawSettings& settings, const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (!file || error) {
    settings.problems.push_back(path.string() + " cannot be read");
  } else if (size > kMaxFileBytes) {
    settings.problems.push_back(path.string() + " is larger than 1 MiB and is ignored");
  } else {
    addFromFileText(settings, std::string(std::istreambuf_iterator<char>(file), {}), path.string());
  }
}

void addFromProperties(RawSettings& settings) {
  const std::string prefix = "debug.vulkan." + std::string(kFilePrefix);
  for (const auto& [name, value] : platform::propertiesStartingWith(prefix)) {
    // A property cannot be removed, only emptied.
    if (trim(value).empty()) continue;
    settings.byKey[lowerCase(name.substr(prefix.size()))] = {std::string(unquote(value)), name};
  }
}

}  // namespace

void addFromApplication(RawSettings& settings, const void* instanceChain) {
  while (const auto* info = find<VkLayerSettingsCreateInfoEXT>(instanceChain)) {
    for (const VkLayerSettingEXT& setting : std::span(info->pSettings, info->settingCount)) {
      if (setting.pLayerName != std::string_view(kLayerName)) continue;
      std::string text;
      for (uint32_t i = 0; i < setting.valueCount; ++i) {
        text.append(i > 0 ? "," : "").append(valueText(setting, i));
      }
      if (unquote(text) != trim(text)) text = std::string(unquote(text));
      settings.byKey[lowerCase(setting.pSettingName)] = {text, "VK_EXT_layer_settings"};
    }
    instanceChain = info->pNext;
  }
}

void addFromFileText(RawSettings& settings, std::string_view text, const std::string& fileName) {
  if (text.find('\0') != std::string_view::npos) {
    settings.problems.push_back(fileName + " is not UTF-8 text (UTF-16?) and is ignored");
    return;
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  bool reportedBadLine = false;
  for (size_t number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = text.substr(0, end);
    text.remove_prefix(std::min(end + (text.substr(end, 2) == "\r\n" ? 2 : 1), text.size()));

    const size_t keyEnd = std::min(line.find_first_of("=#"), line.size());
    const std::string key = lowerCase(trim(line.substr(0, keyEnd)));
    // The file is shared with other layers, so only lines that look like ours are our business.
    if (key.find("underpass") == std::string::npos) continue;
    const std::string source = fileName + " line " + std::to_string(number);
    if (line.substr(keyEnd).starts_with('=') && key.starts_with(kFilePrefix)) {
      addFromLine(settings, key.substr(kFilePrefix.size()), trim(line.substr(keyEnd + 1)), source);
    } else if (!std::exchange(reportedBadLine, true)) {
      settings.problems.push_back(source + " is not of the form " + std::string(kFilePrefix) +
                                  "key = value: " + inQuotes(trim(line.substr(0, line.find('#')))));
    }
  }
}

void addFromEnvironment(RawSettings& settings) {
  constexpr std::string_view kShort = "VK_UNDERPASS_";
  constexpr std::string_view kLong = "VK_UNDERPASS_LOWERING_";
  for (const std::string_view prefix : {kShort, kLong}) {
    for (char** variable = environ; variable && *variable; ++variable) {
      const std::string_view entry = *variable;
      if (!entry.starts_with(prefix) || (prefix == kShort && entry.starts_with(kLong))) continue;
      const std::string name(entry.substr(0, entry.find('=')));
      const char* value = platform::environmentValue(name.c_str());
      if (!value || trim(value).empty()) continue;
      settings.byKey[lowerCase(name.substr(prefix.size()))] = {std::string(unquote(value)), name};
    }
  }
}

RawSettings collectSettings(const void* instanceChain) {
  RawSettings settings;
  addFromApplication(settings, instanceChain);
  if (const fs::path file = findSettingsFile(settings); !file.empty()) addFromFile(settings, file);
  addFromProperties(settings);
  addFromEnvironment(settings);
  return settings;
}

}  // namespace underpass
