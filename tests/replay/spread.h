#pragma once

#include "tests/replay/application.h"

namespace underpass::test {

constexpr size_t kSpreadSize = 8;

// Values for UNDERPASS_TEST_ABORT: in the compute shader, and in every graphics pipeline.
constexpr char kComputeMarker[] = "0x5eed0001";
constexpr char kGraphicsMarker[] = "0x5eed0002";

// Each pointer that Vulkan ignores holds `ignored`.
void createGraphicsSpread(Application& application, const void* ignored = nullptr);
void createCompute(Application& application);

}  // namespace underpass::test
