#include "layer/settings/shader_filter.h"

#include <fnmatch.h>

#include <algorithm>

#include "layer/settings/text.h"

namespace underpass::layer {
namespace {

constexpr std::string_view kNamePrefix = "name:";
constexpr std::string_view kStages[] = {"vertex", "tessellation_control", "tessellation_evaluation",
                                        "geometry", "fragment"};

bool isHashPrefix(std::string_view text) {
  return text.size() >= 4 && text.size() <= 16 &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

std::string ShaderFilter::parse(std::string_view text) {
  const std::string lower = lowerCase(text);
  for (std::string_view rest = lower; !rest.empty();) {
    rest.remove_prefix(std::min(rest.find_first_not_of(", \t\r\n"), rest.size()));
    if (rest.empty()) break;
    const bool excludes = rest.starts_with('-') || rest.starts_with('!');
    rest = trim(rest.substr(excludes ? 1 : 0));
    // Only a name may hold blanks.
    const bool isName = rest.starts_with(kNamePrefix);
    std::string_view item = rest.substr(0, rest.find_first_of(isName ? "," : ", \t\r\n"));
    rest.remove_prefix(item.size());
    if (item.starts_with("0x")) item.remove_prefix(2);

    if (isName) {
      const std::string_view name = unquote(item.substr(kNamePrefix.size()));
      terms_.push_back({excludes, &ShaderIdentity::debugName, std::string(name)});
    } else if (isHashPrefix(item)) {
      terms_.push_back({excludes, &ShaderIdentity::hash, std::string(item) + "*"});
    } else if (std::ranges::find(kStages, item) != std::end(kStages)) {
      terms_.push_back({excludes, &ShaderIdentity::stage, std::string(item)});
    } else {
      return inQuotes(item) +
             " is not valid; give 4 to 16 digits of a hash, name:PATTERN, or one of " +
             joinList(kStages);
    }
  }
  return {};
}

bool ShaderFilter::selects(std::span<const ShaderIdentity> shaders) const {
  bool included = std::ranges::all_of(terms_, &Term::excludes);
  for (const Term& term : terms_) {
    for (const ShaderIdentity& shader : shaders) {
      if (fnmatch(term.pattern.c_str(), lowerCase(shader.*term.field).c_str(), 0) != 0) continue;
      if (term.excludes) return false;
      included = true;
    }
  }
  return included;
}

}  // namespace underpass::layer
