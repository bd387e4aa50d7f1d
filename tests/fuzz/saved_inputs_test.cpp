// Inputs that once showed a fault, through the fuzzers' own entry points.

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "ir/spirv/reader.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/mutate.h"
#include "tests/ir/modules.h"

namespace underpass::test {
namespace {

std::map<std::string, std::string> savedInputs(const std::string& fuzzer) {
  std::map<std::string, std::string> inputs;
  for (const auto& entry : std::filesystem::directory_iterator(FUZZ_FOLDER "/inputs/" + fuzzer)) {
    std::ifstream file(entry.path(), std::ios::binary);
    inputs[entry.path().filename()].assign(std::istreambuf_iterator<char>(file), {});
  }
  EXPECT_FALSE(inputs.empty());
  return inputs;
}

TEST(SavedInputs, Spirv) {
  for (const auto& [name, bytes] : savedInputs("spirv")) {
    Modules modules = splitModules(bytes);
    // The seeds that follow give the same damage to the other passes.
    for (uint32_t i = 0; i < 4 * kSpirvJobCount; ++i, ++modules[0].at(kSeedWord)) {
      EXPECT_NO_THROW(exerciseSpirv(modules)) << name << ", seed + " << i;
    }
  }
}

TEST(SavedInputs, Settings) {
  for (const auto& [name, text] : savedInputs("settings")) {
    EXPECT_NO_THROW(exerciseSettings(text)) << name;
  }
}

TEST(Mutations, MostlyGetPastTheReader) {
  constexpr int kRounds = 500;
  const Spirv original = busyShader();
  Dice dice(1);
  int changedAndRead = 0;
  for (int round = 0; round < kRounds; ++round) {
    Spirv words = original;
    mutate(words, dice);
    changedAndRead += words != original && ir::spirv::read(words);
  }
  EXPECT_GT(changedAndRead, kRounds / 2);
}

}  // namespace
}  // namespace underpass::test
