#pragma once

#include <cstddef>
#include <functional>
#include <optional>

namespace underpass::tools {

enum class Verdict { Good, Bad, NotJudged };

// Places in a list of suspects.
struct Places {
  size_t begin = 0;
  size_t end = 0;

  size_t size() const { return end - begin; }
};

// Finds the first of `count` suspects whose cure makes a run good, and only one that was good when
// cured alone. That takes at most ceil(log2(count)) + 1 runs, if all can be judged. The first
// `likely` suspects are found sooner.
std::optional<size_t> findFirstCured(size_t count, size_t likely,
                                     const std::function<Verdict(Places)>& runWithCured);

}  // namespace underpass::tools
