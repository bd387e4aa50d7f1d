// Transform feedback that a pass goes on with, reads or counts, across emulated and native draws.

#include "tests/render/stages/studio.h"

namespace underpass::test {
namespace {

using CaptureOrder = StageTest;
UNDERPASS_ON(CaptureOrder, Platform::PoorLavapipe);

constexpr VkPipelineStageFlags kCapture = VK_PIPELINE_STAGE_TRANSFORM_FEEDBACK_BIT_EXT;
constexpr VkAccessFlags kCounterWrite = VK_ACCESS_TRANSFORM_FEEDBACK_COUNTER_WRITE_BIT_EXT;
constexpr VkAccessFlags kCounterRead = VK_ACCESS_TRANSFORM_FEEDBACK_COUNTER_READ_BIT_EXT;
constexpr VkAccessFlags kWrites = kCounterWrite | VK_ACCESS_TRANSFORM_FEEDBACK_WRITE_BIT_EXT;
constexpr auto kStream = VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT;

// Both capture each vertex's colour. The first draws natively, and the second doubles its points.
const Recipe kNative{.vertex = R"(
  layout(location = 0) in vec4 value;
  layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out vec4 color;
  void main() { gl_Position = at(value.xy); gl_PointSize = 2; color = value; })"};
const Recipe kEmulated{.geometry = R"(
  layout(points) in;
  layout(points, max_vertices = 2) out;
  layout(location = 0) in vec4 colors[];
  layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out vec4 color;
  void main() {
    for (int i = 0; i < 2; ++i) {
      color = vec4(colors[0].r + 0.5, i + 0.5, colors[0].b, 1);
      gl_Position = at(color.xy);
      gl_PointSize = 1;
#ifdef LAYERED
      gl_Layer = i;
#endif
      EmitVertex();
    }
  })"};

// Captures to one buffer, and keeps its place in a counter.
struct Recorder {
  explicit Recorder(Studio& studio) : s(studio) {
    const VkDeviceSize offset = 0;
    UNDERPASS_EXT(s, vkCmdBindTransformFeedbackBuffersEXT)
    (s.commands, 0, 1, &captured, &offset, nullptr);
  }

  void capture(VkPipeline pipeline, uint32_t points, uint32_t first, bool resumes) {
    s.bind(pipeline);
    UNDERPASS_EXT(s, vkCmdBeginTransformFeedbackEXT)(s.commands, 0, resumes, &counter, nullptr);
    s.draw(points, 1, first);
    UNDERPASS_EXT(s, vkCmdEndTransformFeedbackEXT)(s.commands, 0, 1, &counter, nullptr);
  }

