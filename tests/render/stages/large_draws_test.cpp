// Draws that are far larger than the heap could hold at once, with the default settings.

#include <random>

#include "tests/render/stages/patches.h"

namespace underpass::test {
namespace {

// Seed 0 has the sizes that are written here. Any other has up to testScale() times as much.
class LargeDraws : public testing::TestWithParam<uint32_t> {
 protected:
  static uint32_t scaled(uint32_t size) {
    if (GetParam() == 0) return size;
    if (GetParam() == 1) return size * testScale();
    std::mt19937 random(GetParam() * size);
    return size + random() % (size * (testScale() - 1));
  }

  static void compare(const Script& script, const Canvas& canvas = {}) {
    expectSameOutcome(performNatively(script, canvas),
                      perform(stackOf(Platform::PoorLavapipe), script, canvas));
  }
};
INSTANTIATE_TEST_SUITE_P(Seed, LargeDraws, testing::Range(0U, testScale() == 1 ? 1U : 4U));

// The vertex's number chooses a pixel of the whole picture.
constexpr const char* kScattered = R"(
  layout(location = 0) out vec4 color;
  void main() {
    int pixel = gl_VertexIndex / push.b % (64 * 256), corner = gl_VertexIndex % push.b;
    gl_Position = at(vec2(pixel % 64, pixel / 64) + 1.4 * vec2(corner == 1, corner == 2));
    gl_PointSize = 1;
    color = vec4(gl_VertexIndex % 1000, 0, 0, 1);
  })";

void useLoop(Studio& s) {
  s.use({.vertex = kScattered,
         // So many vertices leave room for nothing but their positions.
         .geometry = R"(
           layout(points) in;
           layout(triangle_strip, max_vertices = 256) out;
           layout(location = 0) in vec4 colors[];
           out gl_PerVertex { vec4 gl_Position; };
           void main() {
             for (int i = 0; i < push.a; ++i) {
               gl_Position = gl_in[0].gl_Position + vec4(i / 2 / 32.0, i % 2 / 128.0, 0, 0);
               gl_Position.z = (colors[0].r + gl_PrimitiveIDIn % 7) / 1024;
               EmitVertex();
             }
           })",
         .fragment = R"(
           layout(location = 0) out vec4 result;
           void main() { result = vec4(1 + round(1024 * gl_FragCoord.z)); })",
         .attributes = {}});
  s.band("the whole picture");
  s.push({4, 1});
}

VkBuffer commandsOf(Studio& s, const auto& commands) {
  return s.objects.bufferOf(commands, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT).handle;
}

