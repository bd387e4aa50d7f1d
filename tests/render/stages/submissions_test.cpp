// Passes that the layer records while they are being submitted, and all that waits for them.

#include "tests/render/stages/patches.h"

namespace underpass::test {
namespace {

constexpr VkPipelineStageFlags kAll = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;

void compare(const Script& script, const char* items = "") {
  Stack stack = stackOf(Platform::PoorLavapipe);
  stack.hide += items;
  expectSameOutcome(performNatively(script), perform(stack, script));
}

VkSemaphore semaphore(Studio& s, VkSemaphoreType type) {
  const VkSemaphoreTypeCreateInfo typed{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                        type};
  return s.objects.create(vkCreateSemaphore, vkDestroySemaphore,
                          {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &typed});
}

VkFence fence(Studio& s) {
  return s.objects.create(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
}

// Calls `submit` with the pass's submission, which waits until it has returned.
void holdBack(Studio& s, const std::function<void(VkQueue, VkSubmitInfo)>& submit,
              const std::function<void()>& wait) {
  VkSemaphore gate = semaphore(s, VK_SEMAPHORE_TYPE_TIMELINE);
  s.flushWith([&](VkQueue queue, VkSubmitInfo info) {
    const uint64_t value = 1;
    const VkTimelineSemaphoreSubmitInfo values{VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                               nullptr, 1, &value};
    info.pNext = &values;
    info.waitSemaphoreCount = 1;
    info.pWaitSemaphores = &gate;
    info.pWaitDstStageMask = &kAll;
    submit(queue, info);
    const VkSemaphoreSignalInfo open{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, gate, value};
    UNDERPASS_CHECK(vkSignalSemaphore(s.objects.device(), &open));
    wait();
  });
}

TEST(Submissions, MayWaitForWhatTheApplicationDoesLater) {
  compare([](Studio& s) {
    VkDevice device = s.objects.device();
    const Buffer command = s.objects.buffer(16, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    VkFence done = fence(s);
    s.use(tiles());
    s.beginPass();
    s.band("as many as the host has written after submitting");
    vkCmdDrawIndirect(s.commands, command.handle, 0, 1, 0);
    s.endPass();
    holdBack(
        s,
        [&](VkQueue queue, const VkSubmitInfo& info) {
          UNDERPASS_CHECK(vkQueueSubmit(queue, 1, &info, done));
          EXPECT_EQ(vkGetFenceStatus(device, done), VK_NOT_READY);
          EXPECT_EQ(vkWaitForFences(device, 1, &done, VK_TRUE, 1'000'000), VK_TIMEOUT);
          command.bytes[0] = std::byte{12};
          command.bytes[4] = std::byte{1};
        },
        [&] { UNDERPASS_CHECK(vkWaitForFences(device, 1, &done, VK_TRUE, UINT64_MAX)); });
  });
}

TEST(Submissions, ThatFollowKeepTheirOrder) {
  compare([](Studio& s) {
    VkSemaphore between = semaphore(s, VK_SEMAPHORE_TYPE_BINARY);
    drawingPatches(tiles())(s);
    s.nextCommands();
    s.use({.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP});
    s.beginPass();
    s.draw(12);
    s.endPass();
    s.flushWith([&](VkQueue queue, VkSubmitInfo info) {
      info.commandBufferCount = info.signalSemaphoreCount = 1;
      info.pSignalSemaphores = &between;
      UNDERPASS_CHECK(vkQueueSubmit(queue, 1, &info, {}));
      const VkSemaphoreSubmitInfo wait{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, between, 0,
                                       kAll};
      const VkCommandBufferSubmitInfo plain{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr,
                                            info.pCommandBuffers[1]};
      const VkSubmitInfo2 second{VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &wait, 1, &plain};
      UNDERPASS_CHECK(vkQueueSubmit2(queue, 1, &second, {}));
      UNDERPASS_CHECK(vkDeviceWaitIdle(s.objects.device()));
    });
  });
}

TEST(Submissions, OfOneRecordingDrawWhatTheBufferHoldsEachTime) {
  compare([](Studio& s) {
    const Buffer command = s.objects.buffer(16, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    s.use(tiles());
    s.beginPass();
    s.band("none, few and many");
    vkCmdDrawIndirect(s.commands, command.handle, 0, 1, 0);
    s.endPass();
    s.flushWith([&](VkQueue queue, const VkSubmitInfo& info) {
      for (const uint8_t count : {0, 6, 240}) {
        command.bytes[0] = command.bytes[4] = std::byte{count};
        UNDERPASS_CHECK(vkQueueSubmit(queue, 1, &info, {}));
        UNDERPASS_CHECK(vkQueueWaitIdle(queue));
      }
    });
  });
}

TEST(Submissions, OutliveTheLayoutsThatTheirCommandsName) {
  compare([](Studio& s) {
    const auto pushWithShortLivedLayout = [&](int32_t level) {
      Objects shortLived(s.objects.owner());
      const VkPushConstantRange range{VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                      128};
      VkPipelineLayout layout = shortLived.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                                                  {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                                   nullptr, 0, 1, &s.storesLayout, 1, &range});
      vkCmdPushConstants(s.commands, layout, range.stageFlags, 4, 4, &level);
    };
    s.use(tiles("quads", "push.a"));
    pushWithShortLivedLayout(2);
    s.beginPass();
    s.band("drawn");
    s.draw(6);
    pushWithShortLivedLayout(0);
    s.band("discarded", true);
    s.draw(6);
    s.endPass();
  });
}

TEST(Submissions, ARecordingThatIsResetKeepsNoLayout) {
  Device device(stackOf(Platform::PoorLavapipe));
  Objects objects(device);
  VkCommandPool pool = objects.create(vkCreateCommandPool, vkDestroyCommandPool,
                                      {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                       VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT});
  const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                        pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands{};
  UNDERPASS_CHECK(vkAllocateCommandBuffers(device.handle(), &one, &commands));
  const auto before = journal().liveObjects;
  for (const bool ofPool : {false, true}) {
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    UNDERPASS_CHECK(vkBeginCommandBuffer(commands, &begin));
    Objects(device).create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                           {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO});
    EXPECT_NE(journal().liveObjects, before);
    UNDERPASS_CHECK(ofPool ? vkResetCommandPool(device.handle(), pool, 0)
                           : vkResetCommandBuffer(commands, 0));
    EXPECT_EQ(journal().liveObjects, before);
  }
}

TEST(Submissions, OfASecondaryWithWholePasses) {
  compare([](Studio& s) {
    VkCommandBuffer secondary = s.secondaryWithPasses([&] {
      drawingPatches(tiles())(s);
      s.beginPass();  // With the state from before the first.
      s.draw(6, 1, 30);
      s.endPass();
    });
    const VkCommandBuffer twice[] = {secondary, secondary};
    vkCmdExecuteCommands(s.commands, 2, twice);
    s.flush(2);
  });
}

TEST(Submissions, OfASecondaryThatInheritsAPredicate) {
  const auto script = [](bool isReference) {
    return [=](Studio& s) {
      const Buffer flags =
          s.objects.bufferOf<uint32_t>({0, 1}, VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT);
      const VkCommandBufferInheritanceConditionalRenderingInfoEXT inherits{
          VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_CONDITIONAL_RENDERING_INFO_EXT, nullptr,
          VK_TRUE};
      const auto draw = [&] { drawingPatches(tiles())(s); };
      if (isReference) return draw();
      VkCommandBuffer secondary = s.secondaryWithPasses(draw, &inherits);
      for (const VkDeviceSize offset : {0, 4, 0}) {
        const VkConditionalRenderingBeginInfoEXT condition{
            VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT, nullptr, flags.handle, offset};
        UNDERPASS_EXT(s, vkCmdBeginConditionalRenderingEXT)(s.commands, &condition);
        vkCmdExecuteCommands(s.commands, 1, &secondary);
        UNDERPASS_EXT(s, vkCmdEndConditionalRenderingEXT)(s.commands);
      }
    };
  };
  Stack stack = stackOf(Platform::PoorLavapipe);
  // Lavapipe follows an inherited predicate, though it does not offer that.
  stack.validation = stack.synchronizationValidation = false;
  expectSameOutcome(performNatively(script(true)), perform(stack, script(false)));
}

TEST(Submissions, ToEachQueueHaveTheirOwnHeap) {
  const Script script = [](Studio& s) {
    VkQueueFamilyProperties family{};
    uint32_t count = 1;
    vkGetPhysicalDeviceQueueFamilyProperties(s.objects.owner().instance().gpu(), &count, &family);
    VkSemaphore between = semaphore(s, VK_SEMAPHORE_TYPE_BINARY);
    const uint64_t before = journal().scratchBytes;
    const Recipe stored{.geometry = geometryShader("points", "points, max_vertices = 90", R"(
      void main() { for (int i = 0; i <= push.a; ++i) put(vec2(gl_PrimitiveIDIn, i) + 0.5, colors[0]); })")};
    drawingPatches(stored)(s);
    s.nextCommands();
    drawingPatches(stored)(s);
    s.flushWith([&](VkQueue first, VkSubmitInfo signals) {
      VkQueue last{};
      vkGetDeviceQueue(s.objects.device(), 0, family.queueCount - 1, &last);
      signals.commandBufferCount = 1;
      VkSubmitInfo waits = signals;
      ++waits.pCommandBuffers;
      signals.signalSemaphoreCount = waits.waitSemaphoreCount = 1;
      signals.pSignalSemaphores = waits.pWaitSemaphores = &between;
      waits.pWaitDstStageMask = &kAll;
      UNDERPASS_CHECK(vkQueueSubmit(first, 1, &signals, {}));
      UNDERPASS_CHECK(vkQueueSubmit(last, 1, &waits, {}));
      UNDERPASS_CHECK(vkDeviceWaitIdle(s.objects.device()));
    });
    // Only the layer's side has two. A heap starts with 256 KiB.
    EXPECT_EQ((journal().scratchBytes - before) >> 18, family.queueCount == 2 ? 2U : 0U);
  };
  compare(script, ",two_queues");
}

}  // namespace
}  // namespace underpass::test
