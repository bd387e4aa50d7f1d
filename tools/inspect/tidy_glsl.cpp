#include "tools/inspect/tidy_glsl.h"

#include <algorithm>
#include <cctype>
#include <cfloat>
#include <charconv>
#include <cstdint>

namespace underpass::tools {
namespace {

// For a variable that has a built-in's name but is none, as when a lowering has detached it.
constexpr std::string_view kLongPrefix = "_RESERVED_IDENTIFIER_FIXUP_gl_";
constexpr std::string_view kShortPrefix = "plain_gl_";

// Leaves integers alone, and literals with a suffix, which may have another precision.
std::string shortestLiteral(std::string_view word) {
  double value = 0;
  const char* end = word.data() + word.size();
  if (word.find('.') == std::string_view::npos ||
      std::from_chars(word.data(), word.data() + word.size(), value).ptr != end || value == 0 ||
      value > FLT_MAX) {
    return std::string(word);
  }
  char digits[32];
  std::string literal(digits, std::to_chars(digits, std::end(digits), float(value)).ptr);
  if (literal.find_first_of(".e") == std::string::npos) literal += ".0";
  // Compilers read a double first, and rounding twice can give a neighbour.
  double reread = 0;
  std::from_chars(literal.data(), literal.data() + literal.size(), reread);
  constexpr size_t kShortEnough = 10;
  return word.size() > kShortEnough && float(reread) == float(value) ? literal : std::string(word);
}

// SPIRV-Cross asks for the extension only in the mesh and task stages.
void requireMeshExtension(std::string& text) {
  constexpr std::string_view kDirective = "#extension GL_EXT_mesh_shader : require\n";
  const size_t afterVersion = text.find('\n') + 1;
  if (text.find(kDirective) == std::string::npos) text.insert(afterVersion, kDirective);
}

}  // namespace

std::string tidyGlsl(std::string_view text) {
  const bool shortPrefixIsFree = text.find(kShortPrefix) == std::string_view::npos;
  bool isPerPrimitive = false;
  std::string result;
  while (!text.empty()) {
    const bool isNumber = std::isdigit(static_cast<uint8_t>(text[0]));
    const auto end = std::ranges::find_if_not(text, [&](uint8_t letter) {
      return std::isalnum(letter) || letter == '_' || (isNumber && letter == '.');
    });
    size_t length = std::max<size_t>(end - text.begin(), 1);
    if (isNumber && text[length - 1] == 'e' && text.substr(length).find_first_of("+-") == 0) {
      length = text.find_first_not_of("0123456789lf", length + 1);
    }
    const std::string_view word = text.substr(0, length);
    text.remove_prefix(word.size());
    isPerPrimitive |= word == "perprimitiveEXT";
    if (shortPrefixIsFree && word.starts_with(kLongPrefix)) {
      result.append(kShortPrefix).append(word.substr(kLongPrefix.size()));
    } else {
      result += isNumber ? shortestLiteral(word) : word;
    }
  }
  if (isPerPrimitive) requireMeshExtension(result);
  return result;
}

}  // namespace underpass::tools
