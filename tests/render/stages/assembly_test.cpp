// Primitives on their way into a geometry shader, and out of it.

#include "tests/render/stages/studio.h"

namespace underpass::test {
namespace {

using Assembly = StageTest;
UNDERPASS_ON_ALL(Assembly);

constexpr uint32_t kRestart = ~0u;

const char* const kFacingFragment = R"(
  layout(location = 0) flat in vec4 color;
  layout(location = 0) out vec4 result;
  void main() { result = vec4(color.rgb, gl_FrontFacing ? 1 : 16); })";

const char* const kPrimitiveIdFragment = R"(
  layout(location = 0) flat in vec4 color;
  layout(location = 0) out vec4 result;
  void main() { result = vec4(color.rg, gl_PrimitiveID, 1); })";

// Runs of 7, 0, 1, 2, 12 and 4, so that each topology has whole, partial and missing primitives.
std::vector<uint32_t> brokenRuns() {
  return {kRestart, 3,  1,  4,        15, 9,        2,  6,  kRestart, kRestart, 5,
          kRestart, 8,  7,  kRestart, 10, 11,       12, 13, 14,       16,       17,
          18,       19, 20, 21,       22, kRestart, 23, 25, 24,       0};
}

void drawEachWay(Studio& s, VkPrimitiveTopology topology) {
  const std::string name = "topology " + std::to_string(topology);
  vkCmdSetPrimitiveTopology(s.commands, topology);
  vkCmdSetPrimitiveRestartEnable(s.commands, VK_FALSE);
  s.band(name);
  s.draw(23, 2, 3, 5);
  s.band(name + ", one primitive or little more");
  s.draw(6);
  s.band(name + ", indexed");
  s.bindIndices({9, 8, 7, 1, 2, 3, 3, 3, 20, 4, 21, 5, 22, 6, 23}, VK_INDEX_TYPE_UINT16);
  vkCmdDrawIndexed(s.commands, 13, 2, 2, -1, 0);
  vkCmdSetPrimitiveRestartEnable(s.commands, VK_TRUE);
  for (const VkIndexType type :
       {VK_INDEX_TYPE_UINT8_EXT, VK_INDEX_TYPE_UINT16, VK_INDEX_TYPE_UINT32}) {
    s.band(name + ", restart with index type " + std::to_string(type));
    s.bindIndices(brokenRuns(), type);
    vkCmdDrawIndexed(s.commands, brokenRuns().size(), 2, 0, 4, 1);
  }
}

Script listEach(const std::string& input, const std::vector<VkPrimitiveTopology>& topologies) {
  return [=](Studio& s) {
    s.use({.geometry = ledger(input),
           .topology = topologies[0],
           .dynamic = {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY,
                       VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE}});
    s.beginPass();
    for (const VkPrimitiveTopology topology : topologies) drawEachWay(s, topology);
    s.endPass();
  };
}

TEST_P(Assembly, Points) { compare(listEach("points", {VK_PRIMITIVE_TOPOLOGY_POINT_LIST})); }

TEST_P(Assembly, Lines) {
  compare(listEach("lines", {VK_PRIMITIVE_TOPOLOGY_LINE_LIST, VK_PRIMITIVE_TOPOLOGY_LINE_STRIP}));
}

TEST_P(Assembly, LinesWithAdjacency) {
  compare(listEach("lines_adjacency", {VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY,
                                       VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY}));
}

TEST_P(Assembly, Triangles) {
  compare(listEach("triangles",
                   {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
                    VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN}));
}

TEST_P(Assembly, TrianglesWithAdjacency) {
  compare(listEach("triangles_adjacency", {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY,
                                           VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY}));
}

// Strips of every length up to `push.a`, each of which ends after `push.b` vertices.
const char* const kStrips = R"(
  void main() {
    for (int i = 0; i < gl_PrimitiveIDIn % (push.a + 1); ++i) {
      put(PLACE + vec2(gl_PrimitiveIDIn % 5 * 12, 0), colors[0] + vec4(0, 0, 8 * i, 0));
      if (i + 1 == push.b) EndPrimitive();
    }
  })";

void drawStrips(Studio& s, const Recipe& recipe) {
  s.use(recipe);
  s.beginPass();
  for (const int end : {0, 1, 2, 3, 4}) {
    s.band("a strip ends after " + std::to_string(end));
    s.push({8, end});
    s.draw(13, 2);
  }
  s.band("nothing is emitted", true);
  s.push({0, 0});
  s.draw(13);
  s.endPass();
}

TEST_P(Assembly, TriangleStripsKeepWindingOrderAndProvokingVertex) {
  compare([](Studio& s) {
    const std::string source = "#define PLACE vec2(i / 2 * 4, i % 2 * 4)\n" + std::string(kStrips);
    for (const bool last : {false, true}) {
      drawStrips(s,
                 {.geometry = geometryShader("points", "triangle_strip, max_vertices = 8", source),
                  .fragment = kFacingFragment,
                  .lastVertexProvokes = last});
    }
  });
}

