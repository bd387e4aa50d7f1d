#include "common/text.h"

namespace underpass {
namespace {

// It comes with text that is pasted from a web page.
constexpr const char* kNoBreakSpace = "\u00A0";

}  // namespace

std::string_view trim(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : {" ", "\t", "\r", "\n", kNoBreakSpace}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::string withPlainBlanks(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const bool isBlank = text.starts_with(kNoBreakSpace);
    result += isBlank ? ' ' : text[0];
    text.remove_prefix(isBlank ? std::string_view(kNoBreakSpace).size() : 1);
  }
  return result;
}

std::string_view unquote(std::string_view text) {
  text = trim(text);
  const bool isQuoted =
      text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return isQuoted ? text.substr(1, text.size() - 2) : text;
}

std::string lowerCase(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::vector<std::string> splitList(std::string_view text) {
  std::vector<std::string> items;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of(", \t\r\n"), text.size());
    if (end > 0) items.push_back(lowerCase(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return items;
}

std::string joinList(std::span<const std::string_view> items) {
  std::string text;
  for (const std::string_view item : items) text.append(text.empty() ? "" : ", ").append(item);
  return text;
}

std::string inQuotes(std::string_view text) {
  constexpr size_t kMaxLength = 200;
  return '"' + std::string(text.substr(0, kMaxLength)) +
         (text.size() > kMaxLength ? "...\"" : "\"");
}

}  // namespace underpass
