#include "tools/printable.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstdint>
#include <cstdio>

namespace underpass::tools {
namespace {

bool isControl(char32_t code) {
  const bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < ' ' || (code >= 0x7F && code < 0xA0) || reorders;
}

// The bytes in the first character; 0 if it is a control character or not UTF-8.
size_t printableLength(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t length = std::countl_one(lead);
  if (length == 0) return isControl(lead) ? 0 : 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7F >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | (next & 0x3F);
  }
  constexpr char32_t kSmallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < kSmallest[length] || code > 0x10FFFF || surrogate || isControl(code) ? 0 : length;
}

std::string escaped(std::string_view text, bool keepLayout) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string result;
  while (!text.empty()) {
    if (keepLayout && text.starts_with("\r\n")) text.remove_prefix(1);
    const auto byte = static_cast<uint8_t>(text[0]);
    const size_t length = keepLayout && (byte == '\n' || byte == '\t') ? 1 : printableLength(text);
    if (length == 0) result += {'\\', 'x', kDigits[byte >> 4], kDigits[byte & 15]};
    result += text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return result;
}

}  // namespace

std::string printableText(std::string_view text) { return escaped(text, /*keepLayout=*/true); }

std::string printableName(std::string_view name) { return escaped(name, /*keepLayout=*/false); }

std::string forShell(std::string_view word) {
  const bool isPlain = std::ranges::all_of(word, [](char letter) {
    return std::isalnum(static_cast<uint8_t>(letter)) ||
           std::string_view("_.,-/").find(letter) != std::string_view::npos;
  });
  if (isPlain && !word.empty()) return std::string(word);
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? "'\\''" : std::string(1, letter);
  return text + "'";
}

void tell(std::string_view message) {
  std::fprintf(stderr, "underpass: %s\n", printableText(message).c_str());
}

}  // namespace underpass::tools
