// Interfaces between the stages, side effects, and random shaders and draws.

#include <random>

#include "tests/render/stages/studio.h"

namespace underpass::test {
namespace {

using Shaders = StageTest;
UNDERPASS_ON_ALL(Shaders);
using RicherShaders = StageTest;
UNDERPASS_ON_LAVAPIPE(RicherShaders);
using BothStages = StageTest;
UNDERPASS_ON(BothStages, Platform::OwnTessellation, Platform::Played);

constexpr auto kStrip = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP;

Script drawing(const Recipe& recipe, uint32_t vertices) {
  return [=](Studio& s) {
    s.use(recipe);
    s.beginPass();
    s.band("the draw");
    s.push({1, 2});
    s.draw(vertices);
    s.endPass();
  };
}

TEST_P(Shaders, BlocksArraysStructsMatricesAndComponents) {
  const std::string types = R"(
    struct Pair { vec2 a; int b[2]; };
    #define MEMBERS FLAT mat2x3 matrix; FLAT Pair pair; FLAT float list[3];
  )";
  const Recipe recipe{.vertex = "#define FLAT" + types + R"(
        layout(location = 0) in vec4 value;
        layout(location = 0) out Block { MEMBERS } block;
        layout(location = 9, component = 0) out vec2 low;
        layout(location = 9, component = 3) out float high;
        void main() {
          int n = gl_VertexIndex;
          gl_Position = at(value.xy);
          block.matrix = mat2x3(n, 2, 3, 4, 5 * n, 6);
          block.pair = Pair(value.zx, int[](-n, n * n));
          for (int i = 0; i < 3; ++i) block.list[(i + push.a) % 3] = n + 10 * i;
          low = value.yz;
          high = 7 * n;
        })",
                      .geometry = "#define FLAT" + types + R"(
        layout(triangles) in;
        layout(triangle_strip, max_vertices = 3) out;
        layout(constant_id = 0) const uint kScale = 1;
        layout(location = 0) in Block { MEMBERS } blocks[];
        layout(location = 9, component = 0) in vec2 low[];
        layout(location = 9, component = 3) in float high[];
        layout(location = 1) out Block { MEMBERS } block;
        layout(location = 0, component = 1) out vec3 rest;
        void corner(int i) {
          int other = (i + push.b) % 3;
          gl_Position = gl_in[i].gl_Position;
          block.matrix = blocks[other].matrix;
          block.matrix[push.a][push.b] += kScale;
          block.pair = blocks[i].pair;
          block.list = blocks[other].list;
          rest = vec3(low[other], high[i]);
          EmitVertex();
        }
        void main() { corner(0); corner(1); corner(2); })",
                      .fragment = "#define FLAT flat" + types + R"(
        layout(location = 1) in Block { MEMBERS } block;
        layout(location = 0, component = 1) flat in vec3 rest;
        layout(location = 0) out vec4 result;
        void main() {
          result = vec4(block.matrix * vec2(1, 3) + 2 * rest, 1);
          result.rg += block.pair.a + vec2(block.pair.b[0], block.pair.b[1]);
          result.b += block.list[0] + 3 * block.list[1] + 5 * block.list[2];
        })",
                      .topology = kStrip,
                      .constant = 40,
                      .spirvMinor = 5};
  compare(drawing(recipe, 12));
}

TEST_P(Shaders, InterpolationFollowsTheQualifiers) {
  compare(drawing({.geometry = geometryShader("points", "triangle_strip, max_vertices = 4", R"(
                     layout(location = 1) noperspective out float linear;
                     void main() {
                       for (int i = 0; i < 4; ++i) {
                         gl_Position = at(vec2(i / 2 * 32, i % 2 * 8)) * (1 + i / 2);
                         color = colors[0] / 100 + vec4(i / 2, i % 2, 0, 1);
                         linear = i / 2;
                         EmitVertex();
                       }
                     })"),
                   .fragment = R"(
                     layout(location = 0) in vec4 color;
                     layout(location = 1) noperspective in float linear;
                     layout(location = 0) out vec4 result;
                     void main() { result = vec4(color.rg, linear, 1); })"},
                  1));
}

