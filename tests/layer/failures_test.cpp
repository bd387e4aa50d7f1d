// Each call into the driver fails in turn. Its error must come back, and nothing may be left.

#include <gtest/gtest.h>

#include <set>
#include <utility>

#include "tests/layer/bench.h"
#include "tests/layer/workload.h"
#include "tests/support/process.h"
#include "tests/support/programs.h"

namespace underpass::test {
namespace {

// How often each command was made to fail.
using Failed = std::multiset<std::string>;
// From this call on, the driver counts towards its failure.
using Start = std::function<void()>;

// `work` throws the first error that it gets.
Failed failEachCall(const std::function<void(const Start&)>& work) {
  Failed failed;
  const auto liveBefore = journal().liveObjects;
  for (int calls = 0; !testing::Test::HasFailure(); ++calls) {
    std::string error;
    try {
      work([&] { journal().callsBeforeFailure = calls; });
    } catch (const std::runtime_error& thrown) {
      error = thrown.what();
    }
    journal().callsBeforeFailure = -1;
    const std::string command = std::exchange(journal().failedCommand, {});
    SCOPED_TRACE("call " + std::to_string(calls) + " " + command);
    EXPECT_EQ(journal().liveObjects, liveBefore);
    if (command.empty()) {
      EXPECT_EQ(error, "");
      break;
    }
    EXPECT_TRUE(error.ends_with(" gave " + std::to_string(kInjectedError))) << error;
    failed.insert(command);
  }
  return failed;
}

TEST(DriverFailure, WhileOpeningADevice) {
  const Failed failed = failEachCall([](const Start& start) {
    start();
    const Instance instance(workloadStack());
    VkDevice device{};
    UNDERPASS_CHECK(instance.createDevice(nullptr, nullptr, {}, &device));
    vkDestroyDevice(device, nullptr);
  });
  for (const char* command :
       {"vkCreateInstance", "vkEnumerateDeviceExtensionProperties", "vkCreateDevice"}) {
    EXPECT_TRUE(failed.contains(command)) << command;
  }
}

TEST(DriverFailure, InABatchSparesTheOtherPipelines) {
  const Draw draws[] = {drawWith({}, {}), drawWith({.clip = 0}, {}),
                        drawWith({.fragment = ""}, {})};
  const TemporaryFolder folder;
  // Dumped pipelines go down one at a time.
  for (const bool dumps : {false, true}) {
    Stack stack = workloadStack();
    if (dumps) stack.settings["DUMP_DIR"] = folder.path();
    Bench bench(stack);
    std::set<std::string> outcomes;
    failEachCall([&](const Start& start) {
      const PipelineInfo batch[] = {bench.describe(draws[0]), bench.describe(draws[1]),
                                    bench.describe(draws[2])};
      const VkGraphicsPipelineCreateInfo infos[] = {batch[0].info, batch[1].info, batch[2].info};
      Objects made(bench.device);
      bench.pipelines.resize(std::size(infos));
      start();
      const VkResult result = vkCreateGraphicsPipelines(made.device(), {}, std::size(infos), infos,
                                                        nullptr, bench.pipelines.data());
      for (VkPipeline pipeline : bench.pipelines) made.own(pipeline, vkDestroyPipeline);
      outcomes.insert(bench.outcome());
      check(result, "the batch");
    });
    EXPECT_EQ(outcomes, (std::set<std::string>{"0MM", "M0M", "MM0", "MMM"}));
  }
}

// Kernels and scratch memory live as long as the device.
TEST(DriverFailure, WhileEmulatingStages) {
  const Draw draw = drawsWithStages().back();
  const Failed failed = failEachCall([&](const Start& start) {
    Device device(stageStack());
    start();
    EXPECT_EQ(createAndSubmit(device, draw), kSamplesWithStages);
  });
  for (const char* command : {"vkCreateComputePipelines", "vkAllocateMemory", "vkQueueSubmit"}) {
    EXPECT_TRUE(failed.contains(command)) << command;
  }
}

// What a failure left half made must not be taken for whole.
TEST(DriverFailure, LeavesTheDeviceAbleToEmulateStages) {
  const Draw draw = drawsWithStages().back();
  Device device(stageStack());
  // Each failure comes one call later, unless the attempt before it left something on the device.
  int calls = 0;
  for (int attempt = 0;; ++attempt) {
    ASSERT_LT(attempt, 1000) << "failures keep leaving objects";
    const auto liveBefore = journal().liveObjects;
    journal().callsBeforeFailure = calls;
    try {
      EXPECT_EQ(createAndSubmit(device, draw), kSamplesWithStages);
      break;
    } catch (const std::runtime_error& error) {
      ASSERT_NE(std::exchange(journal().failedCommand, {}), "") << error.what();
    }
    if (journal().liveObjects == liveBefore) ++calls;
  }
  journal().callsBeforeFailure = -1;
  EXPECT_EQ(journal().failedCommand, "");
}

class DriverFailureByRoute : public testing::TestWithParam<Route> {};

// The device stays open, so closing it cannot hide a leak, and it must work after each failure.
TEST_P(DriverFailureByRoute, WhileClipping) {
  Device device(workloadStack());
  for (const Draw& draw : {drawWith({.cull = 1}, {}), drawWith({.fragment = ""}, {})}) {
    const Failed failed = failEachCall([&](const Start& start) {
      start();
      createAndRecord(device, draw, GetParam(), 1);
    });
    // The layer makes shaders of its own, beside the application's.
    EXPECT_GT(failed.count("vkCreateShaderModule") + failed.count("vkCreateShadersEXT"),
              draw.shaders.size() + 1);
  }
}

// The memory for the values lives as long as the device.
TEST_P(DriverFailureByRoute, WhileFeedingDraws) {
  const Draw draw = drawWithValues();
  const Failed failed = failEachCall([&](const Start& start) {
    Device device(workloadStack());
    start();
    createAndRecord(device, draw, GetParam(), 2);
  });
  for (const char* command :
       {"vkCreateBuffer", "vkAllocateMemory", "vkBindBufferMemory", "vkMapMemory"}) {
    EXPECT_TRUE(failed.contains(command)) << command;
  }
}

INSTANTIATE_TEST_SUITE_P(, DriverFailureByRoute, testing::ValuesIn(kAllRoutes));

}  // namespace
}  // namespace underpass::test
