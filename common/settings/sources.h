#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

// Collects settings as text from the places where they can be given.
namespace underpass {

struct RawSetting {
  std::string text;
  std::string source;  // For messages: the variable's name, or the file and line.
};

struct RawSettings {
  std::map<std::string, RawSetting> byKey;  // Keys are in lower case.
  std::vector<std::string> problems;
};

// Each overrides what is there.
void addFromApplication(RawSettings& settings, const void* instanceChain);
void addFromFileText(RawSettings& settings, std::string_view text, const std::string& fileName);
void addFromEnvironment(RawSettings& settings);

// The application's, overridden in turn by the settings file, system properties and the
// environment.
RawSettings collectSettings(const void* instanceChain);

}  // namespace underpass