TEST_P(Shaders, StoresAndAtomicsHappenOncePerInvocation) {
  const Outcome reference = compare(
      [](Studio& s) {
        Recipe recipe{
            .vertex = R"(
                    layout(location = 0) in vec4 value;
                    layout(location = 0) out vec4 color;
                    void main() {
                      atomicAdd(stores[0], 1);
                      gl_Position = color = value;
                      gl_PointSize = 1;
                    })",
            .geometry = geometryShader("points, invocations = 3", "points, max_vertices = 4", R"(
                    void main() {
                      atomicAdd(stores[1], 1);
                      for (int i = 0; i < gl_InvocationID * 2; ++i) {
                        put(vec2(gl_PrimitiveIDIn, i) + 0.5, colors[0]);
                        atomicAdd(stores[2], 1);
                      }
                    })"),
            .dynamic = {VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE}};
        s.use(recipe);
        s.beginPass();
        for (const bool discard : {false, true}) {
          s.band(discard ? "discarded" : "drawn", discard);
          s.freshStores(3);
          vkCmdSetRasterizerDiscardEnable(s.commands, discard);
          s.draw(35, 2);
        }
        s.endPass();
      },
      {.layers = 2});
  for (const auto& stores : reference.buffers)
    EXPECT_EQ(stores, (std::vector<uint32_t>{70, 210, 420}));
}

TEST_P(RicherShaders, Doubles) {
  compare(drawing({.vertex = R"(
                     layout(location = 0) in vec4 value;
                     layout(location = 0) out dvec3 wide;
                     layout(location = 2) out double small;
                     void main() {
                       gl_Position = at(value.xy);
                       gl_PointSize = 1;
                       wide = dvec3(value.xyz) + 1e12lf;
                       small = 1e12lf;
                     })",
                   .geometry = R"(
                     layout(points) in;
                     layout(points, max_vertices = 1) out;
                     layout(location = 0) in dvec3 wide[];
                     layout(location = 2) in double small[];
                     layout(location = 0) out dvec2 pair;
                     void main() {
                       gl_Position = gl_in[0].gl_Position;
                       gl_PointSize = 2;
                       pair = dvec2(wide[0].z + wide[0].x - small[0], small[0]);
                       EmitVertex();
                     })",
                   .fragment = R"(
                     layout(location = 0) flat in dvec2 pair;
                     layout(location = 0) out vec4 result;
                     void main() { result = vec4(pair.x - pair.y, 0, 0, 1); })"},
                  8));
}

TEST_P(BothStages, GeometryAfterTessellation) {
  const Recipe recipe{.control = R"(
                        layout(vertices = 3) out;
                        layout(location = 0) in vec4 colors[];
                        layout(location = 0) out vec4 corners[];
                        void main() {
                          corners[gl_InvocationID] = colors[gl_InvocationID];
                          gl_TessLevelOuter = float[](1, 1, 1, 1);
                          gl_TessLevelInner = float[](1, 1);
                        })",
                      .evaluation = R"(
                        layout(triangles) in;
                        layout(location = 0) in vec4 corners[];
                        layout(location = 0) out vec4 color;
                        void main() {
                          gl_Position = vec4(0);
                          color = mat3x4(corners[0], corners[1], corners[2]) * gl_TessCoord;
                          color.g = gl_PrimitiveID;
                        })",
                      .geometry = geometryShader("triangles", "points, max_vertices = 1", R"(
                        void main() {
                          put(vec2(colors[0].g, 0) + 0.5,
                              colors[0] + 2 * colors[1] + 4 * colors[2]);
                        })"),
                      .topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST};
  compare(drawing(recipe, 12));
}

class RandomSource {
 public:
  explicit RandomSource(uint32_t seed) : random_(seed) {}

