#include <random>

#include "passes/replace/check_replacements.h"
#include "tests/passes/debug_passes.h"

namespace underpass::test {
namespace {

using passes::Replacement;
using Codes = std::vector<Spirv>;

std::vector<Replacement> check(const Codes& originals, const Codes& edited) {
  std::vector<passes::Shader> shaders;
  std::vector<Replacement> replacements;
  for (size_t i = 0; i < originals.size(); ++i) {
    shaders.push_back(firstShaderOf(originals[i]));
    replacements.push_back({.code = edited.at(i)});
  }
  passes::checkReplacements(shaders, replacements, ir::spirvVersion(1, 3));
  return replacements;
}

// An empty reason expects no refusal.
void expectReasons(const Codes& originals, const Codes& edited,
                   const std::vector<std::string>& reasons) {
  const std::vector<Replacement> results = check(originals, edited);
  for (size_t i = 0; i < results.size(); ++i) {
    const std::string& refusal = results[i].refusal;
    EXPECT_EQ(reasons.at(i).empty() ? refusal : excerpt(refusal, reasons[i]), reasons[i]);
    if (refusal.empty() && !edited[i].empty()) {
      EXPECT_EQ(validate(results[i].code), "");
    }
  }
}

void expectReason(const Spirv& original, const Spirv& edited, const std::string& reason) {
  expectReasons({original}, {edited}, {reason});
}

Spirv make(Stage stage, const std::string& globals, const std::string& body = "", int minor = 0) {
  return glsl(stage, globals + "\nvoid main() {" + body + "}", {.spirvMinor = minor});
}

// A variable "v<location>" that is read or written.
Spirv reader(Stage stage, const std::string& type, int location = 0) {
  const std::string name = "v" + std::to_string(location);
  return make(stage,
              "layout(location = " + std::to_string(location) + ") in " +
                  (stage == Stage::Fragment ? "flat " : "") + type + " " + name + ";",
              type + " copy = " + name + ";");
}

Spirv writer(Stage stage, const std::string& type, int location = 0) {
  const std::string name = "v" + std::to_string(location);
  return make(stage,
              "layout(location = " + std::to_string(location) + ") out " + type + " " + name + ";",
              name + " = " + type + "(1);");
}

Spirv withText(const Spirv& code, const std::string& from, const std::string& to) {
  std::string text = disassemble(code);
  return assemble(text.replace(text.find(from), from.size(), to));
}

TEST(Replacements, MustBeWellFormedAndOfTheStage) {
  const Spirv original = shader({});
  expectReason(original, {1, 2, 3, 4, 5, 6}, "malformed SPIR-V");
  expectReason(original, shader({.body = "OpStore %out %i1"}), "does not match its pointer's type");
  expectReason(original, busyShader(), "it is a fragment shader, not a vertex shader");
}

TEST(Replacements, GetTheOriginalsEntryPointName) {
  const Spirv original = withText(shader({}), "\"main\"", "\"a_longer_name\"");
  const Spirv renamed = check({original}, {shader({})})[0].code;
  EXPECT_EQ(firstShaderOf(renamed).entryPoint, "a_longer_name");
  EXPECT_EQ(validate(renamed), "");

  const Spirv two = withText(shader({}), "OpEntryPoint",
                             "OpEntryPoint Vertex %main \"other\" %in %out\nOpEntryPoint");
  expectReason(shader({}), two, "");
  expectReason(original, two, "several vertex entry points, and none is named \"a_longer_name\"");
}

TEST(Replacements, MayBeAsNewAsTheOriginalOrTheDevice) {
  auto version = [](int minor) { return make(Stage::Compute, "", "", minor); };
  expectReason(version(0), version(3), "");
  expectReason(version(5), version(5), "");
  expectReason(version(0), version(4), "it is SPIR-V 1.4; compile it for 1.3 or older");
}

TEST(Replacements, MustFitAttributesAndAttachments) {
  const Spirv vertex = reader(Stage::Vertex, "vec2");
  expectReason(vertex, reader(Stage::Vertex, "vec4"), "");
  expectReason(vertex, make(Stage::Vertex, ""), "");
  expectReason(vertex, reader(Stage::Vertex, "ivec2"), "as int, and the original as float");
  expectReason(vertex, reader(Stage::Vertex, "mat2"),
               "location 1 (\"v0\"), which the original lacks");

  const Spirv fragment = writer(Stage::Fragment, "vec4");
  expectReason(fragment, writer(Stage::Fragment, "vec3"), "");
  expectReason(fragment, writer(Stage::Fragment, "uvec4"), "as float, not uint");
  expectReason(fragment, writer(Stage::Fragment, "vec4", 1), "location 0 (\"v0\"), which it lacks");
  expectReason(make(Stage::Fragment, "layout(location = 0) out vec4 unused;"),
               make(Stage::Fragment, ""), "");
}

TEST(Replacements, MustFitTheirNeighbours) {
  auto gives = [](const char* type, int at = 0) { return writer(Stage::Vertex, type, at); };
  auto reads = [](const char* type, int at = 0) { return reader(Stage::Fragment, type, at); };
  const Codes originals{gives("vec2"), reads("vec2")};
  expectReasons(originals, {gives("vec4"), {}}, {"", ""});
  expectReasons(originals, {gives("int"), {}}, {"as float, but the vertex shader gives int", ""});
  expectReasons(originals, {{}, reads("vec3")},
                {"", "location 0, component 2 (\"v0\"), which the vertex shader does not give"});
  expectReasons(originals, {gives("int", 1), reads("int", 1)}, {"", ""});
  // Only the one that is to blame goes.
  expectReasons(originals, {gives("vec2", 1), reads("float")}, {"location 0", ""});
  expectReasons(originals, {gives("vec3"), reads("vec2", 1)}, {"", "location 1"});
  // One that counted on a refused one goes too.
  expectReasons(originals, {busyShader(), reads("int", 1)}, {"not a vertex", "location 1"});
  expectReasons(originals, {gives("int", 1), reads("int", 2)}, {"location 0", "location 2"});
}

TEST(Replacements, MayKeepTheOriginalsMismatch) {
  const Spirv silent = make(Stage::Vertex, "");
  const Spirv reads = reader(Stage::Fragment, "vec2");
  expectReasons({silent, reads}, {silent, reads}, {"", ""});
  expectReasons({make(Stage::Vertex, "layout(location = 0) out vec2 unwritten;"), reads},
                {silent, {}}, {"", ""});
  expectReasons({silent, reads}, {{}, reader(Stage::Fragment, "ivec2")}, {"", "location 0"});
}

TEST(Replacements, MayUseOnlyTheOriginalsDescriptors) {
  auto images = [](const std::string& where, const std::string& length) {
    return make(Stage::Fragment, "layout(" + where + ") uniform sampler2D maps[" + length + "];",
                "texture(maps[0], vec2(0));");
  };
  const Spirv original = images("binding = 1", "4");
  expectReason(original, images("binding = 1", "2"), "");
  expectReason(original, images("binding = 1", "5"), "array of 5, and the original has only 4");
  expectReason(original, images("set = 1, binding = 1", "4"),
               "set 1, binding 1 (\"maps\"), which the original does not use");
  expectReason(original, make(Stage::Fragment, "layout(binding = 7) uniform sampler2D idle;"), "");

  auto buffer = [](const std::string& kind, int minor) {
    return make(Stage::Compute, "layout(binding = 0) " + kind + " B { int n; };", "int a = n;",
                minor);
  };
  // The two versions spell a storage buffer differently.
  expectReason(buffer("buffer", 3), buffer("buffer", 0), "");
  expectReason(buffer("uniform", 0), buffer("buffer", 0),
               "as a storage buffer, and the original as a uniform buffer");
}

TEST(Replacements, MustStayWithinThePushConstants) {
  auto push = [](const std::string& members) {
    return make(Stage::Compute, "layout(push_constant) uniform P { " + members + " };",
                "int a = n;");
  };
  const Spirv original = push("layout(offset = 16) int n; mat3 m[2];");
  expectReason(original, push("layout(offset = 120) int n;"), "");
  expectReason(original, push("layout(offset = 124) int n;"),
               "bytes 124 to 128, and the original's only bytes 16 to 124");
  expectReason(original, push("int n;"), "bytes 0 to 4");
  expectReason(make(Stage::Compute, ""), original, "and the original does not");
}

Spirv geometry(const std::string& input) {
  return make(Stage::Geometry, "layout(" + input + ") in; layout(points, max_vertices = 1) out;");
}
Spirv evaluation(const std::string& modes) {
  return make(Stage::TessEval, "layout(" + modes + ") in;");
}
Spirv control() { return make(Stage::TessControl, "layout(vertices = 3) out;"); }

TEST(Replacements, MustKeepPrimitivesAndModesFitting) {
  const Spirv vertex = make(Stage::Vertex, "");
  expectReasons({vertex, geometry("triangles")}, {{}, geometry("lines")},
                {"", "InputLines, and the pipeline's topology needs Triangles"});
  expectReason(geometry("lines"),
               withText(geometry("lines"), "OpExecutionMode %main OutputVertices 1", ""),
               "it declares no number of output vertices");

  const Codes originals{vertex, control(), evaluation("triangles"), geometry("triangles")};
  expectReasons(originals, {{}, {}, evaluation("quads, cw"), {}}, {"", "", "", ""});
  expectReasons(originals, {{}, {}, evaluation("isolines"), geometry("lines")}, {"", "", "", ""});
  expectReasons(originals, {{}, {}, evaluation("quads, point_mode"), geometry("triangles")},
                {"", "", "the tessellation modes need InputPoints", ""});
  expectReasons(originals,
                {{}, withText(control(), "OpExecutionMode %main OutputVertices 3", ""), {}, {}},
                {"", "neither tessellation shader declares", "", ""});
}

TEST(Replacements, KeepHlslTessellationModesThroughGlsl) {
  const Codes originals{
      withText(control(), "OutputVertices 3",
               "OutputVertices 3 OpExecutionMode %main Quads OpExecutionMode %main VertexOrderCw "
               "OpExecutionMode %main SpacingFractionalOdd"),
      withText(withText(evaluation("quads"), "OpExecutionMode %main SpacingEqual", ""),
               "OpExecutionMode %main VertexOrderCcw", "")};
  const Codes edited{control(), evaluation("quads")};
  expectReasons(originals, edited, {"", ""});
  const std::vector<Replacement> results = check(originals, edited);
  EXPECT_NE(disassemble(results[0].code).find("SpacingFractionalOdd"), std::string::npos);
  EXPECT_EQ(disassemble(results[1].code).find("SpacingEqual"), std::string::npos);
  expectReasons(originals, {{}, evaluation("triangles")},
                {"", "Quads in the tessellation_control shader, but Triangles"});
}

TEST(Replacements, WarnOfCapabilitiesThatNeedAFeature) {
  const Spirv edited = shader({.capabilities = "OpCapability Float64 OpCapability ImageQuery"});
  const Replacement result = check({shader({})}, {edited})[0];
  EXPECT_EQ(result.refusal, "");
  ASSERT_EQ(result.warnings.size(), 1U);
  EXPECT_EQ(excerpt(result.warnings[0], "Float64"), "Float64");
  EXPECT_TRUE(check({edited}, {edited})[0].warnings.empty());
}

TEST(Replacements, AreRefusedOrTakenWhenDamaged) {
  const Spirv original = busyShader();
  expectReason(original, busyShader({.spirvMinor = 3, .lineInfo = true}), "");
  std::mt19937 random(1);
  size_t refused = 0;
  for (int round = 0; round < 2000; ++round) {
    Spirv damaged = original;
    damaged[random() % damaged.size()] = random() % 200;
    refused += !check({original}, {damaged})[0].refusal.empty();
  }
  EXPECT_GT(refused, 500U);
}

}  // namespace
}  // namespace underpass::test
