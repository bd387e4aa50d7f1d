// Vertices and indices that are out of range, or whose buffer is null.

#include "tests/render/stages/robust_access.h"

namespace underpass::test {
namespace {

class RobustDraws : public RobustTest {
 protected:
  // The vertices' colours, in the order of their columns.
  static std::vector<Vec4> colorsOf(const Script& script, const Stack& stack = robust()) {
    std::vector<Vec4> drawn = perform(stack, [&](Studio& s) {
                                s.beginPass();
                                script(s);
                                s.endPass();
                              }).pixels;
    std::erase(drawn, Vec4{});
    return drawn;
  }
};
UNDERPASS_ON_LAX_DRIVERS(RobustDraws);

// It shows (a.x, a.w, b.x * 10 + b.w), at a column for its vertex and instance. `more` declares
// further attributes, and reads them in `others()`.
Recipe showing(const std::string& more = "uint others() { return 0; }") {
  return {.vertex = more + R"(
    layout(location = 0) in uvec4 a;
    layout(location = 1) in uvec4 b[1];
    layout(location = 0) out vec4 color;
    void main() {
      gl_Position = at(vec2(gl_VertexIndex % 8 + gl_InstanceIndex * 8, 0) + 0.5);
      gl_PointSize = 1;
      uvec4 whole[1] = b;
      color = vec4(a.x + others(), a.w, whole[0].x * 10 + whole[0].w, 1);
    })",
          .bindings = {{0, 24}},
          .attributes = {{0, 0, VK_FORMAT_R32G32_UINT, 0}, {1, 0, VK_FORMAT_R32G32B32A32_UINT, 8}}};
}

void bindSized(Studio& s, uint32_t binding, VkBuffer buffer, VkDeviceSize size) {
  const VkDeviceSize offset = 0;
  vkCmdBindVertexBuffers2(s.commands, binding, 1, &buffer, &offset, &size, nullptr);
}

const std::vector<Vec4> kOneAndAHalf{{1, 1, 36, 1}, {7, 1, 0, 1}, {0, 1, 0, 1}};

TEST_P(RobustDraws, EachAttributeEndsAtTheBoundSize) {
  Recipe dynamic = showing();
  dynamic.dynamic = {VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE};
  dynamic.bindings[0].stride = 0;
  EXPECT_EQ(colorsOf([](Studio& s) {
              s.use(showing());
              bindSized(s, 0, counting(s).handle, 47);
              s.draw(3);
            }),
            kOneAndAHalf);
  EXPECT_EQ(colorsOf([&](Studio& s) {
              s.use(dynamic);
              VkBuffer buffer = counting(s).handle;
              const VkDeviceSize offset = 0, size = 32, stride = 24;
              vkCmdBindVertexBuffers2(s.commands, 0, 1, &buffer, &offset, &size, &stride);
              vkCmdDrawIndirect(
                  s.commands,
                  s.objects.bufferOf(Words{3, 1, 0, 0}, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT).handle,
                  0, 1, 0);
            }),
            kOneAndAHalf);
}

TEST_P(RobustDraws, WithNoAttributeToSpare) {
  EXPECT_EQ(colorsOf([](Studio& s) {
              const uint32_t count = s.objects.owner().instance().limits().maxVertexInputAttributes;
              const std::string rest = std::to_string(count - 2);
              Recipe full = showing("layout(location = 2) in uint rest[" + rest + "];" +
                                    "uint others() { uint all = 0; for (int i = 0; i < " + rest +
                                    "; ++i) all += rest[i] - rest[0]; return all; }");
              for (uint32_t i = 2; i < count; ++i)
                full.attributes.push_back({i, 0, VK_FORMAT_R32_UINT, 0});
              s.use(full);
              bindSized(s, 0, counting(s).handle, 47);
              s.draw(3);
            }),
            kOneAndAHalf);
}

TEST_P(RobustDraws, NullVertexBuffers) {
  Stack unchecked = robust();
  unchecked.settings["DISABLE"] = "robust_buffer_access2";
  for (const Stack& each : {robust(), unchecked}) {
    const std::vector<Vec4> drawn = colorsOf(
        [](Studio& s) {
          s.use(showing());
          s.bindVertices(VK_NULL_HANDLE);
          s.draw(1);
          s.draw(1, 1, 80001);
        },
        each);
    ASSERT_EQ(drawn.size(), 2U);
    // Vulkan lets a format without alpha give 0 or 1 here.
    for (const Vec4& color : drawn) EXPECT_EQ(color, (Vec4{0, color[1] == 1 ? 1.0F : 0, 0, 1}));
  }
}

TEST_P(RobustDraws, Instances) {
  Recipe recipe = showing();
  recipe.bindings.push_back({1, 16, VK_VERTEX_INPUT_RATE_INSTANCE});
  recipe.attributes[1] = {1, 1, VK_FORMAT_R32G32B32A32_UINT, 0};
  for (const uint32_t divisor : {1, 2}) {
    if (divisor > 1 && !onLavapipe()) break;  // SwiftShader has no divisors.
    if (divisor > 1) recipe.divisors = {{1, divisor}};
    for (const bool isIndirect : {false, true}) {
      const std::vector<Vec4> drawn = colorsOf([&](Studio& s) {
        s.use(recipe);
        bindSized(s, 0, counting(s).handle, 24);
        bindSized(s, 1, counting(s).handle, 32);
        const Buffer command =
            s.objects.bufferOf(Words{1, 3, 0, 1}, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
        isIndirect ? vkCmdDrawIndirect(s.commands, command.handle, 0, 1, 0) : s.draw(1, 3, 0, 1);
      });
      EXPECT_EQ(drawn, (std::vector<Vec4>{
                           {1, 1, 58, 1}, {1, 1, divisor > 1 ? 58.0F : 0, 1}, {1, 1, 0, 1}}))
          << "a divisor of " << divisor << (isIndirect ? ", indirect" : "");
    }
  }
}

// The fourth component counts the points in a pixel.
TEST_P(RobustDraws, IndicesPastTheEndAreZero) {
  auto countsOf = [](const std::function<void(Studio&)>& bind) {
    std::vector<float> counts;
    for (const Vec4& color : colorsOf([&](Studio& s) {
           s.use(showing());
           s.bindVertices(counting(s).handle);
           bind(s);
           vkCmdDrawIndexed(s.commands, 5, 1, 0, 0, 0);
         })) {
      counts.push_back(color[3]);
    }
    return counts;
  };
  EXPECT_EQ(countsOf([](Studio& s) { s.bindIndices({1, 2}); }), (std::vector<float>{3, 1, 1}));
  if (!sharedDevice(robust()).instance().offers(VK_KHR_MAINTENANCE_6_EXTENSION_NAME)) return;
  EXPECT_EQ(countsOf([](Studio& s) {
              UNDERPASS_EXT(s, vkCmdBindIndexBuffer2KHR)
              (s.commands, counting(s).handle, 0, 8, VK_INDEX_TYPE_UINT32);
            }),
            (std::vector<float>{3, 1, 1}));
  EXPECT_EQ(
      countsOf([](Studio& s) { vkCmdBindIndexBuffer(s.commands, {}, 0, VK_INDEX_TYPE_UINT16); }),
      std::vector<float>{5});
}

}  // namespace
}  // namespace underpass::test
