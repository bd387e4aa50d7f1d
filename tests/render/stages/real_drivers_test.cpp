// What real drivers ask of the layer, and lavapipe would forgive. docs/stages.md has the list.

#include "tests/render/stages/patches.h"

namespace underpass::test {
namespace {

Stack playing(const char* item, const char* fuses) {
  Stack stack = stackOf(Platform::PoorLavapipe);
  stack.hide.append(",").append(item);
  stack.settings = {{"FUSE_STAGES", fuses}, {"SCRATCH_MIB", "256"}};
  return stack;
}

Recipe counting() {
  return {.geometry = geometryShader("points", "points, max_vertices = 80", R"(
    void main() { for (int i = 0; i <= push.a; ++i) put(vec2(gl_PrimitiveIDIn, i) + 0.5, colors[0]); })")};
}

TEST(RealDrivers, AnEmptyDispatchThatRunsOneGroupHarmsNothing) {
  const Script script = [](Studio& s) {
    const Buffer commands = s.objects.bufferOf<VkDrawIndirectCommand>(
        {{0, 1, 0, 0}, {9, 0, 0, 0}, {9, 1, 0, 0}}, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    for (const Recipe& recipe : {Recipe{.geometry = ledger("points")}, counting(), tiles()}) {
      s.use(recipe);
      for (const uint32_t count : {2, 3}) {
        s.beginPass();
        s.band(std::to_string(count) + " draws", count == 2);
        vkCmdDrawIndirect(s.commands, commands.handle, 0, count, sizeof(VkDrawIndirectCommand));
        s.endPass();
      }
    }
  };
  expectSameOutcome(performNatively(script), perform(playing("empty_dispatches", "true"), script));
}

TEST(RealDrivers, ACommandBufferIsSubmittedAgainAfterMemoryIsFreed) {
  const Script script = [](Studio& s) {
    for (const Recipe& recipe : {Recipe{.geometry = ledger("points")}, counting(), tiles()}) {
      Objects shortLived(s.objects.owner());
      shortLived.buffer(16, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
      VkQueryPool pool = s.queries(VK_QUERY_TYPE_OCCLUSION, 1);
      s.use(recipe);
      vkCmdBeginQuery(s.commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
      drawingPatches(recipe)(s);
      vkCmdEndQuery(s.commands, pool, 0);
      vkCmdCopyQueryPoolResults(s.commands, pool, 0, 1,
                                s.output(1, VK_BUFFER_USAGE_TRANSFER_DST_BIT).handle, 0, 4,
                                VK_QUERY_RESULT_WAIT_BIT);
      s.flushWith([&](VkQueue queue, const VkSubmitInfo& submit) {
        for (int i = 0; i < 2; ++i) {
          UNDERPASS_CHECK(vkQueueSubmit(queue, 1, &submit, {}));
          UNDERPASS_CHECK(vkQueueWaitIdle(queue));
          shortLived.clear();
        }
      });
    }
  };
  expectSameOutcome(performNatively(script), perform(playing("freed_addresses", "true"), script));
}

TEST(RealDrivers, ABarrierForVertexInputCoversTheShadersThatFetch) {
  perform(playing("small_groups", "true"), [](Studio& s) {
    constexpr VkFlags kInput = VK_PIPELINE_STAGE_VERTEX_INPUT_BIT;
    s.barrier(kInput, 0, kInput, VK_ACCESS_INDEX_READ_BIT);
    const ReceivedBarrier got = journal().lastBarrier;
    EXPECT_EQ(got.from, kInput | VK_PIPELINE_STAGE_VERTEX_SHADER_BIT);
    EXPECT_EQ(got.to, got.from);
    EXPECT_EQ(got.accessed, VkFlags{VK_ACCESS_INDEX_READ_BIT | VK_ACCESS_SHADER_READ_BIT});
  });
}

TEST(RealDrivers, ThePartsOfAPassHaveItsOwnDependencies) {
  constexpr VkFlags kIndirect = VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;
  const Canvas canvas{
      .subpasses = 1,
      .selfDependency = {{0, 0, kIndirect, kIndirect, 0, VK_ACCESS_INDIRECT_COMMAND_READ_BIT}}};
  const Script script = [](Studio& s) {
    s.use(counting());
    s.beginPass();
    s.band("several rounds");
    s.draw(64, 16);
    s.endPass();
  };
  Stack stack = playing("draw_parameters", "true");
  stack.settings["SCRATCH_MIB"] = "1";
  expectSameOutcome(performNatively(script, canvas), perform(stack, script, canvas));
}

TEST(RealDrivers, NoIndirectDrawSpansMoreThanAQuarterOfAMillionVertices) {
  const int before = journal().draws;
  perform(playing("small_groups", "false"), [](Studio& s) {
    s.use(counting());
    s.beginPass();
    s.draw(64, 256);  // With room for 1,310,720 vertices.
    s.endPass();
  });
  EXPECT_GE(journal().draws - before, 5);
}

TEST(RealDrivers, EachRoundButTheLastStoresItsAttachments) {
  Stack stack = playing("small_groups", "false");
  stack.settings["SCRATCH_MIB"] = "1";
  journal().renderings.clear();
  perform(stack,
          [](Studio& s) {
            s.use(counting());
            s.beginPass(0, true);
            s.draw(64, 16);
            s.endPass();
          },
          {.store = VK_ATTACHMENT_STORE_OP_DONT_CARE});
  const std::vector<ReceivedRendering>& parts = journal().renderings;
  ASSERT_GT(parts.size(), 2U);
  for (const ReceivedRendering& part : parts) {
    EXPECT_EQ(part.attachments[0].loadOp,
              &part == &parts.front() ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD);
    EXPECT_EQ(part.attachments[0].storeOp, &part == &parts.back() ? VK_ATTACHMENT_STORE_OP_DONT_CARE
                                                                  : VK_ATTACHMENT_STORE_OP_STORE);
  }
}

}  // namespace
}  // namespace underpass::test
