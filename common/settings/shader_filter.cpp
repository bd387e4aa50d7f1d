#include "common/settings/shader_filter.h"

#include <fnmatch.h>

#include <algorithm>

#include "common/text.h"

namespace underpass {
namespace {

constexpr std::string_view kNamePrefix = "name:";
constexpr std::string_view kStages[] = {"vertex",
                                        "tessellation_control",
                                        "tessellation_evaluation",
                                        "geometry",
                                        "fragment",
                                        "compute",
                                        "task",
                                        "mesh"};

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

    const size_t dots = item.find("..");
    if (isName) {
      const std::string_view name = unquote(item.substr(kNamePrefix.size()));
      terms_.push_back({excludes, &ShaderIdentity::debugName, std::string(name)});
    } else if (item == "all") {
      terms_.push_back({excludes, &ShaderIdentity::hash, "*"});
    } else if (dots != item.npos && isHashPrefix(item.substr(0, dots)) &&
               isHashPrefix(item.substr(dots + 2))) {
      terms_.push_back({excludes, &ShaderIdentity::hash, std::string(item.substr(0, dots)),
                        std::string(item.substr(dots + 2))});
    } else if (isHashPrefix(item)) {
      terms_.push_back({excludes, &ShaderIdentity::hash, std::string(item) + "*"});
    } else if (std::ranges::find(kStages, item) != std::end(kStages)) {
      terms_.push_back({excludes, &ShaderIdentity::stage, std::string(item)});
    } else {
      terms_ = {{true, &ShaderIdentity::hash, "*"}};
      return inQuotes(item) +
             " is not valid; give all, 4 to 16 digits of a hash, FIRST..LAST, name:PATTERN, or one "
             "of " +
             joinList(kStages);
    }
  }
  return {};
}

bool ShaderFilter::Term::matches(const ShaderIdentity& shader) const {
  const std::string text = lowerCase(withPlainBlanks(shader.*field));
  if (last.empty()) return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
  return text >= pattern && text.substr(0, last.size()) <= last;
}

bool ShaderFilter::selects(std::span<const ShaderIdentity> shaders) const {
  bool included = std::ranges::all_of(terms_, &Term::excludes);
  for (const Term& term : terms_) {
    for (const ShaderIdentity& shader : shaders) {
      if (!term.matches(shader)) continue;
      if (term.excludes) return false;
      included = true;
    }
  }
  return included;
}

}  // namespace underpass
