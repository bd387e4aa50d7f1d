// scripts/test-sanitizers also runs this under TSan.

#include <gtest/gtest.h>

#include <future>
#include <latch>

#include "tests/layer/workload.h"
#include "tests/support/process.h"
#include "tests/support/programs.h"

namespace underpass::test {
namespace {

constexpr size_t kThreads = 8;
constexpr size_t kRounds = 2 * std::size(kAllRoutes);
// Enough to need several chunks of the layer's memory.
constexpr uint32_t kDraws = 100;

void workTogether(const Stack& stack) {
  const Draw draws[] = {drawWithValues(), drawWith({.cull = 1}, {}), drawWith({.clip = 0}, {}),
                        drawWith({.fragment = ""}, {})};
  const auto liveBefore = journal().liveObjects;
  {
    Device device(stack);
    std::latch ready(kThreads);
    // Threads meet on the same shaders by different routes, and on the same route.
    const auto work = [&](size_t thread) {
      ready.arrive_and_wait();
      for (size_t round = 0; round < kRounds; ++round) {
        const Route route = kAllRoutes[(thread + round / 2) % std::size(kAllRoutes)];
        createAndRecord(device, draws[round % 2 ? 1 + thread % 3 : 0], route, kDraws);
      }
    };
    std::vector<std::future<void>> threads(kThreads);
    for (size_t i = 0; i < kThreads; ++i) threads[i] = std::async(std::launch::async, work, i);
    for (std::future<void>& thread : threads) thread.get();
    for (const Message& message : device.instance().takeMessages()) {
      EXPECT_LT(message.severity, VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT) << message.text;
    }
  }
  EXPECT_EQ(journal().liveObjects, liveBefore);
}

TEST(Threads, CreateRecordAndDestroyOnOneDevice) { workTogether(workloadStack()); }

TEST(Threads, DoSoWhileTheLayerDumpsAndLogs) {
  const TemporaryFolder folder;
  Stack stack = workloadStack();
  stack.settings["DUMP_DIR"] = folder.path();
  stack.settings["LOG"] = "info";
  workTogether(stack);
}

}  // namespace
}  // namespace underpass::test