TEST_P(Assembly, LineStripsKeepOrderAndProvokingVertex) {
  compare([](Studio& s) {
    const std::string source =
        "#define PLACE vec2(1 + i * 2, 0.5 + gl_PrimitiveIDIn % 3)\n" + std::string(kStrips);
    for (const bool last : {false, true}) {
      drawStrips(s, {.geometry = geometryShader("points", "line_strip, max_vertices = 8", source),
                     .lastVertexProvokes = last});
    }
  });
}

TEST_P(Assembly, InvocationsRunInOrder) {
  compare([](Studio& s) {
    s.use({.geometry = geometryShader("points, invocations = 32", "points, max_vertices = 2", R"(
      void main() {
        vec4 c = vec4(colors[0].rg, gl_InvocationID, 1);
        put(vec2(gl_InvocationID, gl_PrimitiveIDIn) + 0.5, c);
        if (gl_InvocationID % 3 == 0) put(vec2(40 + gl_InvocationID / 8, 0) + 0.5, c);
      })")});
    s.beginPass();
    s.band("invocations");
    s.draw(5, 2);
    s.endPass();
  });
}

TEST_P(Assembly, TheMostVerticesThatMustWork) {
  compare([](Studio& s) {
    s.use({.vertex = "void main() { gl_PointSize = 1; }",
           .geometry = R"(
             layout(points) in;
             layout(triangle_strip, max_vertices = 256) out;
             out gl_PerVertex { vec4 gl_Position; };
             void main() {
               for (int i = 0; i < push.a; ++i) {
                 gl_Position = at(vec2(i / 2 % 64, i % 2 * 2 + i / 128 * 4));
                 EmitVertex();
                 if (i == 127) EndPrimitive();
               }
             })",
           .fragment = "layout(location = 0) out vec4 result; void main() { result = vec4(1); }",
           .bindings = {},
           .attributes = {}});
    s.beginPass();
    s.band("256 vertices");
    s.push({256});
    s.draw(3);
    s.endPass();
  });
}

TEST_P(Assembly, PointSizeAndPrimitiveIdReachTheRasterizer) {
  compare([](Studio& s) {
    s.use({.geometry = geometryShader("points", "points, max_vertices = 1", R"(
             void main() {
               gl_Position = gl_in[0].gl_Position;
               gl_PointSize = gl_in[0].gl_PointSize * (1 + gl_PrimitiveIDIn % 2);
               gl_PrimitiveID = 1000 - gl_PrimitiveIDIn;
               color = colors[0];
               EmitVertex();
             })"),
           .fragment = kPrimitiveIdFragment});
    s.beginPass();
    s.band("sizes 2 and 4");
    s.draw(12);
    s.endPass();
  });
}

TEST_P(Assembly, PrimitiveIdWithoutAGeometryShader) {
  const Outcome reference = compare([](Studio& s) {
    s.use({.fragment = kPrimitiveIdFragment,
           .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
           .dynamic = {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY,
                       VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE}});
    s.beginPass();
    vkCmdSetPrimitiveRestartEnable(s.commands, VK_FALSE);
    vkCmdSetPrimitiveTopology(s.commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    s.band("a spare vertex, and two instances");
    s.draw(4, 2);
    s.band("shared vertices");
    s.bindIndices({0, 1, 2, 2, 1, 3, 2, 3, 4, 4, 3, 5});
    vkCmdDrawIndexed(s.commands, 12, 1, 0, 0, 0);
    s.band("a strip");
    vkCmdSetPrimitiveTopology(s.commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP);
    s.draw(12, 2);
    s.endPass();
  });
  // Both instances drew this pixel as primitive 0.
  EXPECT_EQ(reference.pixels[kWidth + 2], (Vec4{0, 1, 0, 2}));
}

TEST_P(Assembly, AdjacencyWithoutAGeometryShader) {
  compare([](Studio& s) {
    std::vector<Vec4> row(16);
    for (int i = 0; i < 16; ++i) row[i] = {2.0f + 3 * i, 2.5f, 50.0f + i, 1};
    // Only the even vertices are corners, and they zigzag.
    const std::vector<uint32_t> indices = {0, 40, 1,        41, 2,  42, 3,  43, 4,  44,
                                           5, 45, kRestart, 10, 46, 11, 47, 12, 48, 13};
    s.beginPass();
    s.use({.fragment = kFacingFragment,
           .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY,
           .restart = true});
    s.bindIndices(indices);
    s.band("a static topology");
    vkCmdDrawIndexed(s.commands, indices.size(), 1, 0, 0, 0);

    s.use({.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
           .dynamic = {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY}});
    s.bindVertices(s.objects.bufferOf(row, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT).handle);
    for (const VkPrimitiveTopology topology :
         {VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY, VK_PRIMITIVE_TOPOLOGY_LINE_STRIP,
          VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY, VK_PRIMITIVE_TOPOLOGY_LINE_LIST}) {
      s.band("dynamic topology " + std::to_string(topology));
      vkCmdSetPrimitiveTopology(s.commands, topology);
      s.draw(14, 2);
    }
    s.endPass();
  });
}

}  // namespace
}  // namespace underpass::test
