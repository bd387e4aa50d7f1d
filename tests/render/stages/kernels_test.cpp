// What a shader must keep, and lose, on its way to compute.

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "tests/layer/messages.h"
#include "tests/render/stages/studio.h"
#include "tests/support/compare.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace underpass::test {
namespace {

class Kernels : public StageTest {
 protected:
  static Stack forScenes() {
    Stack changed = stack();
    changed.stageFeatures = false;
    return changed;
  }
};
UNDERPASS_ON_ALL(Kernels);

Shader passThrough(const std::string& qualifier = "", const GlslOptions& options = {}) {
  return glslShader(Stage::Geometry,
                    R"(
    layout(triangles) in;
    layout(triangle_strip, max_vertices = 3) out;
    layout(location = 0) in vec4 colors[];
    layout(location = 0) out vec4 color;)" +
                        qualifier +
                        R"(
    void main() {
      for (int i = 0; i < 3; ++i) {
        gl_Position = gl_in[i].gl_Position;
        color = colors[i];
        EmitVertex();
      }
    })",
                    options);
}

// Triangles that do not overlap, at uneven depths, with uneven numbers as their distances.
std::vector<Vertex> unevenTriangles() {
  std::mt19937 random(1);
  const auto uneven = [&] { return 0.3f + static_cast<float>(random() % 10000) / 25013; };
  std::vector<Vertex> vertices;
  for (int y = 4; y < 56; y += 8) {
    for (int x = 4; x < 56; x += 8) {
      for (const auto& [right, down] : {std::pair(0, 0), {6, 0}, {0, 6}}) {
        Distances numbers;
        std::ranges::generate(numbers, uneven);
        vertices.push_back(vertexAt(x + right, y + down, numbers, kRed, uneven()));
      }
    }
  }
  return vertices;
}

TEST_P(Kernels, InvariantPositionsAgreeWithAVertexShadersAndWithEachOther) {
  const std::string declarations = R"(
    mat4 matrix(vec4 v) {
      return mat4(1, 0, v.x / 7, 0, 0, 1, v.y / 9, 0, 0, 0, v.z, 0, 0, 0, v.w / 3, 1);
    }
    void scale(inout vec4 p, float by) { p.z = p.z * by * 2.54 / 3.1; }
    vec4 a = lowDistances, b = highDistances, p = position;)";
  for (const char* position :
       {"gl_Position = matrix(a) * matrix(b) * matrix(a.wzyx) * vec4(p.xy, p.z * b.x * 2.54, 1);",
        "for (int i = 0; i < 2; ++i) scale(p, a[i]); gl_Position = p + vec4(0, 0, a.z * b.z, 0);",
        "p.z = mix(normalize(a).x, dot(a, b) / 2, b.x) * pow(a.y, 2) + fma(a.x, b.y, 0.1) / 3;"
        "p.z += length(b) * 0.1 * smoothstep(0.1, 0.9, a.z); gl_Position = p;"}) {
    SCOPED_TRACE(position);
    const auto vertexWith = [&](const std::string& color) {
      return vertexShader(
          fmt::format("{} void main() {{ outColor = {}; {} }}", declarations, color, position),
          "invariant gl_Position;");
    };
    const Shader plain = vertexWith("color");
    const Shader busier = vertexWith("vec4((matrix(a) * matrix(b))[2].z * a.x * 2.54, b.xy, 1)");
    const Shader byId = fragmentShader("void main() { outColor = vec4(gl_PrimitiveID, 0, 0, 1); }");
    const auto equal = [](std::vector<Shader> shaders) {
      return Draw{.shaders = std::move(shaders),
                  .vertices = unevenTriangles(),
                  .depthCompare = VK_COMPARE_OP_EQUAL};
    };
    const Picture picture =
        renderOn(forScenes(),
                 {.draws = {{.shaders = {plain, fragmentShader()}, .vertices = unevenTriangles()},
                            equal({plain, passThrough("invariant gl_Position;"), fragmentShader()}),
                            equal({busier, passThrough(), fragmentShader()}),
                            equal({plain, byId})}});
    std::map<float, int> samplesByPasses;
    for (const Sample& sample : picture.samples) {
      if (sample.drawn()) ++samplesByPasses[sample.color[3]];
    }
    EXPECT_GT(samplesByPasses[4], 500);
    EXPECT_EQ(samplesByPasses.size(), 1u) << testing::PrintToString(samplesByPasses);
  }
}