TEST_P(LargeDraws, OfAShaderThatDeclaresFarMoreThanItEmits) {
  compare([](Studio& s) {
    useLoop(s);
    s.beginPass();
    s.draw(scaled(65'537));
    s.endPass();
  });
}

TEST_P(LargeDraws, InOneIndirectMultiDraw) {
  compare([](Studio& s) {
    std::vector<VkDrawIndirectCommand> commands(scaled(200));
    for (uint32_t i = 0; i < commands.size(); ++i) commands[i] = {400, 1, 400 * i, 0};
    useLoop(s);
    s.beginPass();
    vkCmdDrawIndirect(s.commands, commandsOf(s, commands), 0, commands.size(), sizeof(commands[0]));
    s.endPass();
  });
}

TEST_P(LargeDraws, InManyDrawsOfOnePass) {
  compare([](Studio& s) {
    useLoop(s);
    s.beginPass();
    for (uint32_t i = 0, draws = scaled(150); i < draws; ++i) s.draw(1000, 1, 1000 * i);
    s.endPass();
  });
}

TEST_P(LargeDraws, IndirectAndRecordedOnce) {
  compare([](Studio& s) {
    useLoop(s);
    s.beginPass();
    vkCmdDrawIndirect(s.commands, commandsOf(s, std::vector{scaled(40'000), 1U, 0U, 0U}), 0, 1, 0);
    s.endPass();
    s.flush(2);
  });
}

TEST_P(LargeDraws, ToTheFacesOfACube) {
  compare(
      [](Studio& s) {
        s.use({.vertex = kScattered,
               .geometry = geometryShader("triangles", "triangle_strip, max_vertices = 18", R"(
                 void main() {
                   for (int face = 0; face < 6; ++face) {
                     if ((int(colors[0].r) + face) % 11 != 0) continue;
                     for (int i = 0; i < 3; ++i) {
                       gl_Position = gl_in[i].gl_Position;
                       gl_Layer = face;
                       color = colors[0];
                       EmitVertex();
                     }
                     EndPrimitive();
                   }
                 })"),
               .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
               .attributes = {}});
        s.band("the whole picture");
        s.push({0, 3});
        s.beginPass();
        s.draw(3 * scaled(938'000));
        s.endPass();
      },
      {.layers = 6});
}

// The reference has the number from the vertex shader, since lavapipe's own starts anew too often.
TEST_P(LargeDraws, WithOnlyPrimitiveIdToEmulate) {
  const auto showing = [](const std::string& id) {
    return [=](Studio& s) {
      std::string vertex = kScattered;
      vertex.replace(vertex.find("% 1000"), 6, "/ 3");
      s.use({.vertex = vertex,
             .fragment = R"(
               layout(location = 0) flat in vec4 color;
               layout(location = 0) out vec4 result;
               void main() { result = vec4(1 + )" +
                         id + " % 1001); }",
             .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
             .attributes = {}});
      s.band("the whole picture");
      s.push({0, 3});
      s.beginPass();
      s.draw(3 * scaled(1'000'000));
      s.endPass();
    };
  };
  expectSameOutcome(performNatively(showing("int(color.r)")),
                    perform(stackOf(Platform::PoorLavapipe), showing("gl_PrimitiveID")));
}

TEST_P(LargeDraws, WithRestartsInAMultiDraw) {
  compare([](Studio& s) {
    std::vector<uint32_t> indices(100'000);
    for (uint32_t i = 0; i < indices.size(); ++i) indices[i] = i % 5 == 4 ? ~0U : i;
    std::vector<VkDrawIndexedIndirectCommand> commands(scaled(42));
    for (size_t i = 0; i < commands.size(); ++i)
      commands[i] = {100'000, 1, 0, static_cast<int>(i), 0};
    s.use({.vertex = kScattered,
           .geometry = geometryShader("lines_adjacency", "points, max_vertices = 1", R"(
             void main() {
               gl_Position = gl_in[3].gl_Position + vec4(0.5 / 32, 0.5 / 128, 0, 0);
               gl_PointSize = 1;
               color = colors[0];
               EmitVertex();
             })"),
           .topology = VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY,
           .restart = true,
           .attributes = {}});
    vkCmdBindIndexBuffer(s.commands,
                         s.objects.bufferOf(indices, VK_BUFFER_USAGE_INDEX_BUFFER_BIT).handle, 0,
                         VK_INDEX_TYPE_UINT32);
    s.band("the whole picture");
    s.push({0, 1});
    s.beginPass();
    vkCmdDrawIndexedIndirect(s.commands, commandsOf(s, commands), 0, commands.size(),
                             sizeof(commands[0]));
    s.endPass();
  });
}

// The picture is the same at any level, and lavapipe 22.3 goes wrong past 65,535 vertices.
void expectPatches(uint32_t patches, int varyings) {
  const auto atLevel = [&](const char* level) {
    const std::string array = "vec4 more[" + std::to_string(varyings) + "];";
    Recipe recipe = tiles("quads", level);
    recipe.vertex = kScattered;
    recipe.evaluation = "layout(quads) in; layout(location = 0) out " + array + R"(
      layout(location = 0) patch in vec4 sum;
      void main() {
        gl_Position = at(2 * (vec2(int(sum.r) % 32, int(sum.r) / 32) + gl_TessCoord.xy));
        for (int i = 0; i < more.length(); ++i) more[i] = sum + i;
      })";
    recipe.fragment = "layout(location = 0) flat in " + array + R"(
      layout(location = 0) out vec4 result;
      void main() { result = vec4(0); for (int i = 0; i < more.length(); ++i) result += more[i]; })";
    recipe.patchSize = 1;
    recipe.attributes = {};
    return [=](Studio& s) {
      s.use(recipe);
      s.band("the whole picture");
      s.push({0, 1});
      s.beginPass();
      s.draw(patches);
      s.endPass();
    };
  };
  expectSameOutcome(performNatively(atLevel("1")),
                    perform(stackOf(Platform::PoorLavapipe), atLevel("64")));
}

TEST_P(LargeDraws, OfPatchesWithFourVaryings) { expectPatches(scaled(676), 4); }
TEST_P(LargeDraws, OfPatchesWithOne) { expectPatches(scaled(4096), 1); }

}  // namespace
}  // namespace underpass::test
