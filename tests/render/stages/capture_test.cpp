// Transform feedback from a geometry shader, and its queries.

#include "tests/render/stages/studio.h"

namespace underpass::test {
namespace {

using Capture = StageTest;
UNDERPASS_ON_LAVAPIPE(Capture);

constexpr VkBufferUsageFlags kCaptured = VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT;
constexpr VkQueryResultFlags kWait = VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_64_BIT;
// With dynamic rendering, validation takes a pipeline that discards to have no attachments.
constexpr Canvas kDiscarding{.subpasses = 1};

// Point i becomes i % 3 + 1 lines, whose vertices are captured 32 bytes apart.
Recipe capturing() {
  return {.geometry = R"(
    layout(points) in;
    layout(line_strip, max_vertices = 4) out;
    layout(location = 0) in vec4 colors[];
    layout(location = 0, xfb_buffer = 0, xfb_offset = 16, xfb_stride = 32) out vec4 color;
    void main() {
      for (int i = 0; i < gl_PrimitiveIDIn % 3 + 2; ++i) {
        gl_Position = at(vec2(2 + 4 * i, gl_PrimitiveIDIn % 8 + 0.5));
        color = colors[0] + vec4(0, 0, 0, i);
        EmitVertex();
      }
    })"};
}

void captureInto(Studio& s, const Buffer& buffer, uint32_t binding = 0, VkDeviceSize offset = 0,
                 VkDeviceSize size = VK_WHOLE_SIZE) {
  UNDERPASS_EXT(s, vkCmdBindTransformFeedbackBuffersEXT)
  (s.commands, binding, 1, &buffer.handle, &offset, &size);
}

// The counter is at byte 4.
void capture(Studio& s, const std::function<void()>& record, VkBuffer resumeFrom = {},
             VkBuffer saveTo = {}) {
  const VkDeviceSize offset = 4;
  UNDERPASS_EXT(s, vkCmdBeginTransformFeedbackEXT)
  (s.commands, 0, resumeFrom ? 1 : 0, &resumeFrom, &offset);
  record();
  UNDERPASS_EXT(s, vkCmdEndTransformFeedbackEXT)(s.commands, 0, saveTo ? 1 : 0, &saveTo, &offset);
}

// Both ways of reading them. Returns the low words.
std::vector<uint32_t> readQueries(Studio& s, VkQueryPool pool, uint32_t count,
                                  uint32_t valuesEach) {
  const size_t stride = size_t{8} * valuesEach;
  const Buffer copy = s.output(count * stride / 4, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
  vkCmdCopyQueryPoolResults(s.commands, pool, 0, count, copy.handle, 0, stride, kWait);
  s.flush();
  std::vector<uint64_t> values(count * valuesEach);
  UNDERPASS_CHECK(vkGetQueryPoolResults(s.objects.device(), pool, 0, count, count * stride,
                                        values.data(), stride, kWait));
  std::vector<uint32_t> words(values.begin(), values.end());
  s.note(words);
  return words;
}

TEST_P(Capture, AppendsInOrderAndStopsAtWholePrimitives) {
  compare([](Studio& s) {
    VkQueryPool pool = s.queries(VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, 2);
    s.use(capturing());
    s.beginPass();
    for (const uint32_t query : {0, 1}) {
      s.band(query ? "room for five and a half lines" : "room for all");
      captureInto(s, s.output(512, kCaptured), 0, 8, query ? 11 * 32 : VK_WHOLE_SIZE);
      vkCmdBeginQuery(s.commands, pool, query, 0);
      capture(s, [&] {
        s.draw(4, 2);
        s.draw(2, 1, 9);
      });
      vkCmdEndQuery(s.commands, pool, query);
    }
    s.band("not captured");
    s.draw(3);
    s.endPass();
    EXPECT_EQ(readQueries(s, pool, 2, 2), (std::vector<uint32_t>{17, 17, 5, 17}));
  });
}

TEST_P(Capture, CountersResumeAndDraw) {
  compare([](Studio& s) {
    const Buffer captured = s.output(512, kCaptured | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    VkBuffer counter = s.output(2, VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT |
                                       VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT)
                           .handle;
    constexpr VkPipelineStageFlags kStage = VK_PIPELINE_STAGE_TRANSFORM_FEEDBACK_BIT_EXT;
    constexpr VkAccessFlags kWrites = VK_ACCESS_TRANSFORM_FEEDBACK_WRITE_BIT_EXT |
                                      VK_ACCESS_TRANSFORM_FEEDBACK_COUNTER_WRITE_BIT_EXT;
    s.use(capturing());
    captureInto(s, captured);
    for (const bool resumed : {false, true}) {
      s.band(resumed ? "resumed" : "paused");
      s.beginPass();
      capture(
          s, [&] { s.draw(4, 1, resumed ? 20 : 0); }, resumed ? counter : VK_NULL_HANDLE, counter);
      s.endPass();
      s.barrier(kStage, kWrites,
                kStage | VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_VERTEX_INPUT_BIT,
                kWrites | VK_ACCESS_TRANSFORM_FEEDBACK_COUNTER_READ_BIT_EXT |
                    VK_ACCESS_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT);
    }
    s.use({.geometry = ledger("points"), .bindings = {{0, 32}}});
    s.bindVertices(captured.handle, 16);
    s.band("drawn by the byte count");
    s.beginPass();
    UNDERPASS_EXT(s, vkCmdDrawIndirectByteCountEXT)(s.commands, 2, 0, counter, 4, 0, 32);
    s.endPass();
  });
}

TEST_P(Capture, TriangleStripsAndBuiltInsWithoutRasterizing) {
  compare(
      [](Studio& s) {
        s.use({.geometry = R"(
             layout(points) in;
             layout(triangle_strip, max_vertices = 3) out;
             layout(location = 0) in vec4 colors[];
             layout(xfb_buffer = 0) out gl_PerVertex { layout(xfb_offset = 0) vec4 gl_Position; };
             layout(location = 0, xfb_buffer = 2, xfb_offset = 4, xfb_stride = 16) out int pair[2];
             void main() {
               for (int i = 0; i < 3; ++i) {
                 gl_Position = colors[0] + i;
                 pair = int[](i, -gl_PrimitiveIDIn);
                 EmitVertex();
               }
             })",
               .fragment = ""});
        captureInto(s, s.output(64, kCaptured), 0);
        captureInto(s, s.output(64, kCaptured), 2);
        s.beginPass();
        capture(s, [&] { s.draw(4); });
        s.endPass();
      },
      kDiscarding);
}

TEST_P(Capture, StreamsHaveTheirOwnBuffersAndQueries) {
  compare(
      [](Studio& s) {
        VkQueryPool pool = s.queries(VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, 2);
        s.use({.geometry = R"(
             layout(points) in;
             layout(points, max_vertices = 4) out;
             layout(location = 0) in vec4 colors[];
             layout(location = 0, stream = 0, xfb_buffer = 0, xfb_offset = 0) out vec4 first;
             layout(location = 1, stream = 1, xfb_buffer = 1, xfb_offset = 0) out ivec2 second;
             void main() {
               first = colors[0];
               gl_PointSize = 1;
               EmitStreamVertex(0);
               for (int i = 0; i < gl_PrimitiveIDIn % 4; ++i) {
                 second = ivec2(gl_PrimitiveIDIn, i);
                 EmitStreamVertex(1);
               }
             })",
               .fragment = ""});
        for (const uint32_t binding : {0, 1}) captureInto(s, s.output(64, kCaptured), binding);
        s.beginPass();
        for (const uint32_t stream : {0, 1}) {
          UNDERPASS_EXT(s, vkCmdBeginQueryIndexedEXT)(s.commands, pool, stream, 0, stream);
          capture(s, [&] { s.draw(8); });
          UNDERPASS_EXT(s, vkCmdEndQueryIndexedEXT)(s.commands, pool, stream, stream);
        }
        s.endPass();
        EXPECT_EQ(readQueries(s, pool, 2, 2), (std::vector<uint32_t>{8, 8, 12, 12}));
      },
      kDiscarding);
}

// Lavapipe 22.3 crashes in this query unless the draws are set up to capture.
TEST_P(Capture, PrimitivesGenerated) {
  compare([](Studio& s) {
    VkQueryPool pool = s.queries(VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT, 1);
    s.use(capturing());
    captureInto(s, s.output(512, kCaptured));
    s.beginPass();
    vkCmdBeginQuery(s.commands, pool, 0, 0);
    s.band("six lines, captured");
    capture(s, [&] { s.draw(3); });
    s.band("three more");
    s.draw(2);
    vkCmdEndQuery(s.commands, pool, 0);
    s.endPass();
    EXPECT_EQ(readQueries(s, pool, 1, 1), std::vector<uint32_t>{9});
  });
}

}  // namespace
}  // namespace underpass::test
