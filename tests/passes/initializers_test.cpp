// An initializer on the outputs that hold distances acts as a store at the shader's start.

#include <gtest/gtest.h>

#include <bit>

#include "passes/pipeline/inspect_module.h"
#include "passes/pipeline/lower_pipeline.h"
#include "tests/fuzz/interpreter.h"

namespace underpass::test {
namespace {

constexpr int kSpirvMinor = 4;

// Each defines the distances %first and %second.
constexpr const char* kValues[] = {
    "%first = OpConstantNull %pair \n %second = OpConstantComposite %pair %f0 %f0",
    "%first = OpConstantComposite %pair %f2 %minus \n %second = OpConstantNull %pair",
    "%first = OpSpecConstantComposite %pair %chosen %f2 \n"
    "%second = OpConstantComposite %pair %f2 %minus",
    "%first = OpConstantComposite %pair %minus %f2 \n"
    "%second = OpSpecConstantOp %pair CompositeInsert %chosen %first 1"};

enum class Whole : uint8_t { Null, Composite, Computed };

struct Form {
  spv::ExecutionModel stage;
  bool isBlock;
  std::string values;
  Whole whole;
  bool isUsed;

  bool isArrayed() const {
    return stage == spv::ExecutionModelTessellationControl || stage == spv::ExecutionModelMeshEXT;
  }
  std::string type() const { return isArrayed() ? "%vertices" : isBlock ? "%block" : "%pair"; }
};

std::string headOf(spv::ExecutionModel stage) {
  const std::string model = "\nOpMemoryModel Logical GLSL450 \n OpEntryPoint ";
  const std::string rest = " %main \"main\" %out \n";
  auto modes = [](std::initializer_list<const char*> names) {
    std::string text;
    for (const char* name : names) text.append("OpExecutionMode %main ").append(name).append("\n");
    return text;
  };
  switch (stage) {
    case spv::ExecutionModelVertex: return "OpCapability Shader" + model + "Vertex" + rest;
    case spv::ExecutionModelTessellationControl:
      return "OpCapability Tessellation" + model + "TessellationControl" + rest +
             modes({"OutputVertices 2"});
    case spv::ExecutionModelTessellationEvaluation:
      return "OpCapability Tessellation" + model + "TessellationEvaluation" + rest +
             modes({"Triangles"});
    case spv::ExecutionModelGeometry:
      return "OpCapability Geometry" + model + "Geometry" + rest +
             modes({"InputPoints", "OutputPoints", "OutputVertices 1", "Invocations 1"});
    default:
      return "OpCapability MeshShadingEXT \n OpExtension \"SPV_EXT_mesh_shader\"" + model +
             "MeshEXT" + rest +
             modes({"LocalSize 1 1 1", "OutputPoints", "OutputVertices 2", "OutputPrimitivesNV 1"});
  }
}

// Defines %initial.
std::string initializerOf(const Form& form) {
  if (form.whole == Whole::Null) return "%initial = OpConstantNull " + form.type();
  const std::string composite = form.values.find("OpSpec") == std::string::npos
                                    ? " = OpConstantComposite "
                                    : " = OpSpecConstantComposite ";
  std::string text = form.values + "\n";
  std::string parts = " %first %second";
  if (form.isBlock) {
    text += "%one" + composite + "%block %place %first %second \n";
    text += "%other" + composite + "%block %place %second %first \n";
    parts = form.isArrayed() ? " %one %other" : " %place %first %second";
  } else if (!form.isArrayed()) {
    parts = form.whole == Whole::Composite ? " %f2 %minus" : " %f0 %f2";
  }
  if (form.whole == Whole::Composite) return text + "%initial" + composite + form.type() + parts;
  const char* path = form.isArrayed() ? (form.isBlock ? "1 1 0" : "1 0")
                     : form.isBlock   ? "2 1"
                                      : "1";
  return text + "%before" + composite + form.type() + parts + "\n %initial = OpSpecConstantOp " +
         form.type() + " CompositeInsert %chosen %before " + path;
}

Spirv shaderOf(const Form& form, bool stores) {
  const std::string path =
      std::string(form.isArrayed() ? " %u0" : "") + (form.isBlock ? " %u1" : "");
  return assemble("OpCapability ClipDistance \n OpCapability CullDistance \n" + headOf(form.stage) +
                      (form.isBlock ? R"(
            OpDecorate %block Block
            OpMemberDecorate %block 0 BuiltIn Position
            OpMemberDecorate %block 1 BuiltIn ClipDistance
            OpMemberDecorate %block 2 BuiltIn CullDistance)"
                                    : "OpDecorate %out BuiltIn ClipDistance") +
                      R"(
          OpDecorate %chosen SpecId 0
          %void = OpTypeVoid
          %action = OpTypeFunction %void
          %float = OpTypeFloat 32
          %uint = OpTypeInt 32 0
          %vec4 = OpTypeVector %float 4
          %u0 = OpConstant %uint 0
          %u1 = OpConstant %uint 1
          %u2 = OpConstant %uint 2
          %f0 = OpConstant %float 0
          %f2 = OpConstant %float 2
          %minus = OpConstant %float -3
          %chosen = OpSpecConstant %float 5
          %place = OpConstantComposite %vec4 %f2 %f0 %minus %f2
          %pair = OpTypeArray %float %u2
          %block = OpTypeStruct %vec4 %pair %pair
          %vertices = OpTypeArray )" +
                      (form.isBlock ? "%block" : "%pair") + " %u2 \n" + initializerOf(form) + R"(
          %toFloat = OpTypePointer Output %float
          %toAll = OpTypePointer Output )" +
                      form.type() + "\n %out = OpVariable %toAll Output " +
                      (stores ? "" : "%initial") + R"(
          %main = OpFunction %void None %action
          %entry = OpLabel
          )" + (stores ? "OpStore %out %initial \n" : "") +
                      (form.isUsed ? "%at = OpAccessChain %toFloat %out" + path +
                                         " %u0 \n OpStore %at %minus \n"
                                   : "") +
                      (form.stage == spv::ExecutionModelGeometry ? "OpEmitVertex \n" : "") +
                      "OpReturn \n OpFunctionEnd",
                  kSpirvMinor);
}

