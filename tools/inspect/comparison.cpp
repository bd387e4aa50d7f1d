#include "tools/inspect/comparison.h"

#include <algorithm>
#include <cctype>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

namespace underpass::tools {
namespace {

// SPIRV-Cross puts this before a name such as _12 when its own output is compiled and read again.
constexpr std::string_view kRecompiledPrefix = "_RESERVED_IDENTIFIER_FIXUP_";

Lines splitLines(const std::string& text, Language language) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    // Assembly is indented by the width of the id.
    if (language == Language::Assembly) line.erase(0, line.find_first_not_of(' '));
    lines.push_back(line);
  }
  return lines;
}

// What comes before the number in an id: "_" in _12, "%" in %12, and "%uv." in the IR's %uv.12.
// Empty if the word is no id.
std::string_view idPrefix(std::string_view word) {
  const std::string_view prefix = word.substr(0, word.find_last_not_of("0123456789") + 1);
  if (prefix.size() == word.size()) return {};
  if (prefix == "_" || prefix == kRecompiledPrefix) return "_";
  return prefix == "%" || (prefix.starts_with('%') && prefix.ends_with('.')) ? prefix : "";
}

template <class Replace>
std::string replaceIds(std::string_view line, Replace replace) {
  std::string result;
  while (!line.empty()) {
    auto continuesWord = [&](uint8_t letter) {
      return std::isalnum(letter) || letter == '_' || (letter == '.' && line[0] == '%');
    };
    const size_t start = line[0] == '%' ? 1 : 0;
    const size_t length =
        std::find_if_not(line.begin() + start, line.end(), continuesWord) - line.begin();
    const std::string_view word = line.substr(0, std::max<size_t>(length, 1));
    result += idPrefix(word).empty() ? std::string(word) : replace(std::string(word));
    line.remove_prefix(word.size());
  }
  return result;
}

// Lines with their ids taken out.
struct Shapes {
  Lines lines;
  std::vector<std::vector<std::string>> ids;
};

Shapes shapesOf(const Lines& lines) {
  Shapes shapes;
  for (const std::string& line : lines) {
    std::vector<std::string>& ids = shapes.ids.emplace_back();
    shapes.lines.push_back(replaceIds(line, [&](const std::string& id) {
      ids.push_back(id);
      return std::string(idPrefix(id)) + '\n';  // No line contains this.
    }));
  }
  return shapes;
}

Lines withIdsAligned(const Lines& beforeLines, const Lines& afterLines) {
  const Shapes before = shapesOf(beforeLines);
  const Shapes after = shapesOf(afterLines);
  std::unordered_map<std::string, std::string> renamed;
  std::unordered_set<std::string> taken;
  std::vector<Change> changes = diffLines(before.lines, after.lines);
  changes.push_back({.before = beforeLines.size(), .after = afterLines.size()});
  size_t left = 0;
  size_t right = 0;
  for (const Change& change : changes) {
    for (; left < change.before; ++left, ++right) {
      for (size_t i = 0; i < before.ids[left].size(); ++i) {
        const std::string& id = after.ids[right][i];
        const std::string& partner = before.ids[left][i];
        if (!renamed.contains(id) && taken.insert(partner).second) renamed[id] = partner;
      }
    }
    left += change.removed;
    right += change.added;
  }

  Lines aligned;
  for (const std::string& line : afterLines) {
    aligned.push_back(replaceIds(line, [&](const std::string& id) {
      const auto [entry, hasNoPartner] = renamed.try_emplace(id, id);
      if (hasNoPartner && !taken.insert(id).second) entry->second += "_new";
      return entry->second;
    }));
  }
  return aligned;
}

size_t changedLines(const std::vector<Change>& changes) {
  size_t count = 0;
  for (const Change& change : changes) count += change.removed + change.added;
  return count;
}

}  // namespace

Comparison compare(const std::string& before, const std::string& after, Language language) {
  Comparison result{splitLines(before, language), splitLines(after, language)};
  result.changes = diffLines(result.before, result.after);
  if (result.changes.empty()) return result;

  // The layer's passes keep ids, and then renaming may only do harm.
  Lines aligned = withIdsAligned(result.before, result.after);
  std::vector<Change> changes = diffLines(result.before, aligned);
  if (changedLines(changes) < changedLines(result.changes)) {
    result.after = std::move(aligned);
    result.changes = std::move(changes);
  }
  return result;
}

}  // namespace underpass::tools
