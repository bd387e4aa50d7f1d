// An input of the SPIR-V fuzzer is one module, or several in a row. The generator word of the first
// is the seed that chooses what is done with them, so any .spv file is an input.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "ir/instruction.h"

namespace underpass::test {

using Modules = std::vector<std::vector<ir::Word>>;

inline constexpr size_t kVersionWord = 1;
inline constexpr size_t kSeedWord = 2;
inline constexpr size_t kBoundWord = 3;
inline constexpr size_t kHeaderWords = 5;

// There is always at least one, which may be empty.
inline Modules splitModules(std::string_view bytes) {
  std::vector<ir::Word> words(bytes.size() / sizeof(ir::Word));
  if (!words.empty()) std::memcpy(words.data(), bytes.data(), words.size() * sizeof(ir::Word));
  Modules modules;
  auto start = words.begin();
  do {
    const auto end =
        start == words.end() ? start : std::find(start + 1, words.end(), spv::MagicNumber);
    modules.emplace_back(start, end);
    start = end;
  } while (start != words.end());
  return modules;
}

}  // namespace underpass::test