  Studio& s;
  VkBuffer captured = s.output(256, VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT |
                                        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT)
                          .handle;
  VkBuffer counter = s.output(1, VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT |
                                     VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT)
                         .handle;
};

// A pass of one subpass, in which this barrier may stand.
Canvas allowing(VkPipelineStageFlags stages, VkAccessFlags written, VkAccessFlags accessed) {
  return {.subpasses = 1, .selfDependency = {{0, 0, kCapture, stages, written, accessed}}};
}

TEST_P(CaptureOrder, ACounterIsResumedInItsOwnPass) {
  for (const std::string order : {"ee", "ne", "en", "enen"}) {
    SCOPED_TRACE(order);
    compare(
        [&](Studio& s) {
          const VkPipeline pipelines[] = {s.pipeline(kNative), s.pipeline(kEmulated)};
          Recorder recorder(s);
          s.beginPass();
          for (uint32_t i = 0; i < order.size(); ++i) {
            s.band("a capture");
            if (i > 0) s.barrier(kCapture, kCounterWrite, kCapture, kCounterRead);
            recorder.capture(pipelines[order[i] == 'e'], 3, 4 * i, i > 0);
          }
          s.endPass();
        },
        allowing(kCapture, kCounterWrite, kCounterRead));
  }
}

TEST_P(CaptureOrder, ADrawReadsWhatItsOwnPassHasCaptured) {
  constexpr VkFlags kReaders =
      VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_VERTEX_SHADER_BIT;
  constexpr VkFlags kReads = VK_ACCESS_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_SHADER_READ_BIT;
  for (const Recipe& source : {kEmulated, kNative}) {
    compare(
        [&](Studio& s) {
          Recorder recorder(s);
          s.beginPass();
          s.band("captured");
          recorder.capture(s.pipeline(source), 5, 0, false);
          s.barrier(kCapture, kWrites, kReaders, kReads);
          s.band("drawn by the byte count");
          s.use({.vertex = R"(
                   layout(location = 0) in vec4 value;
                   layout(location = 0) out vec4 color;
                   void main() { color = value + uintBitsToFloat(stores[4 * gl_VertexIndex + 2]); })",
                 .geometry = ledger("points")});
          s.bindStores({recorder.captured});
          UNDERPASS_EXT(s, vkCmdDrawIndirectByteCountEXT)
          (s.commands, 1, 0, recorder.counter, 0, 0, sizeof(Vec4));
          s.endPass();
        },
        allowing(kReaders, kWrites, kReads));
  }
}

TEST_P(CaptureOrder, ALaterCaptureOverwritesWhatANativeDrawHasRead) {
  constexpr VkFlags kReaders = VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | kCapture;
  constexpr VkFlags kReads = VK_ACCESS_INDIRECT_COMMAND_READ_BIT | kCounterRead;
  const auto script = [&](bool readsCounter, bool resumes) {
    return [=](Studio& s) {
      Recorder recorder(s);
      VkPipeline emulated = s.pipeline(kEmulated);
      s.beginPass();
      s.band("a native draw between two captures");
      recorder.capture(emulated, 2, 0, false);
      s.barrier(kCapture, kWrites, kReaders, kReads);
      s.use({});
      if (readsCounter) {
        UNDERPASS_EXT(s, vkCmdDrawIndirectByteCountEXT)
        (s.commands, 1, 0, recorder.counter, 0, 0, sizeof(Vec4));
      } else {
        s.draw(4);
      }
      s.barrier(kCapture, kWrites, kReaders, kReads);
      recorder.capture(emulated, 3, 8, resumes);
      s.endPass();
    };
  };
  const Canvas canvas = allowing(kReaders, kWrites, kReads);
  for (const int both : {0, 1, 3}) compare(script(both & 2, both & 1), canvas);
}

// Each letter is a pass, with an emulated or a native draw. In brackets the queries lie inside one.
TEST_P(CaptureOrder, BothQueriesCountEachPrimitiveOnce) {
  for (const std::string passes : {"[e]", "e", "ne", "ene"}) {
    SCOPED_TRACE(passes);
    compare(
        [&](Studio& s) {
          const VkPipeline pipelines[] = {
              s.pipeline(kNative),
              s.pipeline({.geometry = "\n#define LAYERED" + kEmulated.geometry})};
          const VkQueryPool pools[] = {s.queries(kStream, 1),
                                       s.queries(VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT, 1)};
          Recorder recorder(s);
          s.bind(pipelines[0]);  // Lavapipe 22.3 crashes in a query that begins without one.
          const bool isInside = passes[0] == '[';
          uint64_t expected = 0;
          if (isInside) s.beginPass();
          for (VkQueryPool pool : pools) vkCmdBeginQuery(s.commands, pool, 0, 0);
          for (const char kind : isInside ? passes.substr(1, 1) : passes) {
            if (!isInside) s.beginPass();
            s.band("a capture");
            recorder.capture(pipelines[kind == 'e'], 3, 0, false);
            expected += kind == 'e' ? 6 : 3;
            if (isInside) continue;
            s.endPass();
            s.barrier(kCapture, kWrites, kCapture, kWrites);
          }
          for (VkQueryPool pool : pools) vkCmdEndQuery(s.commands, pool, 0);
          if (isInside) s.endPass();
          EXPECT_EQ(s.resultsOf(pools[0], 2), std::vector<uint64_t>(2, expected));
          EXPECT_EQ(s.resultsOf(pools[1], 1), std::vector{expected});
        },
        {.layers = 3});
  }
}

}  // namespace
}  // namespace underpass::test
