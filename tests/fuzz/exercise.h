// What the fuzzers run, and the tests run again on saved inputs. Any exception is a fault.
#pragma once

#include <string_view>

#include "tests/fuzz/spirv_input.h"

namespace underpass::test {

// The seed's remainder by this picks the job, so as many seeds in a row do every job.
inline constexpr uint32_t kSpirvJobCount = 8;
inline constexpr uint32_t kFirstJobWithoutPipeline = 3;

// Returns the error that refused the input, or nothing. An internal error is a fault.
std::string exerciseSpirv(const Modules& modules);

// Takes the text as a settings file, and as the value of every setting.
void exerciseSettings(std::string_view text);

}  // namespace underpass::test
