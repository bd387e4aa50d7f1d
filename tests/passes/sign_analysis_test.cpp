#include "passes/distances/sign_analysis.h"

#include <gtest/gtest.h>

#include "ir/interface.h"
#include "passes/distances/plainly_signed.h"
#include "passes/optimize/simplify.h"
#include "passes/optimize/specialize.h"
#include "tests/ir/modules.h"

namespace underpass::test {
namespace {

using namespace ir;
using namespace passes;

// Asks about the first clip distance.
bool mayClip(Module& module) {
  const Interface interface(entryPoints(module).at(0));
  const InterfaceItem* item = interface.output(spv::BuiltInClipDistance);
  return mayHoldNegative(item->variable,
                         item->member ? std::vector<Word>{*item->member, 0} : std::vector<Word>{0});
}

bool plainlyClips(Module& module) {
  const EntryPoint entry = entryPoints(module).at(0);
  const Interface interface(entry);
  const InterfaceItem* item = interface.output(spv::BuiltInClipDistance);
  return isPlainlySigned(entry, item->variable, {item->member.value(), 0});
}

std::unique_ptr<Module> program(const std::string& body) {
  return load(compileGlsl(Stage::Vertex, R"(#version 450
    #define D gl_ClipDistance[0]
    out float gl_ClipDistance[2];
    layout(location = 0) in vec4 v;
    layout(location = 1) in int n;
    layout(constant_id = 0) const bool kClips = false;
    layout(binding = 0) buffer Data { float stored; };
    struct Pair { float a; vec2 b; };
    float global = 1.0;
    float same(float x) { return x; }
    float either(float x) { if (n > 0) return 1.0; return x; }
    void assign(out float to, float x) { to = x; }
    void spoil() { global = -1.0; }
    void main() {)" + body + "}"));
}

TEST(SignAnalysis, ProvesDistancesThatAreNeverNegative) {
  for (const char* body : {
           "D = 1.0;",
           "D = -0.0;",
           "D = 0.0; gl_ClipDistance[1] = -1.0; gl_Position = v;",
           "float a = -2.0; D = a * a - 1.0;",
           "D = abs(v.x) + length(v) * 2.0;",
           "D = v.x * v.x + dot(v, v);",
           "D = max(v.x, 0.0);",
           "D = max(abs(v.x), abs(v.y));",
           "D = clamp(v.x, 0.0, 1.0);",
           "D = min(exp(v.x), float(uint(n)));",
           "D = n > 0 ? 1.0 : fract(v.x);",
           "D = kClips ? v.x : 1.0;",
           "float a = v.x, b = abs(a); D = mix(b, a, kClips);",
           "D = 1.0; if (kClips) D = dot(v, v.wzyx);",
           "float a = 0.0; for (int i = 0; i < n; ++i) a += abs(v[i]); D = a;",
           "for (int i = 0; i < 2; ++i) gl_ClipDistance[i] = 1.0;",
           "gl_ClipDistance = float[](abs(v.x), v.y);",
           "vec4 a = vec4(v.xy, abs(v.zw)); D = a.wzyx.y;",
           "Pair p = Pair(v.x, v.xy); p.b.y = abs(v.x); D = p.b.y;",
           "D = either(same(2.0));",
           "float a = v.x; float b = a; D = a * b;",
           "float a = v.x + v.y; D = a * a;",
           "float a = v.x; a = 1.0; D = a;",
           "D = 1.0; if (!kClips) return; D = v.x;",
           "assign(D, global);",
           "D = uintBitsToFloat(n > 0 ? 0x3F800000u : floatBitsToUint(abs(v.x)));",
       }) {
    const auto module = program(body);
    EXPECT_FALSE(plainlyClips(*module)) << body;
    simplify(*module);
    EXPECT_FALSE(mayClip(*module)) << body;
  }
}

TEST(SignAnalysis, SeesTheUsualDistancesWithoutSimplifying) {
  for (const char* body :
       {"D = v.x;", "D = 1.0 - stored;", "vec4 p = v * 2.0; D = dot(p, vec4(stored));",
        "D = same(v.x);", "if (n > 0) gl_Position = v; D = v.x;"}) {
    EXPECT_TRUE(plainlyClips(*program(body))) << body;
  }
}

TEST(SignAnalysis, NeverProvesWhatCanBeNegative) {
  for (const char* body : {
           "D = -1e-30;",
           "D = v.x;",
           "D = stored;",
           "stored = 1.0; D = stored;",
           "D = float(n);",
           "D = -abs(v.x);",
           "D = abs(v.x) - abs(v.y);",
           "D = abs(v.x) + v.y;",
           "D = v.x * v.y;",
           "D = v[n] * v[n + 1];",
           "D = v.x * v.x * v.x;",
           "D = stored * stored;",
           "float a[2] = float[](v.x, v.x); float b = a[n]; a[n] = v.y; D = b * a[n];",
           "D = dot(v, v.wzyx);",
           "D = (abs(v) * v.x).y;",
           "D = 1.0 / (n > 0 ? 1.0 : -0.0);",
           "D = min(v.x, 1.0);",
           "D = max(v.x, -1.0);",
           "D = max(v.xy, vec2(-1.0, 0.0)).x;",
           // Given a NaN, devices return the other operand.
           "D = max(v.x, abs(v.y));",
           "D = max(-1.0, sqrt(v.y));",
           "D = max(v.x, uintBitsToFloat(0x7FC00000u));",
           "D = clamp(v.x, length(v), 1.0);",
           "D = clamp(v.x, -1.0, 1.0);",
           "D = clamp(v.x, 0.0, v.y);",
           "D = fma(abs(v.x), 2.0, v.y);",
           "D = floor(v.x);",
           "D = log(abs(v.x));",
           "D = n > 0 ? 1.0 : -1.0;",
           "D = kClips ? 1.0 : v.x;",
           "float a = v.x, b = abs(a); D = mix(a, b, kClips);",
           "D = 1.0; if (n > 0) D = -1.0;",
           "D = 1.0; gl_ClipDistance[n] = -1.0;",
           "gl_ClipDistance[1] = -1.0; D = gl_ClipDistance[n];",
           "gl_ClipDistance = float[](v.x, 1.0);",
           "float a = 1.0, b = 1.0; for (int i = 0; i < n; ++i) { a = b; b = -1.0; } D = a;",
           "vec4 a = vec4(v.xy, abs(v.zw)); D = a.wzyx.z;",
           "vec2 a = vec2(1.0, -1.0); D = (a * 2.0)[n];",
           "vec2 a = v.xy; a.x = 1.0; D = a.y;",
           "vec2 a = v.xy; a.x = 1.0; D = (a + a)[n];",
           "vec2 a = vec2(1.0); a[n] = -1.0; D = a.x;",
           "mat2 m = mat2(1.0, 1.0, v.x, 1.0); D = m[1].x;",
           "D = either(v.x);",
           "gl_Position.x = same(1.0); D = same(-1.0);",
           "D = 1.0; assign(D, -1.0);",
           "spoil(); D = global;",
           "D = 1.0; modf(v.x, D);",
           "D = uintBitsToFloat(n > 0 ? 0xBF800000u : 0u);",
           "D = intBitsToFloat(floatBitsToInt(abs(v.x)) + n);",
           "D = uintBitsToFloat(unpackDouble2x32(abs(double(v.x))).x);",
       }) {
    const auto module = program(body);
    EXPECT_TRUE(mayClip(*module)) << body;
    simplify(*module);
    EXPECT_TRUE(mayClip(*module)) << "simplified: " << body;
  }
}

TEST(SignAnalysis, FollowsSpecialization) {
  for (const uint64_t enabled : {0, 1}) {
    const auto module = load(producerShader("dxvk", 6));
    EXPECT_TRUE(mayClip(*module));
    specialize(*module, std::vector<SpecValue>{{0, enabled}});
    simplify(*module);
    EXPECT_EQ(mayClip(*module), enabled == 1);
  }
}

TEST(SignAnalysis, DistrustsWhatItCannotSee) {
  const std::string local = "%v = OpVariable %local Function %f1 ";
  const std::string copyOut = " %x = OpLoad %float %v  OpStore %out %x";
  const std::string setter = R"(%set = OpFunction %void None %takes
    %p = OpFunctionParameter %float  %start = OpLabel  OpStore %out %p  OpReturn  OpFunctionEnd)";
  const std::string call = "%c = OpFunctionCall %void %set %f1 ";
  const std::pair<bool, Parts> cases[] = {
      {false, {.body = local + copyOut}},
      {true, {.body = "%v = OpVariable %local Function %minus1" + copyOut}},
      {false, {.body = local + "OpCopyMemory %out %v"}},
      {true, {.body = "OpCopyMemory %out %in"}},
      {true, {.body = local + "%q = OpCopyObject %local %v  OpStore %q %minus1" + copyOut}},
      {true, {.body = local + "%q = OpSelect %local %true %v %v  OpStore %q %minus1" + copyOut}},
      {true, {.body = local + kFutureUseOf + "%v" + copyOut}},
      {true, {.body = "OpStore %out %spec"}},
      {false, {.body = call, .functions = setter}},
      {true, {.body = call + kFutureUseOf + "%set", .functions = setter}},
      {true,
       {.body = "%x = OpFunctionCall %float %imported  OpStore %out %x",
        .functions = "%imported = OpFunction %float None %gives  OpFunctionEnd"}},
  };
  for (auto [negative, parts] : cases) {
    parts.globals = R"(%takes = OpTypeFunction %void %float  %gives = OpTypeFunction %float
                       %spec = OpSpecConstant %float 1)";
    const auto module = load(shader(parts));
    EXPECT_EQ(mayHoldNegative(named(*module, "out"), {}), negative) << parts.body;
  }
}

TEST(SignAnalysis, BoundsItsWork) {
  std::string body = "%x0 = OpFAdd %float %f1 %f1\n";
  constexpr int kLength = 40000;
  for (int i = 1; i <= kLength; ++i) {
    body += "%x" + std::to_string(i) + " = OpFAdd %float %f1 %x" + std::to_string(i - 1) + "\n";
  }
  const auto module = load(shader({.body = body + "OpStore %out %x" + std::to_string(kLength)}));
  EXPECT_TRUE(mayHoldNegative(named(*module, "out"), {}));
  simplify(*module);
  EXPECT_FALSE(mayHoldNegative(named(*module, "out"), {}));
}

}  // namespace
}  // namespace underpass::test
