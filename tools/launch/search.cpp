#include "tools/launch/search.h"

#include <bit>
#include <map>

namespace underpass::tools {
namespace {

// Each such run widens the search, so a test that judges nothing would visit every suspect.
constexpr int kMaxNotJudged = 12;

struct Search {
  size_t likely;
  const std::function<Verdict(Places)>& runWithCured;
  std::map<std::pair<size_t, size_t>, Verdict> verdicts;
  int notJudged = 0;

  Verdict verdictOn(Places places) {
    const std::pair key(places.begin, places.end);
    if (const auto known = verdicts.find(key); known != verdicts.end()) return known->second;
    if (notJudged == kMaxNotJudged) return Verdict::NotJudged;
    const Verdict verdict = runWithCured(places);
    notJudged += verdict == Verdict::NotJudged;
    return verdicts[key] = verdict;
  }

  // `capacity` is the most suspects that the remaining runs can tell apart.
  std::optional<size_t> find(Places places, size_t capacity) {
    if (places.size() == 1) {
      return verdictOn(places) == Verdict::Good ? std::optional(places.begin) : std::nullopt;
    }
    // Likely suspects get the smallest part that leaves enough runs for the rest.
    capacity /= 2;
    const size_t smallest = places.size() > capacity ? places.size() - capacity : 1;
    const size_t half = (places.size() + 1) / 2;
    const Places first{places.begin, places.begin + (places.begin < likely ? smallest : half)};
    const Places second{first.end, places.end};

    if (verdictOn(first) == Verdict::Good) return find(first, capacity);
    if (verdictOn(first) == Verdict::Bad) return find(second, capacity);
    if (verdictOn(second) == Verdict::Good) return find(second, capacity);
    const std::optional<size_t> found = find(first, capacity);
    return found || verdictOn(second) == Verdict::Bad ? found : find(second, capacity);
  }
};

}  // namespace

std::optional<size_t> findFirstCured(size_t count, size_t likely,
                                     const std::function<Verdict(Places)>& runWithCured) {
  return Search{likely, runWithCured}.find({0, count}, std::bit_ceil(count));
}

}  // namespace underpass::tools