// Positions are often stored so, and invariance needs every bit of them.
TEST_P(Kernels, NormalizedAttributesHaveTheDriversOwnLastBits) {
  std::vector<uint32_t> words(2 * kWidth);
  std::ranges::generate(words, std::mt19937(2));
  for (const VkFormat format :
       {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_SNORM, VK_FORMAT_R16G16B16A16_UNORM,
        VK_FORMAT_R16G16B16A16_SNORM, VK_FORMAT_A2B10G10R10_UNORM_PACK32}) {
    const Outcome outcome = perform(stack(), [&](Studio& s) {
      Recipe recipe{.vertex = R"(
          layout(location = 0) in vec4 value;
          layout(location = 0) out vec4 color;
          void main() {
            gl_Position = at(vec2(gl_VertexIndex, 0) + 0.5);
            gl_PointSize = 1;
            color = vec4(floatBitsToUint(value) & 0xFFF) + 1;
          })",
                    .bindings = {{0, 8}},
                    .attributes = {{0, 0, format}}};
      s.bindVertices(s.objects.bufferOf(words, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT).handle);
      s.beginPass();
      for (const std::string& geometry : {std::string(), ledger("points")}) {
        recipe.geometry = geometry;
        s.use(recipe);
        s.band("the last bits");
        s.draw(kWidth);
      }
      s.endPass();
    });
    const auto row = [&](uint32_t band) {
      const auto first = outcome.pixels.begin() + band * kBandHeight * kWidth;
      return std::vector(first, first + kWidth);
    };
    EXPECT_NE(row(0)[0], Vec4{});
    EXPECT_EQ(row(0), row(1)) << "format " << format;
  }
}

TEST_P(Kernels, SourceLevelDebugInformation) {
  const auto sceneWith = [](const GlslOptions& options) {
    const Shader vertex = glslShader(Stage::Vertex, R"(
      layout(location = 0) in vec4 position;
      layout(location = 1) in vec4 color;
      layout(location = 2) in vec4 unused[2];
      layout(location = 0) out vec4 outColor;
      void main() { gl_Position = position; outColor = color; })",
                                     options);
    return Scene{.draws = {{.shaders = {vertex, passThrough("", options), fragmentShader()},
                            .vertices = rectangle({})}}};
  };
  expectAsSpelledOut(sceneWith({}), sceneWith({.debugInfo = true}), forScenes());
}

// As DXVK does. Validation then refuses an atomic with device scope.
TEST_P(Kernels, AProgramMayEnableTheMemoryModelWithoutItsDeviceScope) {
  const Script script = [](Studio& s) {
    s.use({.geometry = ledger("points")});
    s.beginPass();
    s.band("an emulated draw");
    s.draw(5);
    s.endPass();
  };
  Stack withModel = stack();
  withModel.memoryModel = true;
  expectSameOutcome(performNatively(script), perform(withModel, script));
}

TEST_P(Kernels, ProgramsThatAskForAnOldVulkanGetTheStages) {
  for (const uint32_t version : {0u, VK_API_VERSION_1_0, VK_API_VERSION_1_1}) {
    Stack old = forScenes();
    old.apiVersion = version;
    const VkPhysicalDeviceFeatures features = Instance(old).features();
    ASSERT_TRUE(features.geometryShader && features.tessellationShader) << version;
    expectAsNative({.draws = {drawWith({.tessellation = true, .geometry = true},
                                       rectangle({.planes = {kKeepLeft}}))}},
                   old);
  }
}

}  // namespace
}  // namespace underpass::test
