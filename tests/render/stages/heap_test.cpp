// What the layer takes of the device's memory, and what happens when there is none.

#include "tests/layer/messages.h"
#include "tests/render/stages/patches.h"

namespace underpass::test {
namespace {

constexpr uint64_t kMebibyte = 1 << 20;

Stack storing(const char* mebibytes) {
  Stack stack = stackOf(Platform::PoorLavapipe);
  stack.settings = {{"FUSE_STAGES", "false"}, {"SCRATCH_MIB", mebibytes}};
  return stack;
}

// Each instance needs some 20 KiB.
Script points(uint32_t instances) {
  return [=](Studio& s) {
    s.use({.geometry = ledger("points")});
    s.beginPass();
    s.band("the points");
    s.draw(250, instances);
    s.endPass();
  };
}

uint64_t scratchFor(const Stack& stack, const Script& script) {
  Device device(stack);
  Studio studio(device, {});
  const uint64_t before = journal().scratchBytes;
  script(studio);
  const Outcome outcome = studio.finish();
  const uint64_t bytes = journal().scratchBytes - before;
  expectSameOutcome(performNatively(script), outcome);
  return bytes;
}

// Lets the device have only so much more memory, while it lasts.
struct Scarcity {
  explicit Scarcity(uint64_t bytes) { journal().memoryLeft = bytes; }
  ~Scarcity() { journal().memoryLeft = UINT64_MAX; }
};

TEST(Heap, FollowsTheNeedUpToTheBudget) {
  EXPECT_LT(scratchFor(storing("256"), points(1)), kMebibyte / 2);
  EXPECT_LT(scratchFor(storing("256"), drawingPatches(tiles(), 1)), kMebibyte / 2);
  EXPECT_GT(scratchFor(storing("256"), points(400)), 4 * kMebibyte);
  EXPECT_LT(scratchFor(storing("2"), points(400)), 2 * kMebibyte + kMebibyte / 8);
}

TEST(Heap, ADriverWithLessThanTheBudgetOnlyMakesItSlower) {
  Device device(storing("256"));
  Studio studio(device, {});
  {
    const Scarcity scarcity(3 * kMebibyte);
    points(400)(studio);
    studio.flush();
  }
  expectSameOutcome(performNatively(points(400)), studio.finish());
  expectNoComplaint(device.instance());
}

TEST(Heap, TheApplicationLearnsThatThereIsNoMemoryAtAll) {
  const std::pair<Script, VkResult> cases[] = {{points(1), VK_ERROR_OUT_OF_DEVICE_MEMORY},
                                               {drawingPatches(tiles()), VK_ERROR_DEVICE_LOST}};
  for (const auto& [script, result] : cases) {
    Device device(storing("256"));
    Studio studio(device, {});
    const Scarcity scarcity(kMebibyte + kMebibyte / 8);  // For the uploads.
    script(studio);
    try {
      studio.flush();
      ADD_FAILURE() << "no call failed";
    } catch (const std::runtime_error& error) {
      EXPECT_PRED2(contains, error.what(), "gave " + std::to_string(result));
    }
    expectOneMessage(device.instance(), kError, {"memory"});
  }
}

}  // namespace
}  // namespace underpass::test
