#include "common/settings/paths.h"

#include <cstdlib>

#include "common/platform/system.h"
#include "common/text.h"

namespace underpass {
namespace {

// The length of a first component that stands for the home folder, or 0.
size_t homePrefix(std::string_view path) {
  const std::string_view first = path.substr(0, path.find('/'));
  return first == "~" || first == "$HOME" || first == "${HOME}" ? first.size() : 0;
}

}  // namespace

bool namesPath(std::string_view key) { return key.ends_with("_dir") || key.ends_with("_file"); }

std::string expandHome(std::string_view path) {
  const char* home = platform::environmentValue("HOME");
  const size_t prefix = homePrefix(path);
  if (prefix == 0 || !home || !*home) return std::string(path);
  return home + std::string(path.substr(prefix));
}

std::string faultOfPath(std::string_view path) {
  if (homePrefix(expandHome(path)) != 0) {
    return inQuotes(path) + " starts in the home folder, but HOME is not set";
  }
  if (homePrefix(path) == 0 && path.starts_with('~') && path.find('/') != std::string_view::npos) {
    return inQuotes(path) + " starts in a named user's home folder; spell that folder out";
  }
  for (const char* quote : {"\"", "'", "\u201C", "\u201E", "\u2018"}) {
    if (!path.starts_with(quote)) continue;
    return inQuotes(path) + " starts with a quote; put the whole path between two plain ones";
  }
  return {};
}

}  // namespace underpass
