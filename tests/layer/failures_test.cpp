// Each call into the driver fails in turn. Its error must come back, and nothing may be left.

#include <gtest/gtest.h>

#include <optional>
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

// What fails after a submission has returned can be told in no other way.
bool isLoss(const std::string& error) {
  return error == "vkQueueWaitIdle(queue) gave " + std::to_string(VK_ERROR_DEVICE_LOST);
}

// Ends an attempt, which threw `error`. False if it was over before its failure was due.
bool expectInjectedError(const std::string& error, Failed& failed) {
  journal().callsBeforeFailure = -1;
  const std::string command = std::exchange(journal().failedCommand, {});
  if (command.empty()) {
    EXPECT_EQ(error, "");
    return false;
  }
  EXPECT_TRUE(error.ends_with(" gave " + std::to_string(kInjectedError)) || isLoss(error))
      << command << error;
  failed.insert(command);
  return true;
}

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
    SCOPED_TRACE("call " + std::to_string(calls) + " " + journal().failedCommand);
    EXPECT_EQ(journal().liveObjects, liveBefore);
    if (!expectInjectedError(error, failed)) break;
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

int liveObjectCount() {
  int count = 0;
  for (const auto& [kind, live] : journal().liveObjects) count += live;
  return count;
}

// A device meets failure after failure, so what one left half made must not be taken for whole.
// Kernels and scratch memory stay with it, and the calls that made them are not made again.
TEST(DriverFailure, WhileEmulatingStages) {
  constexpr int kMostCallsPerObject = 4;
  const Draw draw = drawsWithStages().back();
  const auto liveBefore = journal().liveObjects;
  Failed failed;
  std::optional<Device> device(stageStack());
  int losses = 0;
  for (int calls = 0; !HasFailure(); ++calls) {
    ASSERT_LT(failed.size(), 1000u) << "failures keep leaving objects";
    const int live = liveObjectCount();
    journal().callsBeforeFailure = calls;
    std::string error;
    try {
      EXPECT_EQ(createAndSubmit(*device, draw), kSamplesWithStages);
    } catch (const std::runtime_error& thrown) {
      error = thrown.what();
    }
    if (!expectInjectedError(error, failed)) break;
    if (isLoss(error)) {
      ++losses;
      device.emplace(stageStack());
    } else if (losses == 0) {
      calls = std::max(calls - kMostCallsPerObject * (liveObjectCount() - live), -1);
    }
  }
  device.reset();
  EXPECT_GT(losses, 0);
  EXPECT_EQ(journal().liveObjects, liveBefore);
  for (const char* command : {"vkCreateComputePipelines", "vkAllocateMemory", "vkQueueSubmit"}) {
    EXPECT_TRUE(failed.contains(command)) << command;
  }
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