// What follows reads all the distances, so none is dropped.
std::vector<passes::Shader> pipelineAround(const Form& form, const Spirv& code) {
  auto compile = [](Stage stage, const char* source) {
    return compileGlsl(stage, std::string("#version 450\n") + source, {kSpirvMinor});
  };
  static const Spirv vertex = compile(Stage::Vertex, "void main() {}");
  static const Spirv control =
      compile(Stage::TessControl, "layout(vertices = 2) out; void main() {}");
  static const Spirv evaluation = compile(Stage::TessEval, R"(
    layout(triangles) in;
    in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; float gl_CullDistance[2]; } gl_in[];
    void main() { gl_Position.x = gl_in[0].gl_ClipDistance[1] + gl_in[1].gl_CullDistance[1]; })");
  static const Spirv fragment = compile(Stage::Fragment, R"(
    in float gl_ClipDistance[2];
    in float gl_CullDistance[2];
    void main() { gl_FragDepth = gl_ClipDistance[1] + gl_CullDistance[1]; })");
  std::vector<passes::Shader> shaders;
  auto add = [&](spv::ExecutionModel stage, const Spirv& words) {
    shaders.push_back({stage, "main", words, {{0, std::bit_cast<uint32_t>(-7.0F)}}, "a shader"});
  };
  if (form.stage != spv::ExecutionModelVertex && form.stage != spv::ExecutionModelMeshEXT) {
    add(spv::ExecutionModelVertex, vertex);
  }
  if (form.stage == spv::ExecutionModelTessellationEvaluation) {
    add(spv::ExecutionModelTessellationControl, control);
  }
  add(form.stage, code);
  if (form.stage == spv::ExecutionModelTessellationControl) {
    add(spv::ExecutionModelTessellationEvaluation, evaluation);
  }
  add(spv::ExecutionModelFragment, fragment);
  return shaders;
}

void check(const Form& form) {
  const Spirv code = shaderOf(form, false);
  SCOPED_TRACE(disassemble(code));
  ASSERT_EQ(validate(code), "");
  const passes::Target target{.emulated = {"clip_distance", "cull_distance"}};
  auto facts = passes::inspectModule(code, target);
  ASSERT_TRUE(facts) << facts.error().describe();
  EXPECT_EQ(validate(facts->standIn), "");

  auto lowered = passes::lowerPipeline(pipelineAround(form, code), {}, target);
  ASSERT_TRUE(lowered) << lowered.error().describe();
  auto expected = passes::lowerPipeline(pipelineAround(form, shaderOf(form, true)), {}, target);
  ASSERT_TRUE(expected) << expected.error().describe();
  const Spirv& result = lowered->find(form.stage)->code;
  EXPECT_EQ(validate(result), "");
  EXPECT_EQ(observe(result, 0), observe(expected->find(form.stage)->code, 0));

  if (form.stage == spv::ExecutionModelMeshEXT) return;
  auto inCompute =
      passes::lowerPipeline(pipelineAround(form, code), {.fetchesVertices = true},
                            {.emulated = {"clip_distance", "cull_distance"}, .holdsPasses = true});
  ASSERT_TRUE(inCompute) << inCompute.error().describe();
  for (const auto& kernel : inCompute->prepass.value().kernels) {
    EXPECT_EQ(validate(kernel.shader.code), "");
  }
}

class Initializers : public testing::TestWithParam<spv::ExecutionModel> {};

TEST_P(Initializers, ActAsAStoreAtTheStart) {
  for (const bool isBlock : {true, false}) {
    for (const bool isUsed : {false, true}) {
      check({GetParam(), isBlock, "", Whole::Null, isUsed});
      for (const char* values : kValues) {
        check({GetParam(), isBlock, values, Whole::Composite, isUsed});
      }
      check({GetParam(), isBlock, kValues[1], Whole::Computed, isUsed});
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Initializers,
                         testing::Values(spv::ExecutionModelVertex,
                                         spv::ExecutionModelTessellationControl,
                                         spv::ExecutionModelTessellationEvaluation,
                                         spv::ExecutionModelGeometry, spv::ExecutionModelMeshEXT));

// The application has no reason to enable the features then.
TEST(InitializedBlock, GainsNoCapabilityInCompute) {
  std::string text =
      disassemble(shaderOf({spv::ExecutionModelVertex, true, "", Whole::Null}, false));
  const Spirv code = assemble(text.substr(text.find("OpCapability Shader")), kSpirvMinor);
  const passes::Shader shader{spv::ExecutionModelVertex, "main", code};
  auto lowered =
      passes::lowerPipeline({&shader, 1}, {.fetchesVertices = true}, {.holdsPasses = true});
  ASSERT_TRUE(lowered) << lowered.error().describe();
  text = disassemble(lowered->shaders.at(0).code);
  EXPECT_EQ(text.find("OpCapability C"), std::string::npos) << text;
}

}  // namespace
}  // namespace underpass::test
