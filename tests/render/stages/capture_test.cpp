// Transform feedback from emulated stages or on a driver without it, and its queries.

#include <regex>

#include "tests/render/stages/patches.h"

namespace underpass::test {
namespace {

using Capture = StageTest;
UNDERPASS_ON_LAVAPIPE(Capture);
using VertexCapture = StageTest;
UNDERPASS_ON(VertexCapture, Platform::Played, Platform::OwnStages, Platform::SwiftShader);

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

Buffer counterBuffer(Studio& s) {
  return s.output(2, VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT |
                         VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
}

// For resuming a capture, or for drawing it by its count.
void awaitCapture(const Studio& s) {
  constexpr VkPipelineStageFlags kStage = VK_PIPELINE_STAGE_TRANSFORM_FEEDBACK_BIT_EXT;
  constexpr VkAccessFlags kWrites = VK_ACCESS_TRANSFORM_FEEDBACK_WRITE_BIT_EXT |
                                    VK_ACCESS_TRANSFORM_FEEDBACK_COUNTER_WRITE_BIT_EXT;
  s.barrier(kStage, kWrites,
            kStage | VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_VERTEX_INPUT_BIT,
            kWrites | VK_ACCESS_TRANSFORM_FEEDBACK_COUNTER_READ_BIT_EXT |
                VK_ACCESS_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT);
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
    VkBuffer counter = counterBuffer(s).handle;
    s.use(capturing());
    captureInto(s, captured);
    for (const bool resumed : {false, true}) {
      s.band(resumed ? "resumed" : "paused");
      s.beginPass();
      capture(
          s, [&] { s.draw(4, 1, resumed ? 20 : 0); }, resumed ? counter : VK_NULL_HANDLE, counter);
      s.endPass();
      awaitCapture(s);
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

// Draws three points or patches, and captures into the first `used` buffers.
Script capturingAll(Recipe recipe, uint32_t used) {
  recipe.fragment = "";
  recipe.patchSize = 1;
  return [=](Studio& s) {
    s.use(recipe);
    for (uint32_t binding = 0; binding < used; ++binding)
      captureInto(s, s.output(256, kCaptured), binding);
    s.beginPass();
    capture(s, [&] { s.draw(3); });
    s.endPass();
  };
}

// The last stage declares `outputs`, and runs `code` with a `float x` that tells primitives apart.
Recipe endingIn(Stage last, const std::string& outputs, const std::string& code) {
  if (last == Stage::Geometry) {
    return {.geometry = "layout(points) in; layout(points, max_vertices = 1) out;" + outputs +
                        "void main() { float x = 10 * gl_PrimitiveIDIn + 1;" + code +
                        "gl_PointSize = 1; EmitVertex(); }"};
  }
  return {.control = controlShader(1, "void main() { setLevels(1); }"),
          .evaluation = "layout(isolines) in;" + outputs +
                        "void main() { float x = 10 * gl_PrimitiveID + 1;" + code + "}"};
}

class CaptureFromEachStage : public testing::TestWithParam<Stage> {
 protected:
  static void expectAs(const Recipe& spelledOut, const Recipe& recipe, uint32_t buffers) {
    expectSameOutcome(
        performNatively(capturingAll(spelledOut, buffers), kDiscarding),
        perform(stackOf(Platform::PoorLavapipe), capturingAll(recipe, buffers), kDiscarding));
  }
};
INSTANTIATE_TEST_SUITE_P(, CaptureFromEachStage, testing::Values(Stage::TessEval, Stage::Geometry));

std::string block(uint32_t location, uint32_t buffer, const std::string& name) {
  return "layout(location = " + std::to_string(location) +
         ", xfb_buffer = " + std::to_string(buffer) + ", xfb_stride = 32) out B" +
         std::to_string(buffer) +
         "{ layout(xfb_offset = 12) vec4 v; vec2 spared; layout(xfb_offset = 4) float f; }" + name +
         ";";
}

std::string fill(const std::string& name, uint32_t number) {
  const std::string x = "(x + " + std::to_string(100 * number) + ")";
  return name + ".v = " + x + " + vec4(1, 2, 3, 4);" + name + ".spared = vec2(7);" + name +
         ".f = -" + x + ";";
}

// The reference declares a block for each element.
TEST_P(CaptureFromEachStage, EachBlockOfAnArrayHasItsOwnBuffer) {
  struct Shape {
    uint32_t firstBuffer;
    std::string lengths;
    std::vector<std::string> elements;
  };
  for (const Shape& shape : {Shape{0, "[2]", {"[0]", "[1]"}},
                             {1, "[3]", {"[0]", "[1]", "[2]"}},
                             {0, "[2][2]", {"[0][0]", "[0][1]", "[1][0]", "[1][1]"}}}) {
    SCOPED_TRACE(shape.lengths);
    const std::string first =
        shape.firstBuffer ? "layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out float lone;"
                          : "float lone;";
    std::string blocks = first;
    std::string ofBlocks = "lone = x;";
    std::string ofArray = ofBlocks;
    uint32_t count = 0;
    for (const std::string& element : shape.elements) {
      const std::string name = "b" + std::to_string(count);
      blocks += block(1 + 3 * count, shape.firstBuffer + count, name);
      ofBlocks += fill(name, count);
      ofArray += fill("b" + element, count++);
    }
    expectAs(
        endingIn(GetParam(), blocks, ofBlocks),
        endingIn(GetParam(), first + block(1, shape.firstBuffer, "b" + shape.lengths), ofArray),
        shape.firstBuffer + count);
  }
}

TEST_P(CaptureFromEachStage, OutputsStartWithTheirInitializers) {
  const auto recipe = [](const std::string& start) {
    Recipe made = endingIn(GetParam(), R"(
      layout(location = 0) in vec4 given[];
      layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out vec4 kept;
      layout(location = 1, xfb_buffer = 0, xfb_offset = 16) out vec4 handedOn;)",
                           start + "kept.y = x; handedOn = given[0];");
    made.vertex =
        "layout(location = 0) in vec4 value; layout(location = 0) out vec4 kept;"
        "void main() {" +
        start + "kept.z = value.z; }";
    if (made.control.empty()) return made;
    made.control = controlShader(
        1, "layout(location = 0) out vec4 kept[]; void main() { setLevels(1);" +
               std::regex_replace(start, std::regex("kept"), "kept[gl_InvocationID]") +
               "kept[gl_InvocationID].xz = colors[0].wz; }");
    return made;
  };
  Recipe initialized = recipe("");
  initialized.edit = [](std::map<Stage, Spirv>& code) {
    for (auto& [stage, words] : code) {
      const bool isArray = stage == Stage::TessControl;
      words = assemble(std::regex_replace(disassemble(words),
                                          std::regex("%kept = OpVariable .* Output"),
                                          std::string(R"(%five = OpConstant %float 5
            %six = OpSpecConstant %float 6
            %start = OpSpecConstantComposite %v4float %five %six %five %six
            )") + (isArray ? "%all = OpSpecConstantComposite %_arr_v4float_uint_1 %start\n$& %all"
                           : "$& %start")));
    }
  };
  expectAs(recipe("kept = vec4(5, 6, 5, 6);"), initialized, 1);
}

// Lavapipe has no such formats, but the layer fetches the attributes itself. The reference reads
// the same bytes as words.
TEST_P(Capture, AttributesOf64Bits) {
  const auto script = [](const std::string& inputs, const std::string& values,
                         const std::vector<VkVertexInputAttributeDescription>& attributes) {
    Recipe recipe{.vertex = inputs + R"(
        layout(location = 0) out uvec2 pairs[10];
        void main() { pairs = uvec2[]()" +
                            values + "); }",
                  .geometry = R"(
        layout(points) in;
        layout(points, max_vertices = 1) out;
        layout(location = 0) in uvec2 pairs[][10];
        layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out uvec2 captured[10];
        void main() { captured = pairs[0]; gl_PointSize = 1; EmitVertex(); })",
                  .bindings = {{0, 88}},
                  .attributes = attributes};
    return capturingAll(recipe, 1);
  };
  std::vector<VkVertexInputAttributeDescription> pairs(10);
  for (uint32_t i = 0; i < 10; ++i) pairs[i] = {i, 0, VK_FORMAT_R32G32_UINT, 8 * i};
  expectSameOutcome(
      performNatively(script("layout(location = 0) in uvec2 a[10];",
                             "a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9]", pairs),
                      kDiscarding),
      perform(stack(),
              script(R"(
        layout(location = 0) in dvec4 a;
        layout(location = 2) in double b;
        layout(location = 3) in dvec3 c;
        layout(location = 5) in dvec2 d;
        #define U unpackDouble2x32
        )",
                     "U(a.x), U(a.y), U(a.z), U(a.w), U(b), U(c.x), U(c.y), U(c.z), U(d.x), U(d.y)",
                     {{5, 0, VK_FORMAT_R64G64_SFLOAT, 64},
                      {3, 0, VK_FORMAT_R64G64B64_SFLOAT, 40},
                      {0, 0, VK_FORMAT_R64G64B64A64_SFLOAT, 0},
                      {2, 0, VK_FORMAT_R64_SFLOAT, 32}}),
              kDiscarding));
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

Recipe capturingVertices(VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST) {
  return {.vertex = std::regex_replace(kPlainVertex, std::regex(R"(0\) out)"),
                                       "0, xfb_buffer = 0, xfb_offset = 0) out"),
          .topology = topology};
}

TEST_P(VertexCapture, PausesResumesAndDrawsByTheCount) {
  compare([](Studio& s) {
    const Buffer captured = s.output(256, kCaptured | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    VkBuffer counter = counterBuffer(s).handle;
    s.use(capturingVertices());
    captureInto(s, captured);
    for (const bool resumed : {false, true}) {
      s.beginPass();
      s.band("captured");
      capture(
          s, [&] { s.draw(3, 2, resumed ? 20 : 1, 1); }, resumed ? counter : VK_NULL_HANDLE,
          counter);
      s.band("not captured");
      s.draw(2);
      s.endPass();
      awaitCapture(s);
    }
    s.use({});
    s.bindVertices(captured.handle);
    s.band("an ordinary pipeline, by the byte count");
    s.beginPass();
    UNDERPASS_EXT(s, vkCmdDrawIndirectByteCountEXT)(s.commands, 2, 3, counter, 4, 0, 16);
    s.endPass();
  });
}

TEST_P(VertexCapture, OverflowsByWholePrimitivesWhileDiscarding) {
  compare(
      [](Studio& s) {
        VkQueryPool pool = s.queries(VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT, 3);
        Recipe recipe = capturingVertices(VK_PRIMITIVE_TOPOLOGY_LINE_STRIP);
        recipe.fragment = "";
        s.use(recipe);
        captureInto(s, s.output(256, kCaptured), 0, 0, 7 * 16);
        vkCmdBeginQuery(s.commands, pool, 0, 0);
        s.beginPass();
        capture(s, [&] { s.draw(6); });
        s.endPass();
        vkCmdEndQuery(s.commands, pool, 0);
        captureInto(s, s.output(256, kCaptured));
        s.beginPass();
        UNDERPASS_EXT(s, vkCmdBeginQueryIndexedEXT)(s.commands, pool, 1, 0, 0);
        capture(s, [&] { s.draw(3); });
        UNDERPASS_EXT(s, vkCmdEndQueryIndexedEXT)(s.commands, pool, 1, 0);
        s.endPass();
        s.beginPass();
        vkCmdBeginQuery(s.commands, pool, 2, 0);
        vkCmdEndQuery(s.commands, pool, 2);
        s.endPass();
        EXPECT_EQ(readQueries(s, pool, 3, 2), (std::vector<uint32_t>{3, 5, 2, 2, 0, 0}));
      },
      kDiscarding);
}

// Lavapipe 22.3 crashes in this query if nothing is captured, so the count is spelled out.
TEST_P(VertexCapture, CountsThePrimitivesOfOrdinaryPipelines) {
  perform(stack(), [](Studio& s) {
    VkQueryPool pool = s.queries(VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT, 2);
    s.use({.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP});
    vkCmdBeginQuery(s.commands, pool, 0, 0);
    s.beginPass();
    s.draw(7, 2);
    s.endPass();
    vkCmdEndQuery(s.commands, pool, 0);
    s.beginPass();
    s.draw(9);
    vkCmdBeginQuery(s.commands, pool, 1, 0);
    s.draw(5);
    vkCmdEndQuery(s.commands, pool, 1);
    s.endPass();
    EXPECT_EQ(readQueries(s, pool, 2, 1), (std::vector<uint32_t>{10, 3}));
  });
}

TEST_P(VertexCapture, CountsThePrimitivesOfEachView) {
  perform(stack(),
          [](Studio& s) {
            VkQueryPool pool = s.queries(VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT, 2);
            s.beginPass();
            s.useAfresh({});
            vkCmdBeginQuery(s.commands, pool, 0, 0);
            s.draw(5);
            vkCmdEndQuery(s.commands, pool, 0);
            s.endPass();
            const std::vector<uint32_t> counts = readQueries(s, pool, 2, 1);
            EXPECT_EQ(counts[0] + counts[1], 10U);
          },
          {.layers = 2, .viewMask = 3});
}

}  // namespace
}  // namespace underpass::test
