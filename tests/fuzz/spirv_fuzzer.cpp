#include "tests/fuzz/exercise.h"
#include "tests/fuzz/mutate.h"

using namespace underpass::test;

namespace {

// Gives 0, which libFuzzer takes as "try again", if they do not fit.
size_t joinModules(const Modules& modules, char* out, size_t room) {
  std::string bytes;
  for (const auto& words : modules) {
    bytes.append(reinterpret_cast<const char*>(words.data()), std::span(words).size_bytes());
  }
  return bytes.size() <= room ? bytes.copy(out, room) : 0;
}

}  // namespace

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t room);

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  exerciseSpirv(splitModules({data, size}));
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t room, unsigned seed) {
  Dice dice(seed);
  if (dice.oneIn(32)) return LLVMFuzzerMutate(data, size, room);
  Modules modules = splitModules({data, size});
  if (modules.size() > 1 && dice.oneIn(8)) {
    modules.erase(modules.begin() + dice.below(modules.size()));
  }
  if (dice.oneIn(3) && modules[0].size() > kSeedWord) modules[0][kSeedWord] = dice.word();
  mutate(modules[dice.below(modules.size())], dice);
  return joinModules(modules, data, room);
}

// Makes pipelines, and pairs of an original and its replacement.
extern "C" size_t LLVMFuzzerCustomCrossOver(const char* first, size_t firstSize, const char* second,
                                            size_t secondSize, char* out, size_t room,
                                            unsigned seed) {
  Dice dice(seed);
  if (!dice.oneIn(8)) return 0;  // Larger inputs are slower, and libFuzzer asks every other time.
  Modules modules = splitModules({first, firstSize});
  modules.push_back(dice.oneIn(4) ? modules[0] : dice.among(splitModules({second, secondSize})));
  return joinModules(modules, out, room);
}
