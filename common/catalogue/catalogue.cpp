#include "common/catalogue/catalogue.h"

#include <algorithm>

#include "common/vk/chain.h"

namespace underpass {
namespace {

using Kind = Description::Kind;

#include "common/catalogue/descriptions.inc"

bool applies(const Clause& clause, Verb verb, const Facts& facts) {
  return clause.verb == verb && (clause.unless.empty() || !facts(clause.unless));
}

}  // namespace

size_t Description::index() const { return static_cast<size_t>(this - kDescriptions); }

std::span<const Description> catalogue() { return kDescriptions; }

const Description* findDescription(std::string_view name) {
  const Description* found = std::ranges::find(kDescriptions, name, &Description::name);
  return found == std::end(kDescriptions) ? nullptr : found;
}

bool isFeature(std::string_view name) {
  const Description* found = findDescription(name);
  return found && found->kind == Kind::Feature;
}

std::vector<std::string_view> featureNames() {
  std::vector<std::string_view> names;
  for (const Description& description : kDescriptions) {
    if (description.kind == Kind::Feature) names.push_back(description.name);
  }
  return names;
}

std::vector<Clause> clausesOf(const Description& description, Verb verb, const Facts& facts) {
  std::vector<Clause> chosen;
  for (const Clause& clause : description.clauses) {
    if (applies(clause, verb, facts)) chosen.push_back(clause);
  }
  return chosen;
}

bool isNative(const Description& description, const Facts& facts) {
  return std::ranges::any_of(clausesOf(description, Verb::Provides, facts), facts,
                             &Clause::subject);
}

bool isFaked(const Description& description, const Facts& facts) {
  return description.isFakedByWrappers && facts(kBehindWrapper) && isNative(description, facts);
}

const Clause* unmetNeed(const Description& description, const Facts& facts) {
  for (const Clause& clause : description.clauses) {
    if (applies(clause, Verb::Needs, facts) && !facts(clause.subject)) return &clause;
    if (!applies(clause, Verb::Uses, facts)) continue;
    if (const Clause* need = unmetNeed(*findDescription(clause.subject), facts)) return need;
  }
  return nullptr;
}

}  // namespace underpass
