#pragma once

#include <string>
#include <vector>

namespace underpass::tools {

using Lines = std::vector<std::string>;

// `removed` lines from line `before` on give way to `added` lines from line `after` on.
struct Change {
  size_t before = 0;
  size_t removed = 0;
  size_t after = 0;
  size_t added = 0;
};

// In order, with equal lines between them. The time is about linear, so the result may not be the
// smallest one.
std::vector<Change> diffLines(const Lines& before, const Lines& after);

}  // namespace underpass::tools
