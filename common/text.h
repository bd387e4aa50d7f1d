#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Settings as people type them. Nothing here depends on the locale.
namespace underpass {

// Turns no-break spaces into spaces.
std::string withPlainBlanks(std::string_view text);
// Of blanks of either kind.
std::string_view trim(std::string_view text);
// Also takes off one pair of quotes.
std::string_view unquote(std::string_view text);
std::string lowerCase(std::string_view text);
// The items between commas or blanks, in lower case.
std::vector<std::string> splitList(std::string_view text);
std::string joinList(std::span<const std::string_view> items);
// In quotes, and cut short if it is long.
std::string inQuotes(std::string_view text);

}  // namespace underpass