  uint32_t below(uint32_t limit) { return random_() % limit; }

  std::string statement(int depth) {
    const uint32_t kind = below(depth ? 8 : 3);
    const std::string n = std::to_string(2 + below(3));
    if (kind < 2) return "emit();";
    if (kind == 2) return "if (roll(" + n + ") == 0) EndPrimitive(); emit();";
    if (kind == 3) return "if (roll(8) == 0) return;";
    const std::string first = statement(depth - 1);
    const std::string second = statement(depth - 1);
    if (kind == 4) return "if (roll(" + n + ") == 0) {" + first + "} else {" + second + "}";
    if (kind == 5) return "switch (roll(3)) { case 0:" + first + " case 1:" + second + " break; }";
    return "for (uint i = roll(" + n + "); i > 0; --i) {" + first + "if (roll(4) == 0) break;" +
           second + "}";
  }

 private:
  std::mt19937 random_;
};

TEST_P(Shaders, RandomShadersAndDraws) {
  struct Input {
    const char* layout;
    VkPrimitiveTopology first, last;
  };
  constexpr Input kInputs[] = {
      {"points", VK_PRIMITIVE_TOPOLOGY_POINT_LIST, VK_PRIMITIVE_TOPOLOGY_POINT_LIST},
      {"lines", VK_PRIMITIVE_TOPOLOGY_LINE_LIST, VK_PRIMITIVE_TOPOLOGY_LINE_STRIP},
      {"triangles", VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN},
      {"lines_adjacency", VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY,
       VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY},
      {"triangles_adjacency", VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY,
       VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY}};
  // Each output with places for its vertices on which all rasterizers agree.
  constexpr const char* kOutputs[][2] = {{"points", "vec2(n, y) + 0.5"},
                                         {"line_strip", "vec2(1 + 2 * n, y + 0.5)"},
                                         {"triangle_strip", "vec2(n / 2 * 2, y + n % 2 * 2)"}};
  for (uint32_t seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    compare([&](Studio& s) {
      RandomSource random(seed);
      const Input& input = kInputs[seed % 5];
      const auto& [output, place] = kOutputs[seed % 3];
      std::string source = "#define PLACE " + std::string(place) + R"(
        uint state;
        int n = 0, y;
        uint roll(uint limit) { state = state * 1664525 + 1013904223; return (state >> 16) % limit; }
        void emit() {
          if (n == 16) return;
          put(PLACE + vec2(gl_PrimitiveIDIn % 2 * 30, 0), colors[roll(gl_in.length())] + vec4(0, 0, n, 0));
          ++n;
        }
        void main() {
          state = uint(colors[0].b) * 977 + gl_InvocationID;
          y = int(roll(6));
          emit(); emit();)";
      for (int i = 0; i < 4; ++i) source += random.statement(2);
      s.use({.geometry = geometryShader(
                 input.layout + (", invocations = " + std::to_string(1 + random.below(3))),
                 output + std::string(", max_vertices = 16"), source + "}"),
             .topology = input.first,
             .restart = true,
             .dynamic = {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY}});
      s.beginPass();
      for (int draw = 0; draw < 16; ++draw) {
        const uint32_t topology = input.first + random.below(input.last - input.first + 1);
        vkCmdSetPrimitiveTopology(s.commands, static_cast<VkPrimitiveTopology>(topology));
        s.band("topology " + std::to_string(topology));
        std::vector<uint32_t> indices(30 + random.below(40));
        for (uint32_t& index : indices) index = random.below(12) ? random.below(200) : ~0u;
        const uint32_t instances = 1 + random.below(3);
        const uint32_t first = random.below(8);
        s.bindIndices(indices, random.below(2) ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
        if (draw % 2) {
          vkCmdDrawIndexed(s.commands, indices.size() - first, instances, first, draw, first);
        } else {
          s.draw(indices.size(), instances, first, draw);
        }
      }
      s.endPass();
    });
  }
}

}  // namespace
}  // namespace underpass::test
