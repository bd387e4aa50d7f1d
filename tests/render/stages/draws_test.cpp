// Each kind of draw, and the vertex fetch that the layer does in the driver's place.

#include "tests/render/stages/studio.h"

namespace underpass::test {
namespace {

using Draws = StageTest;
UNDERPASS_ON_ALL(Draws);
using ExtendedDraws = StageTest;
UNDERPASS_ON_LAVAPIPE(ExtendedDraws);

constexpr VkBufferUsageFlags kVertices = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;

Recipe strips() {
  return {.geometry = ledger("triangles"),
          .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
          .restart = true};
}

// Four draws, one of which has no primitive, from byte 4 with a stride of 24. Byte 0 has the
// count 3.
std::vector<int32_t> arguments(bool indexed) {
  if (indexed)
    return {3, 9, 2, 0, 3, 1, 0, 2, 1, 0, 0, 0, 0, 5, 1, 5, -1, 7, 0, 13, 1, 0, 50, 0, 0};
  return {3, 9, 2, 4, 1, 0, 0, 7, 0, 0, 0, 0, 0, 5, 1, 20, 7, 0, 0, 12, 1, 40, 0, 0, 0};
}

// Lavapipe 22.3 misreads the indices of an indirect draw if they are bound at an offset. So the
// reference draws directly.
TEST_P(Draws, Indirect) {
  const auto drawAll = [](Studio& s, bool directly) {
    s.use(strips());
    s.bindIndices({9, 8, 7, 6, ~0u, 1, 2, 3, 4, 5, 30, 31, 32}, VK_INDEX_TYPE_UINT16);
    s.beginPass();
    for (const bool indexed : {false, true}) {
      const std::vector<int32_t> words = arguments(indexed);
      VkBuffer buffer = s.objects.bufferOf(words, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT).handle;
      for (const uint32_t count : {0, 1, 4}) {
        s.band(std::to_string(count) + (indexed ? " indexed" : " plain"), count == 0);
        if (!directly) {
          // A lone draw's stride means nothing, so a read of a second command would fault.
          const uint32_t stride = count == 1 ? 0xFFFF'0000 : 24;
          (indexed ? vkCmdDrawIndexedIndirect : vkCmdDrawIndirect)(s.commands, buffer, 4, count,
                                                                   stride);
          continue;
        }
        for (size_t i = 0; i < count; ++i) {
          const int32_t* w = &words[1 + 6 * i];
          indexed ? vkCmdDrawIndexed(s.commands, w[0], w[1], w[2], w[3], w[4])
                  : s.draw(w[0], w[1], w[2], w[3]);
        }
      }
    }
    s.band("direct draws of nothing", true);
    s.draw(0);
    s.draw(9, 0);
    s.draw(2);
    s.endPass();
  };
  expectSameOutcome(performNatively([&](Studio& s) { drawAll(s, true); }),
                    perform(stack(), [&](Studio& s) { drawAll(s, false); }));
}

// Lavapipe does not restart PrimitiveId within a multi-draw, so the reference draws indirectly.
TEST_P(ExtendedDraws, CountsMultiDrawsAndDrawParameters) {
  bool isReference = true;
  const Script script = [&](Studio& s) {
    Recipe recipe = strips();
    recipe.vertex = R"(
      layout(location = 0) in vec4 value;
      layout(location = 0) out vec4 color;
      void main() {
        gl_Position = vec4(0);
        color = vec4(value.z, gl_InstanceIndex + 32 * gl_BaseInstance, gl_BaseVertex + 64 * gl_DrawID, 1);
      })";
    s.use(recipe);
    const Buffer indices = s.objects.bufferOf<uint16_t>({9, 8, 7, 6, 20, 1, 2, 3, 4, 5, 30, 31, 32},
                                                        VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
    vkCmdBindIndexBuffer(s.commands, indices.handle, 0, VK_INDEX_TYPE_UINT16);
    s.beginPass();
    for (const bool indexed : {false, true}) {
      VkBuffer buffer =
          s.objects.bufferOf(arguments(indexed), VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT).handle;
      for (const uint32_t most : {1, 4}) {
        s.band("at most " + std::to_string(most) + (indexed ? " indexed" : " plain"));
        (indexed ? vkCmdDrawIndexedIndirectCount : vkCmdDrawIndirectCount)(s.commands, buffer, 4,
                                                                           buffer, 0, most, 24);
      }
    }
    const Buffer spelledOut =
        s.objects.bufferOf<uint32_t>({9, 2, 4, 3, 5, 2, 20, 3, 9, 2, 0, 3, 3, 5, 2, 5, 11, 3},
                                     VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    s.band("multi-draw");
    const VkMultiDrawInfoEXT plain[] = {{4, 9}, {20, 5}};
    isReference ? vkCmdDrawIndirect(s.commands, spelledOut.handle, 0, 2, 16)
                : UNDERPASS_EXT(s, vkCmdDrawMultiEXT)(s.commands, 2, plain, 2, 3, sizeof(plain[0]));
    s.band("indexed multi-draw");
    const VkMultiDrawIndexedInfoEXT indexed[] = {{0, 9, 3}, {5, 5, 11}};
    isReference ? vkCmdDrawIndexedIndirect(s.commands, spelledOut.handle, 32, 2, 20)
                : UNDERPASS_EXT(s, vkCmdDrawMultiIndexedEXT)(s.commands, 2, indexed, 2, 3,
                                                             sizeof(indexed[0]), nullptr);
    s.endPass();
  };
  const Outcome expected = performNatively(script);
  isReference = false;
  expectSameOutcome(expected, perform(stack(), script));
}

TEST(DrawCounts, WithOnlyDrawParametersEmulated) {
  const Script script = [](Studio& s) {
    s.use({.vertex = R"(
             layout(location = 0) in vec4 value;
             layout(location = 0) out vec4 color;
             void main() {
               gl_Position = at(value.xy);
               gl_PointSize = 2;
               color = vec4(gl_DrawID, gl_BaseInstance, gl_BaseVertex, 1);
             })"});
    const std::vector<uint32_t> indices{9, 8, 7, 6, 20, 1, 2, 3, 4, 5, 30, 31, 32};
    vkCmdBindIndexBuffer(s.commands,
                         s.objects.bufferOf(indices, VK_BUFFER_USAGE_INDEX_BUFFER_BIT).handle, 0,
                         VK_INDEX_TYPE_UINT32);
    s.beginPass();
    for (const bool indexed : {false, true}) {
      VkBuffer buffer =
          s.objects.bufferOf(arguments(indexed), VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT).handle;
      for (const uint32_t most : {1, 2, 4}) {
        s.band("at most " + std::to_string(most) + (indexed ? " indexed" : " plain"));
        (indexed ? vkCmdDrawIndexedIndirectCount : vkCmdDrawIndirectCount)(s.commands, buffer, 4,
                                                                           buffer, 0, most, 24);
      }
    }
    s.endPass();
  };
  const Stack stack{
      .hide = "draw_parameters", .synchronizationValidation = true, .stageFeatures = true};
  expectSameOutcome(performNatively(script), perform(stack, script));
}

TEST_P(ExtendedDraws, ConditionalRenderingSkipsSideEffectsToo) {
  compare([](Studio& s) {
    s.use({.geometry = geometryShader("points", "points, max_vertices = 1", R"(
      void main() { atomicAdd(stores[0], 1); put(vec2(gl_PrimitiveIDIn, 0) + 0.5, colors[0]); })")});
    const Buffer flags =
        s.objects.bufferOf<uint32_t>({0, 7}, VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT);
    for (uint32_t i = 0; i < 8; ++i) {
      const bool set = i & 1, inverted = i & 2, inside = i & 4;
      const VkConditionalRenderingBeginInfoEXT condition{
          VK_STRUCTURE_TYPE_CONDITIONAL_RENDERING_BEGIN_INFO_EXT, nullptr, flags.handle,
          set ? 4u : 0u, inverted};
      s.freshStores(2).bytes[4] = std::byte{1};  // So that a skipped draw's buffer is not blank.
      s.band("case " + std::to_string(i), set == inverted);
      if (inside) s.beginPass();
      UNDERPASS_EXT(s, vkCmdBeginConditionalRenderingEXT)(s.commands, &condition);
      if (!inside) s.beginPass();
      s.draw(5);
      if (!inside) s.endPass();
      UNDERPASS_EXT(s, vkCmdEndConditionalRenderingEXT)(s.commands);
      if (inside) s.endPass();
    }
  });
}

TEST_P(Draws, ReadWhatADispatchHasJustWritten) {
  const Script script = [](Studio& s) {
    const Buffer data =
        s.output(128, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | kVertices |
                          VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    vkCmdBindPipeline(s.commands, VK_PIPELINE_BIND_POINT_COMPUTE, s.computePipeline(R"(
      void main() {
        stores[0] = push.a;
        stores[1] = 1;
        stores[2] = 16;
        for (int i = 0; i < 16; ++i) {
          stores[16 + i] = (i * push.a) % 16;
          stores[64 + 4 * i + 2] = floatBitsToUint(float(i + push.a));
        }
      })"));
    s.bindStores(data, VK_PIPELINE_BIND_POINT_COMPUTE);
    s.use(strips());
    s.bindVertices(data.handle, 256);
    vkCmdBindIndexBuffer(s.commands, data.handle, 0, VK_INDEX_TYPE_UINT32);
    constexpr VkPipelineStageFlags kReaders =
        VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_VERTEX_INPUT_BIT;
    // The second dispatch also needs its pipeline, set and constants to have survived a pass.
    for (const int count : {7, 13}) {
      s.band(std::to_string(count) + " indices");
      s.push({count});
      vkCmdDispatch(s.commands, 1, 1, 1);
      s.barrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT, kReaders,
                VK_ACCESS_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_INDEX_READ_BIT |
                    VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT);
      s.beginPass();
      vkCmdDrawIndexedIndirect(s.commands, data.handle, 0, 1, 0);
      s.endPass();
      s.barrier(kReaders, 0, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT);
    }
  };
  compare(script);
}

TEST_P(Draws, StaticFormatsAtOddOffsets) {
  compare([](Studio& s) {
    std::vector<uint8_t> bytes(256);
    for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = i * 37;
    VkBuffer buffer = s.objects.bufferOf(bytes, kVertices).handle;
    s.use({.vertex = R"(
             layout(location = 0) in uvec2 a;
             layout(location = 3) in vec4 b;
             layout(location = 7) in mat2 c;
             layout(location = 0) out vec4 color;
             void main() {
               gl_Position = vec4(0);
               gl_PointSize = 1;
               color = vec4(a.x + 256 * a.y, dot(b, vec4(1, 2, 4, 8)), c[0].y + 3 * c[1].x, 1);
             })",
           .geometry = ledger("points"),
           .bindings = {{0, 3}, {2, 6, VK_VERTEX_INPUT_RATE_INSTANCE}, {5, 0}},
           .attributes = {{0, 0, VK_FORMAT_R8G8_UINT, 1},
                          {3, 2, VK_FORMAT_R16G16_SNORM, 2},
                          {7, 5, VK_FORMAT_R8G8_UNORM, 3},
                          {8, 5, VK_FORMAT_B8G8R8A8_UNORM, 0}}});
    s.bindVertices(buffer, 1, 0);
    s.bindVertices(buffer, 10, 2);
    s.bindVertices(buffer, 40, 5);
    s.beginPass();
    s.band("three bindings");
    s.draw(20, 3, 1, 2);
    s.endPass();
  });
}

TEST_P(ExtendedDraws, Divisors) {
  compare([](Studio& s) {
    s.beginPass();
    s.use({.geometry = ledger("points"),
           .bindings = {{0, sizeof(Vec4), VK_VERTEX_INPUT_RATE_INSTANCE}},
           .divisors = {{0, 3}}});
    s.band("a static divisor");
    s.draw(2, 7, 0, 2);
    s.use({.geometry = ledger("points"), .dynamic = {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT}});
    for (const uint32_t divisor : {0, 1, 2}) {
      s.band("divisor " + std::to_string(divisor));
      const VkVertexInputBindingDescription2EXT binding{
          VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT,
          nullptr,
          0,
          32,
          VK_VERTEX_INPUT_RATE_INSTANCE,
          divisor};
      const VkVertexInputAttributeDescription2EXT attribute{
          VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT, nullptr, 0, 0,
          VK_FORMAT_R32G32B32_SFLOAT};
      UNDERPASS_EXT(s, vkCmdSetVertexInputEXT)(s.commands, 1, &binding, 1, &attribute);
      s.draw(2, 5, 0, 3);
    }
    s.endPass();
  });
}

TEST_P(ExtendedDraws, FetchesOutOfRangeGiveZeros) {
  const Script script = [](Studio& s) {
    s.use({.geometry = ledger("points")});
    s.bindVertices(s.objects.bufferOf(std::vector<Vec4>(4, {1, 2, 3, 4}), kVertices).handle, 16);
    s.beginPass();
    s.band("past the end");
    s.draw(8);
    s.band("far past the end");
    s.bindIndices({0, 2, 3, 1000, 0x400000, 1});
    vkCmdDrawIndexed(s.commands, 6, 1, 0, 0, 0);
    s.endPass();
  };
  const Outcome reference = performNatively(script, {}, true);
  EXPECT_EQ(reference.pixels[2], (Vec4{2, 0, 3, 1}));
  EXPECT_EQ(reference.pixels[3], (Vec4{3, 0, 0, 1}));
  Stack robust = stack();
  robust.robust = true;
  expectSameOutcome(reference, perform(robust, script));
}

}  // namespace
}  // namespace underpass::test
