#include "tools/launch/cure.h"

#include <algorithm>

#include "common/catalogue/catalogue.h"
#include "common/settings/settings.h"
#include "tools/files.h"

namespace underpass::tools {
namespace {

// Each is a setting that takes a filter.
constexpr std::string_view kFilteredCures[] = {"skip", "zero_variables", "drop_relaxed_precision",
                                               "invariant_position", "fold_spec_constants"};

bool isAmong(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

void appendTerm(std::string& list, const std::string& term) {
  list.append(list.empty() ? "" : ",").append(term);
}

void requireNarrowable(const std::string& name) {
  const Settings user = parseSettings(collectSettings(nullptr));
  if (std::ranges::max(user.lowerings) || !user.forced.empty() ||
      !settingInForce("lower_filter").empty()) {
    throw Failure("trying " + name + " needs lower_filter, which also narrows your lowerings and " +
                  "forced features: leave lower, emulate and lower_filter unset");
  }
  if (user.disabled.contains(name)) {
    throw Failure(name + " cannot be tried, since the setting disable names it");
  }
}

}  // namespace

std::vector<std::string> cureNames() {
  std::vector<std::string> names(std::begin(kFilteredCures), std::end(kFilteredCures));
  for (const std::string_view name : passes::kLoweringNames) names.emplace_back(name);
  for (const std::string_view name : featureNames()) {
    if (findDescription(name)->isByPipeline) names.emplace_back(name);
  }
  return names;
}

Cure::Cure(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (isAmong(kFilteredCures, name)) {
      filters_[name] = settingInForce(name);
      continue;
    }
    requireNarrowable(name);
    appendTerm(switches_[isAmong(featureNames(), name) ? "emulate" : "lower"], name);
    filters_["lower_filter"] = "";
  }
  const std::vector<std::string> problems = problemsWith(appliedTo("all"));
  if (!problems.empty()) throw Failure(problems[0]);
}

SettingValues Cure::appliedTo(const std::string& filter) const {
  SettingValues settings = filters_;
  for (auto& [key, chosen] : settings) appendTerm(chosen, filter);
  settings.insert(switches_.begin(), switches_.end());
  return settings;
}

}  // namespace underpass::tools
