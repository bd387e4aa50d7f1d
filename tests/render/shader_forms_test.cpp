// The many ways in which a shader can declare and write its distances.

#include <gtest/gtest.h>

#include <bit>
#include <regex>

#include "tests/support/compare.h"
#include "tests/support/pipeline.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace underpass::test {
namespace {

Scene sceneOf(Shader vertex, Shader fragment = fragmentShader()) {
  return {.draws = {{.shaders = {std::move(vertex), std::move(fragment)},
                     .vertices = rectangle({.planes = octagon()})}}};
}

// A module with a lone ClipDistance[1] and no gl_PerVertex. The vertex entry point "clips" writes
// it and "whole" does not; the fragment entry points are "plain" and "dim". All share a private
// variable, which an interface lists only from SPIR-V 1.4 on.
Spirv loneVariableModule(int spirvMinor) {
  const std::string rest = spirvMinor >= 4 ? " %scratch\n" : "\n";
  const std::string vertex = " %position %color %low %high %glPosition %outColor";
  return assemble(R"(
    OpCapability Shader
    OpCapability ClipDistance
    OpCapability CullDistance
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %whole "whole")" +
                      vertex + rest + R"(
    OpEntryPoint Vertex %clips "clips" %clip)" +
                      vertex + rest + R"(
    OpEntryPoint Fragment %dim "dim" %inColor %outColor)" +
                      rest + R"(
    OpEntryPoint Fragment %plain "plain" %inColor %outColor)" +
                      rest + R"(
    OpExecutionMode %dim OriginUpperLeft
    OpExecutionMode %plain OriginUpperLeft
    OpDecorate %position Location 0
    OpDecorate %color Location 1
    OpDecorate %low Location 2
    OpDecorate %high Location 3
    OpDecorate %inColor Location 0
    OpDecorate %outColor Location 0
    OpDecorate %glPosition BuiltIn Position
    OpDecorate %clip BuiltIn ClipDistance
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %float = OpTypeFloat 32
    %uint = OpTypeInt 32 0
    %vec4 = OpTypeVector %float 4
    %one = OpConstant %uint 1
    %half = OpConstant %float 0.5
    %array = OpTypeArray %float %one
    %inVec4 = OpTypePointer Input %vec4
    %outVec4 = OpTypePointer Output %vec4
    %outArray = OpTypePointer Output %array
    %privateVec4 = OpTypePointer Private %vec4
    %position = OpVariable %inVec4 Input
    %color = OpVariable %inVec4 Input
    %low = OpVariable %inVec4 Input
    %high = OpVariable %inVec4 Input
    %inColor = OpVariable %inVec4 Input
    %outColor = OpVariable %outVec4 Output
    %glPosition = OpVariable %outVec4 Output
    %clip = OpVariable %outArray Output
    %scratch = OpVariable %privateVec4 Private

    %place = OpFunction %void None %function
    %10 = OpLabel
    OpCopyMemory %glPosition %position
    OpCopyMemory %scratch %color
    OpCopyMemory %outColor %scratch
    OpReturn
    OpFunctionEnd

    %whole = OpFunction %void None %function
    %20 = OpLabel
    %21 = OpFunctionCall %void %place
    OpReturn
    OpFunctionEnd

    %clips = OpFunction %void None %function
    %30 = OpLabel
    %31 = OpFunctionCall %void %place
    %32 = OpLoad %vec4 %low
    %33 = OpCompositeExtract %float %32 0
    %34 = OpCompositeConstruct %array %33
    OpStore %clip %34
    OpReturn
    OpFunctionEnd

    %plain = OpFunction %void None %function
    %40 = OpLabel
    OpCopyMemory %scratch %inColor
    OpCopyMemory %outColor %scratch
    OpReturn
    OpFunctionEnd

    %dim = OpFunction %void None %function
    %50 = OpLabel
    %51 = OpFunctionCall %void %copy
    %52 = OpLoad %vec4 %scratch
    %53 = OpVectorTimesScalar %vec4 %52 %half
    OpStore %outColor %53
    OpReturn
    OpFunctionEnd

    %copy = OpFunction %void None %function
    %60 = OpLabel
    OpCopyMemory %scratch %inColor
    OpReturn
    OpFunctionEnd)",
                  spirvMinor);
}

TEST(ShaderForms, LoneVariableWithBothCapabilities) {
  expectAsNative(sceneOf({Stage::Vertex, loneVariableModule(0), "clips"}));
}

