#include "tests/fuzz/pipelines.h"

#include "ir/spirv/reader.h"
#include "ir/spirv/writer.h"
#include "passes/optimize/dead_code.h"
#include "passes/optimize/fold_constants.h"
#include "passes/optimize/promote_variables.h"
#include "passes/optimize/simplify.h"
#include "passes/optimize/specialize.h"
#include "tests/fuzz/dice.h"
#include "tests/ir/modules.h"

namespace underpass::test {
namespace {

constexpr char kPlainVertex[] = R"(
  layout(location = 0) in vec4 position;
  layout(location = 0) out vec4 colour;
  void main() { colour = position.wzyx; gl_Position = position; })";

constexpr char kVertex[] = R"(
  layout(constant_id = 0) const int kCount = 2;
  layout(location = 0) in vec4 position;
  layout(location = 0) out vec4 colour;
  out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[3]; float gl_CullDistance[1]; };
  void halve(inout float x) { x *= 0.5; }
  void main() {
    float level = 1.0 + 2.0;
    colour = vec4(gl_VertexIndex, gl_BaseVertex, gl_BaseInstance, gl_DrawID);
    gl_Position = position;
    gl_ClipDistance = float[](position.x, position.y, position.z);
    gl_CullDistance[0] = position.w;
    for (int i = 0; i < kCount; ++i) { halve(level); gl_ClipDistance[i] -= level; }
    if (position.x > 0.0) return;
    gl_ClipDistance[2] = -position.y;
  })";

constexpr char kControl[] = R"(
  layout(vertices = 3) out;
  in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[3]; float gl_CullDistance[1]; } gl_in[];
  out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[3]; } gl_out[];
  layout(location = 1) patch out float size;
  void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    for (int i = 0; i < 3; ++i) {
      gl_out[gl_InvocationID].gl_ClipDistance[i] = gl_in[0].gl_ClipDistance[2 - i];
    }
    barrier();
    size = gl_out[1].gl_ClipDistance[0] + gl_in[1].gl_CullDistance[0];
    gl_TessLevelOuter[0] = float(gl_PatchVerticesIn);
  })";

constexpr char kEvaluation[] = R"(
  layout(triangles) in;
  in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[3]; } gl_in[];
  out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[3]; };
  layout(location = 1) patch in float size;
  layout(location = 0) out vec4 colour;
  void main() {
    gl_Position = gl_in[0].gl_Position * gl_TessCoord.x;
    gl_ClipDistance = gl_in[1].gl_ClipDistance;
    colour = vec4(size, gl_PatchVerticesIn, 0, 1);
  })";

constexpr char kGeometry[] = R"(
  layout(triangles) in;
  layout(triangle_strip, max_vertices = 8) out;
  layout(constant_id = 1) const int kCorners = 3;
  in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[3]; float gl_CullDistance[1]; } gl_in[];
  out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[3]; };
  layout(location = 0) out vec4 colour;
  void corner(int i) {
    colour = gl_in[i].gl_Position.yxwz;
    gl_Position = gl_in[i].gl_Position;
    gl_ClipDistance = gl_in[i].gl_ClipDistance;
    EmitVertex();
  }
  void main() {
    for (int i = 0; i < kCorners; ++i) corner(i);
    EndPrimitive();
    corner(gl_in[0].gl_CullDistance[0] < 0.0 ? 1 : 2);
  })";

constexpr char kPlainFragment[] = R"(
  layout(early_fragment_tests) in;
  layout(location = 0) in mediump vec4 colour;
  layout(location = 0) out vec4 result;
  void main() { result = colour; })";

constexpr char kFragment[] = R"(
  layout(constant_id = 2) const bool kTint = true;
  layout(binding = 0) uniform sampler2D picture;
  layout(binding = 1) buffer Counters { uint hits; float last; };
  layout(location = 0) in vec4 colour;
  layout(location = 0) out vec4 result;
  in float gl_ClipDistance[3];
  void main() {
    vec4 sum = texture(picture, colour.xy);
    int mode = int(abs(colour.z));
    switch (mode) {
      case 0: sum.x = gl_ClipDistance[mode + 1]; break;
      case 1: sum.y = float(atomicAdd(hits, 1u));
      default: last = dFdx(colour.w);
    }
    if (colour.x > 1.5 && !gl_HelperInvocation) discard;
    gl_SampleMask[0] = gl_SampleMaskIn[0] & 5;
    result = kTint ? sum * colour : sum;
  })";

constexpr char kCompute[] = R"(
  layout(local_size_x_id = 0) in;
  layout(binding = 0) buffer Sums { uint sums[3]; };
  struct Pair { uint a; uvec2 b; };
  void main() {
    Pair pair = Pair(gl_WorkGroupSize.x, uvec2(1, 2));
    do { pair.b.y += pair.a; } while (pair.b.y < 4u + gl_LocalInvocationIndex);
    sums[pair.b.x] = pair.b.y;
  })";

}  // namespace

Request SamplePipeline::request(uint32_t seed) const {
  std::vector<passes::Shader> shaders;
  for (const Spirv& code : modules) {
    const auto module = load(code);
    const spv::ExecutionModel stage = ir::entryPoints(*module).at(0).stage();
    shaders.push_back({stage, "main", code, {}, ir::stageName(stage)});
  }
  return randomRequest(std::move(shaders), seed);
}

std::vector<SamplePipeline> samplePipelines(const GlslOptions& options) {
  auto compile = [&](Stage stage, const char* source) {
    return compileGlsl(stage, std::string("#version 460\n") + source, options);
  };
  const Spirv vertex = compile(Stage::Vertex, kVertex);
  const Spirv fragment = compile(Stage::Fragment, kFragment);
  const Spirv plainFragment = compile(Stage::Fragment, kPlainFragment);
  return {
      {"plain", {compile(Stage::Vertex, kPlainVertex), plainFragment}},
      {"distances", {vertex, fragment}},
      {"tessellation",
       {vertex, compile(Stage::TessControl, kControl), compile(Stage::TessEval, kEvaluation)}},
      {"geometry", {vertex, compile(Stage::Geometry, kGeometry), plainFragment}},
      {"compute", {compile(Stage::Compute, kCompute)}},
  };
}

Spirv optimizeAtRandom(const Spirv& code, uint32_t seed) {
  using namespace passes;
  const std::unique_ptr<ir::Module> module = ir::spirv::readOrFail(code);
  Dice dice(seed);
  for (uint32_t count = dice.below(5); count > 0; --count) {
    dice.among({freezeSpecConstants, promoteVariables, foldConstants, removeDeadCode,
                removeUnusedGlobals, simplify})(*module);
  }
  return ir::spirv::write(*module);
}

}  // namespace underpass::test
