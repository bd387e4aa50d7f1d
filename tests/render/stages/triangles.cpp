#include "tests/render/stages/triangles.h"

namespace underpass::test {

Recipe trianglesFrom(Stage last, const std::string& code, const std::string& shown,
                     const std::string& outputs) {
  const std::string shade = outputs + R"(
    layout(location = 0) flat out float mark;
    layout(location = 1) out float slope;
    void shade(vec4 value) {
      const int choice = int(value.w);
      gl_Position = vec4(value.xyz, 1) * (1 + value.z / 2);
      mark = value.w;
      slope = value.x / 8;)" +
                            code + "}\n";
  Recipe recipe{.vertex =
                    "layout(location = 0) in vec4 value; layout(location = 0) out vec4 color;"
                    "void main() { color = value; }",
                .fragment = R"(
        layout(location = 0) flat in float mark;
        layout(location = 1) in float slope;
        layout(location = 0) out vec4 result;
        void main() {
          result = vec4(mark + (gl_FrontFacing ? 32 : 0), slope + )" +
                            shown + ", gl_FragCoord.z / 4, 1); }",
                .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  if (last == Stage::Vertex) {
    recipe.vertex = shade + "layout(location = 0) in vec4 value; void main() { shade(value); }";
  } else if (last == Stage::Geometry) {
    recipe.geometry =
        "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;" + shade + R"(
      layout(location = 0) in vec4 colors[];
      void main() { for (int i = 0; i < 3; ++i) { shade(colors[i]); EmitVertex(); } })";
  } else {
    recipe.control = controlShader(3, R"(
      layout(location = 0) out vec4 corners[];
      void main() { setLevels(1); corners[gl_InvocationID] = colors[gl_InvocationID]; })");
    recipe.evaluation = "layout(triangles) in;" + shade + R"(
      layout(location = 0) in vec4 corners[];
      void main() { shade(corners[int(gl_TessCoord.y + 2 * gl_TessCoord.z)]); })";
  }
  return recipe;
}

uint32_t bindTriangles(Studio& s, const std::vector<Vec4>& vertices) {
  s.bindVertices(s.objects.bufferOf(vertices, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT).handle);
  return vertices.size();
}

std::vector<Vec4> overlappingTriangles(uint32_t count, uint32_t choices) {
  std::vector<Vec4> vertices;
  for (uint32_t i = 0; i < count; ++i) {
    const auto shift = static_cast<float>(i * 5 % 7) / 16;
    const auto choice = static_cast<float>(i % choices);
    // Multiples of 1/16 of a pixel, which every rasterizer keeps.
    vertices.push_back({-0.90625F + shift, -0.9296875F, 0.25F, choice + 0.25F});
    vertices.push_back({0.8515625F - shift, -0.5390625F + shift, 0.5F, choice + 0.5F});
    vertices.push_back({-0.2265625F + shift, 0.9453125F, 0.75F, choice + 0.75F});
    if (i % 3 == 1) std::swap(vertices.back(), vertices[vertices.size() - 2]);
  }
  return vertices;
}

Outcome compareOutlined(const Stack& stack, const std::function<Script(Stage geometry)>& script,
                        const Canvas& canvas) {
  Outcome reference = performNatively(script(Stage::Vertex), canvas);
  expectSameOutcome(reference, perform(stack, script(Stage::Geometry), canvas));
  return reference;
}

VkViewport panel(uint32_t number, float left, float width) {
  return {left, static_cast<float>(number * kPanelHeight), width, kPanelHeight, 0, 1};
}

void enterPanel(Studio& s, const std::string& name, bool empty) {
  for (uint32_t i = 0; i < kPanelHeight / kBandHeight; ++i) s.band(name, empty);
}

}  // namespace underpass::test