TEST(ShaderForms, ShaderCapabilityIsOnlyImplied) {
  std::string text = disassemble(loneVariableModule(0));
  const std::string line = "OpCapability Shader";
  text.erase(text.find(line), line.size());
  const Spirv module = assemble(text);
  expectAsNative(sceneOf({Stage::Vertex, module, "clips"}, {Stage::Fragment, module, "plain"}));
}

// Only the newer validation layers object to a Private variable with a stride.
TEST(ShaderForms, ArraysWithAStride) {
  const Shader whole = vertexShader(R"(
    void main() {
      place();
      gl_ClipDistance = float[](distanceIn(0));
      gl_ClipDistance = gl_ClipDistance;
    })",
                                    "out float gl_ClipDistance[1];", {.spirvMinor = 5});
  std::string text = disassemble(whole.code);
  text.insert(text.find("OpDecorate"), "OpDecorate %_arr_float_uint_1 ArrayStride 4\n");
  const Picture picture =
      expectAsNative(sceneOf({Stage::Vertex, assemble(text, 5)}, fragmentShader()));
  EXPECT_EQ(
      disassemble(codeOf(picture.received[0], Stage::Vertex)).find("Private %_arr_float_uint_1\n"),
      std::string::npos);
}

TEST(ShaderForms, OnlyTheChosenEntryPointsCount) {
  for (const int spirvMinor : {3, 4}) {
    SCOPED_TRACE(spirvMinor);
    const Spirv code = loneVariableModule(spirvMinor);
    const auto draw = [&](const char* vertex, const char* fragment) {
      return sceneOf({Stage::Vertex, code, vertex}, {Stage::Fragment, code, fragment}).draws[0];
    };
    const Picture picture = expectAsNative(
        {.draws = {draw("clips", "plain"), draw("whole", "dim"), draw("clips", "dim")}});
    EXPECT_FALSE(canDropSamples(picture.received[1]));
  }
}

TEST(ShaderForms, EverySpirvVersionWithAndWithoutDebugInformation) {
  for (const GlslOptions& options : {GlslOptions{.spirvMinor = 0, .lineInfo = true},
                                     {.spirvMinor = 3},
                                     {.spirvMinor = 4},
                                     {.spirvMinor = 5, .lineInfo = true},
                                     {.spirvMinor = 6}}) {
    SCOPED_TRACE(options.spirvMinor);
    expectAsNative({.draws = {drawWith({.clip = 1, .cull = 1, .options = options},
                                       rectangle({.planes = {kDiagonal}}) + cullGrid(1, 1))},
                    .samples = VK_SAMPLE_COUNT_4_BIT});
  }
}

TEST(ShaderForms, NonSemanticDebugInformation) {
  const GlslOptions options{.spirvMinor = 6, .debugInfo = true};
  expectAsNative(sceneOf(
      vertexShader("void main() { place(); gl_ClipDistance[0] = lowDistances.x; }", "", options),
      glslShader(Stage::Fragment, R"(
        layout(location = 0) in vec4 color;
        layout(location = 0) out vec4 outColor;
        void main() { outColor = color; })",
                 options)));
}

TEST(ShaderForms, Hlsl) {
  Scene scene = sceneOf({Stage::Vertex, compileGlsl(Stage::Vertex, R"(
    struct Output {
      float4 position : SV_Position;
      float4 color : COLOR;
      float2 clip : SV_ClipDistance0;
      float cull : SV_CullDistance0;
    };
    Output main(float4 position : A, float4 color : B, float4 low : C, float4 high : D) {
      Output result = {position, color, low.xy, high.x};
      return result;
    })",
                                                    {.hlsl = true})});
  scene.draws[0].vertices = rectangle({.planes = {kDiagonal, kKeepLeft}}) + cullGrid(4, 1);
  expectAsNative(scene);
}

TEST(ShaderForms, DynamicIndicesInACallee) {
  expectAsNative(sceneOf(vertexShader(R"(
    void set(int i) { gl_ClipDistance[i] = distanceIn(i); }
    void main() {
      place();
      for (int i = 0; i < 8; ++i) set((i + gl_VertexIndex) % 8);
    })",
                                      "out float gl_ClipDistance[8];")));
}

TEST(ShaderForms, OutParametersAndReadingBack) {
  expectAsNative(sceneOf(vertexShader(R"(
    void fill(out float distances[2]) { distances = float[](-distanceIn(0), 0); }
    void main() {
      place();
      fill(gl_ClipDistance);
      gl_ClipDistance[0] *= -1;
      gl_ClipDistance[1] += distanceIn(1);
    })",
                                      "out float gl_ClipDistance[2];")));
}

