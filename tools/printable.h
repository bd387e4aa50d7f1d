#pragma once

#include <string>
#include <string_view>

// Text from an application must not steer a terminal, or reorder the text around it.
namespace underpass::tools {

// Valid UTF-8, with control characters and stray bytes as \xNN. Line ends and tabs stay.
std::string printableText(std::string_view text);
// The same on one line.
std::string printableName(std::string_view name);

// One word of a command that a person may paste, in quotes if it needs them.
std::string forShell(std::string_view word);

// Writes a line to standard error.
void tell(std::string_view message);

}  // namespace underpass::tools
