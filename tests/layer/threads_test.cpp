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

void onThreads(const Stack& stack, const std::function<void(Device&, size_t thread)>& work) {
  const auto liveBefore = journal().liveObjects;
  {
    Device device(stack);
    std::latch ready(kThreads);
    std::vector<std::future<void>> threads(kThreads);
    for (size_t i = 0; i < kThreads; ++i) {
      threads[i] = std::async(std::launch::async, [&, i] {
        ready.arrive_and_wait();
        work(device, i);
      });
    }
    for (std::future<void>& thread : threads) thread.get();
    for (const Message& message : device.instance().takeMessages()) {
      EXPECT_LT(message.severity, VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT) << message.text;
    }
  }
  EXPECT_EQ(journal().liveObjects, liveBefore);
}

void workTogether(const Stack& stack) {
  const Draw draws[] = {drawWithValues(), drawWith({.cull = 1}, {}), drawWith({.clip = 0}, {}),
                        drawWith({.fragment = ""}, {})};
  // Threads meet on the same shaders by different routes, and on the same route.
  onThreads(stack, [&](Device& device, size_t thread) {
    for (size_t round = 0; round < kRounds; ++round) {
      const Route route = kAllRoutes[(thread + round / 2) % std::size(kAllRoutes)];
      createAndRecord(device, draws[round % 2 ? 1 + thread % 3 : 0], route, kDraws);
    }
  });
}

TEST(Threads, CreateRecordAndDestroyOnOneDevice) { workTogether(workloadStack()); }

TEST(Threads, DoSoWhileTheLayerDumpsAndLogs) {
  const TemporaryFolder folder;
  Stack stack = workloadStack();
  stack.settings["DUMP_DIR"] = folder.path();
  stack.settings["LOG"] = "info";
  workTogether(stack);
}

// They race to make the device's kernels and its scratch memory, and then share both.
TEST(Threads, EmulateStagesAndSubmit) {
  const std::vector<Draw> draws = drawsWithStages();
  onThreads(stageStack(), [&](Device& device, size_t thread) {
    for (size_t round = 0; round < 2; ++round) {
      EXPECT_EQ(createAndSubmit(device, draws[(thread + round) % draws.size()]),
                kSamplesWithStages);
    }
  });
}

}  // namespace
}  // namespace underpass::test