TEST(ShaderForms, EarlyReturns) {
  expectAsNative(sceneOf(vertexShader(R"(
    void main() {
      place();
      gl_ClipDistance[0] = distanceIn(0);
      if (gl_VertexIndex % 3 == 0) return;
      gl_ClipDistance[0] = -1;
      for (int i = 0; i < 8; ++i) {
        if (i == gl_VertexIndex && i % 3 == 1) {
          gl_ClipDistance[0] = distanceIn(0);
          return;
        }
      }
      gl_ClipDistance[0] = distanceIn(0);
    })"),
                         fragmentShader(R"(
    void main() {
      outColor = color;
      if (gl_FragCoord.x < 16) return;
      outColor.b = 1;
    })")));
}

TEST(ShaderForms, FragmentEntryBlockFeedsAPhi) {
  // glslang makes a phi of a short-circuit operator whose right side is a call.
  const Shader fragment = fragmentShader(R"(
    bool low() { return gl_FragCoord.y > 20; }
    void main() { outColor = color * vec4(float(gl_FragCoord.x > 20 && low()), 1, 1, 1); })");
  ASSERT_NE(disassemble(fragment.code).find("OpPhi"), std::string::npos);
  expectAsNative(sceneOf(
      vertexShader("void main() { place(); gl_ClipDistance[0] = distanceIn(0); }"), fragment));
}

// Natively an unwritten distance is undefined, so the reference writes only the one.
TEST(ShaderForms, UnwrittenDistancesClipNothing) {
  const auto scene = [](const char* header, const char* body) {
    Scene made = sceneOf(vertexShader(body, header));
    made.draws[0].vertices =
        made.draws[0].vertices + rectangle({.planes = octagon(), .color = kGreen});
    return made;
  };
  expectSame(renderReference(scene("", R"(
               void main() { place(); gl_ClipDistance[0] = color.r > 0 ? distanceIn(0) : 1; })")),
             renderOn({}, scene("out float gl_ClipDistance[8];", R"(
               void main() { place(); if (color.r > 0) gl_ClipDistance[5] = distanceIn(0); })")));
}

TEST(ShaderForms, ArrayLengthIsASpecializationConstant) {
  const std::string loop = R"(
    void main() { place(); for (int i = 0; i < kCount + 1; ++i) gl_ClipDistance[i] = distanceIn(i); })";
  const std::string array = "out float gl_ClipDistance[kCount + 1];";
  Shader shader = vertexShader(loop, "layout(constant_id = 0) const int kCount = 1;" + array);
  for (const uint32_t count : {0, 1, 6}) {
    SCOPED_TRACE(count);
    shader.constants.assign(count == 1 ? 0 : 1, count);
    const std::string fixed = "const int kCount = " + std::to_string(count) + ";";
    expectSame(renderReference(sceneOf(vertexShader(loop, fixed + array))),
               renderOn({}, sceneOf(shader)));
  }
}

TEST(ShaderForms, CompositesOfSpecializationAndPlainConstants) {
  const std::string tint = R"(
    layout(constant_id = 0) const float kGreen = 1.0;
    const vec4 kTint = vec4(0.5, kGreen, 1.0, 1.0);)";
  Shader vertex = vertexShader(tint + R"(
    void main() { place(); outColor *= kTint; gl_ClipDistance[0] = distanceIn(0); })");
  Shader fragment = fragmentShader(tint + "void main() { outColor = color * kTint; }");
  ASSERT_NE(disassemble(fragment.code).find("OpSpecConstantComposite"), std::string::npos);
  vertex.constants = {std::bit_cast<uint32_t>(0.5f)};
  fragment.constants = {std::bit_cast<uint32_t>(0.25f)};
  const Picture picture = expectAsNative(sceneOf(vertex, fragment));
  EXPECT_FLOAT_EQ(picture.at(32, 32).color[1], kOrange[1] * 0.5f * 0.25f);
}

// Gives the control shader's gl_out an initializer: each corner has its own clip distance.
Shader withInitializer(Shader control, const std::vector<std::string>& distances) {
  std::string text = disassemble(control.code);
  const size_t end = text.find('\n', text.find("%gl_out = OpVariable"));
  std::string constants = R"(
    %nowhere = OpConstantNull %v4float
    %size = OpConstant %float 1
  )";
  for (size_t i = 0; i < distances.size(); ++i) {
    constants += std::regex_replace("%distance# = " + distances[i] + R"(
      %array# = OpSpecConstantComposite %_arr_float_uint_1 %distance#
      %vertex# = OpSpecConstantComposite %gl_PerVertex %nowhere %size %array#
    )",
                                    std::regex("#"), std::to_string(i));
  }
  constants +=
      "%all = OpSpecConstantComposite %_arr_gl_PerVertex_uint_3 %vertex0 %vertex1 %vertex2\n";
  if (constants.find("OpSpecConstant ") == std::string::npos) {
    constants = std::regex_replace(constants, std::regex("OpSpec"), "Op");
  }
  text.insert(end, " %all").insert(text.find("%gl_out = OpVariable"), constants);
  control.code = assemble(text);
  return control;
}

TEST(ShaderForms, ControlOutputsWithAnInitializer) {
  const auto scene = [](const std::string& statement, const std::vector<std::string>& initial) {
    Draw draw = drawWith({.tessellation = true}, rectangle({}));
    draw.shaders[1] = controlShader(1, statement);
    if (!initial.empty()) draw.shaders[1] = withInitializer(draw.shaders[1], initial);
    return Scene{.draws = {draw}};
  };
  const std::string zero = "OpConstant %float 0";
  const Picture whole = expectAsSpelledOut(scene("gl_out[ME].gl_ClipDistance[0] = 0;", {}),
                                           scene("", {zero, zero, zero}), {});
  const Scene spelledOut = scene("gl_out[ME].gl_ClipDistance[0] = vec3(1, -1.37, 0.71)[ME];", {});
  const Picture cut = expectAsSpelledOut(
      spelledOut,
      scene("", {"OpConstant %float 1", "OpConstant %float -1.37", "OpConstant %float 0.71"}), {});
  EXPECT_LT(cut.occlusion, whole.occlusion);
  expectAsSpelledOut(spelledOut,
                     scene("if (ME == 0) gl_out[ME].gl_ClipDistance[0] = 1;",
                           {zero, "OpSpecConstant %float -1.37", "OpConstant %float 0.71"}),
                     {});
}

TEST(ShaderForms, DeclaringCostsNothing) {
  const Scene scene = sceneOf(vertexShader("void main() { place(); }"));
  ASSERT_NE(disassemble(scene.draws[0].shaders[0].code).find("CullDistance"), std::string::npos);
  const Picture picture = renderOn({}, scene);
  expectSame(renderOn(native(), scene), picture);
  expectUntouched(scene.draws[0], picture.received[0]);
}

class NeverNegative : public testing::TestWithParam<const char*> {};

TEST_P(NeverNegative, GetsNoDiscard) {
  Shader vertex = vertexShader(std::string("layout(constant_id = 0) const bool kClip = true;") +
                               "void main() { place(); " + GetParam() + " }");
  vertex.constants = {VK_FALSE};
  const Picture picture = renderOn({}, sceneOf(vertex));
  expectSame(renderOn(native(), sceneOf(vertex)), picture);
  EXPECT_EQ(picture.occlusion, 56u * 56);
  EXPECT_FALSE(canDropSamples(picture.received[0]));
}

INSTANTIATE_TEST_SUITE_P(
    , NeverNegative,
    testing::Values("gl_ClipDistance[0] = 0;", "gl_ClipDistance[0] = 1; gl_CullDistance[0] = 2;",
                    "gl_ClipDistance[0] = abs(lowDistances.x);",
                    "gl_ClipDistance[0] = max(lowDistances.x, 0);",
                    "float d = 1; if (lowDistances.x < 0) d = 2; gl_ClipDistance[0] = d;",
                    "gl_ClipDistance[0] = kClip ? distanceIn(0) : 1;"));

TEST(NeverNegativeDepthOnly, GetsNoFragmentShader) {
  Scene scene{
      .draws = {{.shaders = {vertexShader("void main() { place(); gl_ClipDistance[0] = 1; }")},
                 .vertices = rectangle({})}}};
  const Picture picture = renderOn({}, scene);
  EXPECT_EQ(picture.occlusion, 56u * 56);
  EXPECT_EQ(picture.received[0].size(), 1u);
}

class SometimesNegative : public testing::TestWithParam<const char*> {};

TEST_P(SometimesNegative, StillClips) {
  expectAsNative(
      sceneOf(vertexShader(std::string("layout(constant_id = 0) const bool kClip = true;") +
                           "void main() { place(); " + GetParam() + " }")));
}

INSTANTIATE_TEST_SUITE_P(
    , SometimesNegative,
    testing::Values("gl_ClipDistance[0] = 1; gl_ClipDistance[1] = distanceIn(1);",
                    "gl_ClipDistance[0] = max(lowDistances.x, -100);",
                    "gl_ClipDistance[0] = abs(lowDistances.x + 4) - 4;",
                    "gl_ClipDistance[0] = 1; if (color.a > 0) gl_ClipDistance[0] = distanceIn(0);",
                    "gl_ClipDistance[0] = kClip ? distanceIn(0) : 1;"));

}  // namespace
}  // namespace underpass::test
