// Several indirect draws in one command, and their count in a buffer, on drivers that lack them.

#include "tests/render/stages/studio.h"

namespace underpass::test {
namespace {

using IndirectDraws = StageTest;
UNDERPASS_ON(IndirectDraws, Platform::Played, Platform::OwnStages, Platform::SwiftShader);

constexpr VkBufferUsageFlags kUsage =
    VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
constexpr uint32_t kStride = 32;
constexpr VkDeviceSize kFirstCommand = 8;

Recipe showing(const std::string& value) {
  return {.vertex = R"(
    layout(location = 0) in vec4 value;
    layout(location = 0) out vec4 color;
    void main() {
      gl_Position = at(value.xy);
      gl_PointSize = 2;
      color = vec4(gl_VertexIndex, gl_InstanceIndex, )" +
                    value + ", 1); }"};
}

// The count comes first. Each command is good with and without indices.
Buffer commands(Studio& s, uint32_t count, uint32_t room = 6) {
  std::vector<uint32_t> words{count, 0};
  for (uint32_t i = 0; i < room; ++i)
    words.insert(words.end(), {3, 1 + i % 2, 4 * i % 24, i % 5, 7, 9, 9, 9});
  return s.objects.bufferOf(words, kUsage);
}

void bindAllIndices(Studio& s) {
  std::vector<uint32_t> indices(32);
  for (uint32_t i = 0; i < 32; ++i) indices[i] = 31 - i;
  // Lavapipe 22.3 ignores an offset here in an indirect draw.
  vkCmdBindIndexBuffer(s.commands,
                       s.objects.bufferOf(indices, VK_BUFFER_USAGE_INDEX_BUFFER_BIT).handle, 0,
                       VK_INDEX_TYPE_UINT32);
}

TEST_P(IndirectDraws, HaveTheirOwnDrawIndexAndNeedNoWait) {
  const int waits = journal().fenceWaits;
  compare([](Studio& s) {
    bindAllIndices(s);
    s.beginPass();
    VkBuffer buffer = commands(s, 4).handle;
    const char* const values[] = {"0", "gl_DrawID", "gl_DrawID + 8 * gl_BaseInstance"};
    // Lavapipe 22.3 applies a count to all later indirect draws too, so these come first.
    for (const char* value : values) {
      s.use(showing(value));
      s.band(std::string("five, showing ") + value);
      vkCmdDrawIndirect(s.commands, buffer, kFirstCommand, 5, kStride);
      s.band("indexed");
      vkCmdDrawIndexedIndirect(s.commands, buffer, kFirstCommand, 5, kStride);
    }
    for (const char* value : values) {
      s.use(showing(value));
      s.band(std::string("a count of four, showing ") + value);
      vkCmdDrawIndirectCount(s.commands, buffer, kFirstCommand, buffer, 0, 6, kStride);
      s.band("indexed, and cut to three");
      vkCmdDrawIndexedIndirectCount(s.commands, buffer, kFirstCommand, buffer, 0, 3, kStride);
      s.band("a count of none", true);
      vkCmdDrawIndirectCount(s.commands, buffer, kFirstCommand, buffer, 4, 6, kStride);
    }
    s.endPass();
  });
  EXPECT_EQ(journal().fenceWaits, waits);
}

TEST_P(IndirectDraws, TakeACountThatAShaderHasWritten) {
  compare([](Studio& s) {
    const Buffer buffer = commands(s, 0, 2000);
    s.bindStores(buffer, VK_PIPELINE_BIND_POINT_COMPUTE);
    vkCmdBindPipeline(s.commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                      s.computePipeline("void main() { stores[0] += 2; }"));
    s.use(showing("gl_DrawID"));
    for (const char* name : {"two", "four"}) {
      vkCmdDispatch(s.commands, 1, 1, 1);
      s.barrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
                VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                VK_ACCESS_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_SHADER_READ_BIT |
                    VK_ACCESS_SHADER_WRITE_BIT);
      s.band(name);
      s.beginPass();
      vkCmdDrawIndirectCount(s.commands, buffer.handle, kFirstCommand, buffer.handle, 0, 2000,
                             kStride);
      s.endPass();
      s.barrier(VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, 0, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0);
    }
  });
}

TEST_P(IndirectDraws, InASecondary) {
  compare([](Studio& s) {
    VkBuffer buffer = commands(s, 3).handle;
    VkCommandBuffer secondary = s.secondary([&] {
      s.use(showing("0"));
      s.band("counted");
      vkCmdDrawIndirectCount(s.commands, buffer, kFirstCommand, buffer, 0, 6, kStride);
    });
    s.beginPass(VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    vkCmdExecuteCommands(s.commands, 1, &secondary);
    s.endPass();
  });
}

}  // namespace
}  // namespace underpass::test
