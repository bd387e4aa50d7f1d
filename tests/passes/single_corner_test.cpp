#include "passes/prepass/single_corner.h"

#include <gtest/gtest.h>

#include "tests/ir/modules.h"

namespace underpass::test {
namespace {

bool isSingle(const std::string& body) {
  const auto module = load(compileGlsl(Stage::Geometry, R"(#version 450
    layout(triangles) in;
    layout(triangle_strip, max_vertices = 18) out;
    layout(location = 0) in vec4 colors[];
    layout(location = 0) out vec4 color;
    layout(binding = 0) uniform U { mat4 faces[6]; };
    void emit() { EmitVertex(); }
    void main() {)" + body + "}"));
  return passes::prepass::emitsFromSingleCorners(ir::entryPoints(*module).at(0));
}

std::string forEachCorner(const std::string& body) {
  return "for (int i = 0; i < 3; ++i) {" + body + "}";
}

TEST(SingleCorner, HoldsWhereEachEmitReadsOne) {
  EXPECT_TRUE(isSingle(
      forEachCorner("gl_Position = gl_in[i].gl_Position; color = colors[i]; EmitVertex();")));
  EXPECT_TRUE(isSingle("color = colors[2]; EmitVertex(); color = -colors[0]; EmitVertex();"));
  EXPECT_TRUE(isSingle(
      "for (int f = 0; f < 6; ++f) { gl_Layer = f;" +
      forEachCorner("gl_Position = faces[f] * gl_in[i].gl_Position; EmitVertex();") + "}"));
}

TEST(SingleCorner, HoldsWhereEmitsShareALoad) {
  const auto module = load(assemble(R"(
    OpCapability Geometry
    OpMemoryModel Logical GLSL450
    OpEntryPoint Geometry %main "main" %in %out
    OpExecutionMode %main InputLines
    OpExecutionMode %main Invocations 1
    OpExecutionMode %main OutputPoints
    OpExecutionMode %main OutputVertices 2
    OpDecorate %in Location 0
    OpDecorate %out Location 0
    %void = OpTypeVoid  %action = OpTypeFunction %void  %int = OpTypeInt 32 1
    %one = OpConstant %int 1  %two = OpConstant %int 2  %pair = OpTypeArray %int %two
    %inPair = OpTypePointer Input %pair  %inInt = OpTypePointer Input %int
    %outInt = OpTypePointer Output %int
    %in = OpVariable %inPair Input  %out = OpVariable %outInt Output
    %main = OpFunction %void None %action  %entry = OpLabel
    %second = OpAccessChain %inInt %in %one  %value = OpLoad %int %second
    OpStore %out %value  OpEmitVertex
    OpStore %out %value  OpEmitVertex
    OpReturn  OpFunctionEnd)"));
  EXPECT_TRUE(passes::prepass::emitsFromSingleCorners(ir::entryPoints(*module).at(0)));
  EXPECT_EQ(faults(*module), "");
}

TEST(SingleCorner, FailsWhereAnotherCornerCouldShow) {
  for (const std::string& body : std::vector<std::string>{
           forEachCorner("gl_Position = gl_in[i].gl_Position; color = colors[0]; EmitVertex();"),
           forEachCorner("gl_Position = gl_in[i].gl_Position; color = colors[++i]; EmitVertex();"),
           "color = colors[0];" +
               forEachCorner("gl_Position = gl_in[i].gl_Position; EmitVertex();"),
           "color = colors[0]; EmitVertex(); gl_Position = gl_in[1].gl_Position; EmitVertex();",
           forEachCorner("if (colors[i].a > 0) { color = colors[i]; EmitVertex(); }"),
           "vec4 sum = vec4(0);" + forEachCorner("sum += colors[i]; color = sum; EmitVertex();"),
           forEachCorner("color += colors[i]; EmitVertex();"),
           forEachCorner("color = faces[int(colors[i].r)][0]; EmitVertex();"),
           forEachCorner("color = colors[i]; emit(); EmitVertex();"),
           "vec4 all[3] = colors; color = all[0]; EmitVertex();"}) {
    EXPECT_FALSE(isSingle(body)) << body;
  }
}

}  // namespace
}  // namespace underpass::test
