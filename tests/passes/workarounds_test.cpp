#include "passes/debug/workarounds.h"

#include <set>

#include "ir/access.h"
#include "ir/constants.h"
#include "ir/effects.h"
#include "ir/interface.h"
#include "passes/debug/colours.h"
#include "passes/debug/empty_shader.h"
#include "passes/optimize/load_stage.h"
#include "passes/optimize/specialize.h"
#include "tests/passes/debug_passes.h"

namespace underpass::test {
namespace {

using namespace ir;
using passes::dropRelaxedPrecision;
using passes::emptyShader;
using passes::foldSpecConstants;
using passes::makePositionInvariant;
using passes::zeroVariables;
using Names = std::set<std::string>;

bool startsAtZero(const Instruction* variable) {
  return variable->size() == 2 && variable->value(1)->is(spv::OpConstantNull);
}

// The outputs that the first call of the shader sets to zero.
Names zeroedOutputs(Module& module) {
  const EntryPoint entry = entryPoints(module).at(0);
  Function* helper = Call{entry.function()->entryBlock()->firstInsertionPoint()}.callee();
  for (Instruction* store : helper->instructions()) {
    if (!store->is(spv::OpStore)) continue;
    const Instruction* value = store->value(1);
    EXPECT_TRUE((isConstant(value) ? value : value->value(0))->is(spv::OpConstantNull));
  }
  Names names;
  const Interface interface(EntryPoint::add(module, entry.stage(), helper, "helper"));
  for (const InterfaceItem& item : interface.items()) {
    if (item.written) names.insert(item.name);
  }
  return names;
}

std::string textOf(const Module& module) { return disassemble(spirv::write(module)); }

TEST(ZeroVariables, InitializesPrivateAndFunctionVariablesButNotSharedOnes) {
  const auto module = changedBy(zeroVariables, glsl(Stage::Compute, R"(
    layout(binding = 0) buffer Data { float result; };
    struct Pair { mat2 a; bool b[2]; };
    Pair global;
    shared float sum;
    float get() { float inner[3]; return inner[1]; }
    void main() { int local; result = global.a[0].x + sum + local + get(); })"));
  for (const char* name : {"global", "inner", "local"}) {
    EXPECT_TRUE(startsAtZero(named(*module, name))) << name;
  }
  EXPECT_FALSE(startsAtZero(named(*module, "sum")));
  EXPECT_TRUE(isLeftAloneBy(zeroVariables, spirv::write(*module)));
}

TEST(ZeroVariables, ReplacesUndefinedValuesAndKeepsInitializers) {
  const auto module =
      changedBy(zeroVariables, shader({.debug = R"(OpName %kept "kept" OpName %sum "sum")",
                                       .globals = R"(
        %global = OpUndef %float
        %pair = OpConstantComposite %vec2 %global %f1
        %late = OpConstantNull %float)",
                                       .body = R"(
        %kept = OpVariable %local Function %f2
        %inner = OpUndef %float
        %x = OpCompositeExtract %float %pair 0
        %sum = OpFAdd %float %inner %x
        OpStore %kept %sum)"}));
  EXPECT_TRUE(all(*module, spv::OpUndef).empty());
  EXPECT_EQ(scalarBits(named(*module, "sum")->value(0)), 0U);
  EXPECT_EQ(scalarBits(named(*module, "kept")->value(1)), 0x40000000U);
}

TEST(ZeroVariables, SkipsTypesThatHaveNoZero) {
  const auto module = changedBy(zeroVariables, glsl(Stage::Compute, R"(
    #extension GL_EXT_buffer_reference : require
    layout(buffer_reference) buffer Cell { int value; };
    layout(push_constant) uniform Push { Cell given; };
    void main() { Cell cell = given; int n; cell.value = n; })",
                                                    {.spirvMinor = 5}));
  EXPECT_FALSE(startsAtZero(named(*module, "cell")));
}

TEST(ZeroVariables, ZeroesOnlyOutputsWhoseMeaningStays) {
  const struct {
    Stage stage;
    const char* source;
    Names zeroed;
  } cases[] = {
      {Stage::Vertex,
       R"(layout(location = 0) out Block { mat2 a; dvec3 b[2]; };
          void main() { gl_Position.x = 1; gl_PointSize = 2; })",
       {"a", "b", "gl_Position"}},
      {Stage::Vertex, "void main() { gl_ClipDistance[1] = 1; }", {"gl_ClipDistance"}},
      {Stage::Fragment,
       R"(layout(location = 0) out vec4 a;
          layout(location = 1) out uvec2 b;
          void main() { gl_FragDepth = 0.5; gl_SampleMask[0] = 1; })",
       {"a", "b"}},
      {Stage::Geometry,
       R"(layout(points) in; layout(points, max_vertices = 1) out;
          void main() { gl_Layer = 1; EmitVertex(); })",
       {"gl_Layer"}},
  };
  for (const auto& [stage, source, zeroed] : cases) {
    SCOPED_TRACE(source);
    EXPECT_EQ(zeroedOutputs(*changedBy(zeroVariables, glsl(stage, source))), zeroed);
  }
  EXPECT_EQ(zeroedOutputs(*changedBy(zeroVariables, narrowOutputs())),
            (Names{"real", "whole", "natural"}));
}

TEST(ZeroVariables, LeavesWhatOtherInvocationsWrite) {
  const auto module = changedBy(zeroVariables, glsl(Stage::TessControl, R"(
    layout(vertices = 3) out;
    layout(location = 0) out vec2 own[];
    layout(location = 1) patch out float whole[3];
    void main() { whole[0] = 1; gl_TessLevelOuter[0] = 1; })"));
  const std::vector<Access> accesses = accessesOf(named(*module, "own"));
  ASSERT_EQ(accesses.size(), 1U);
  EXPECT_EQ(decoration(accesses[0].path.at(0)->value(0), spv::DecorationBuiltIn),
            spv::BuiltInInvocationId);
  EXPECT_EQ(zeroedOutputs(*module), Names{"own"});
  EXPECT_TRUE(isLeftAloneBy(zeroVariables, meshShader()));
  EXPECT_TRUE(isLeftAloneBy(zeroVariables, taskShader()));
}

TEST(DropRelaxedPrecision, RemovesItFromValuesAndMembers) {
  const Spirv code = glsl(Stage::Fragment, R"(
    layout(binding = 0) uniform Data { mediump vec4 tint; };
    layout(location = 0) out mediump vec4 colour;
    void main() { colour = tint * tint; })");
  ASSERT_NE(disassemble(code).find("%Data 0 RelaxedPrecision"), std::string::npos);
  const auto module = changedBy(dropRelaxedPrecision, code);
  EXPECT_EQ(textOf(*module).find("RelaxedPrecision"), std::string::npos);
  EXPECT_EQ(decoration(named(*module, "colour"), spv::DecorationLocation), 0U);
  EXPECT_TRUE(isLeftAloneBy(dropRelaxedPrecision, spirv::write(*module)));
}

TEST(MakePositionInvariant, DecoratesAVariableOrAMember) {
  for (const Spirv& code :
       {glsl(Stage::Vertex, "void main() { gl_Position = vec4(1); }"),
        compileGlsl(Stage::Vertex, "float4 main() : SV_Position { return 1; }", {.hlsl = true}),
        meshShader()}) {
    const auto module = changedBy(makePositionInvariant, code);
    const Interface interface(entryPoints(*module).at(0));
    EXPECT_TRUE(interface.output(spv::BuiltInPosition)->decoration(spv::DecorationInvariant));
    EXPECT_TRUE(isLeftAloneBy(makePositionInvariant, spirv::write(*module)));
  }
  EXPECT_TRUE(isLeftAloneBy(makePositionInvariant, busyShader()));
}

TEST(FoldSpecConstants, FoldsWhatFollowsFromThem) {
  const auto module = changedBy(foldSpecConstants, glsl(Stage::Vertex, R"(
    layout(constant_id = 0) const int kCount = 3;
    layout(location = 0) out float result[kCount + 1];
    void main() { if (kCount > 2) result[0] = kCount * 0.5; else result[0] = 7; })"));
  EXPECT_EQ(textOf(*module).find("Spec"), std::string::npos);
  ASSERT_EQ(all(*module, spv::OpStore).size(), 1U);
  EXPECT_EQ(first(*module, spv::OpStore)->value(1), floatConstant(*module, 1.5F));
  EXPECT_TRUE(isLeftAloneBy(foldSpecConstants, spirv::write(*module)));
}

TEST(FoldSpecConstants, KeepsTheWorkgroupSize) {
  // glslang uses WorkgroupSize before SPIR-V 1.6, and LocalSizeId from then on.
  for (const int minor : {0, 6}) {
    const Spirv code = glsl(Stage::Compute, R"(
      layout(local_size_x_id = 0, local_size_y = 2) in;
      layout(binding = 0) buffer Data { uint size; };
      void main() { size = gl_WorkGroupSize.x; })",
                            {.spirvMinor = minor});
    auto specializeAndFold = [](const EntryPoint& entry) {
      passes::specialize(entry.module(), {{{0, 8}}});
      return foldSpecConstants(entry);
    };
    const std::string text = textOf(*changedBy(specializeAndFold, code));
    EXPECT_EQ(excerpt(text, "LocalSize 8 2 1"), "LocalSize 8 2 1");
    EXPECT_EQ(text.find("LocalSizeId"), std::string::npos);
  }
}

TEST(FoldSpecConstants, KeepsAShaderRunningPerSample) {
  const auto module = changedBy(foldSpecConstants, glsl(Stage::Fragment, R"(
    layout(constant_id = 0) const bool kShow = false;
    layout(location = 0) out int result;
    void main() { if (kShow) result = gl_SampleID; })"));
  EXPECT_FALSE(accessesOf(named(*module, "gl_SampleID")).empty());
}

TEST(EmptyShader, RemovesTheCodeAndKeepsTheInterface) {
  const struct {
    Spirv code;
    spv::Op ending;
  } cases[] = {{busyShader(), spv::OpKill},
               {busyShader({.spirvMinor = 6}), spv::OpKill},
               {meshShader(), spv::OpReturn},
               {taskShader(), spv::OpEmitMeshTasksEXT},
               {glsl(Stage::Compute, "shared int n; void main() { n = 1; }"), spv::OpReturn}};
  for (const auto& [code, ending] : cases) {
    const auto before = load(code);
    const auto module = changedBy(emptyShader, code);
    const EntryPoint entry = entryPoints(*module).at(0);
    ASSERT_EQ(entry.instructions().size(), 1U);
    EXPECT_EQ(entry.instructions()[0]->op(), ending);
    EXPECT_EQ(all(*module, spv::OpFunction).size(), 1U);
    EXPECT_EQ(Interface(entry).items().size(), Interface(entryPoints(*before)[0]).items().size());
    EXPECT_EQ(all(*module, spv::OpExecutionMode).size(), all(*before, spv::OpExecutionMode).size());
    EXPECT_TRUE(isLeftAloneBy(emptyShader, spirv::write(*module)));
  }
}

TEST(EmptyShader, LaunchesNoMeshShaders) {
  const auto module = changedBy(emptyShader, taskShader());
  const Instruction* emit = first(*module, spv::OpEmitMeshTasksEXT);
  EXPECT_EQ(indexValue(emit->value(0)), 0U);
  EXPECT_TRUE(emit->value(3)->is(spv::OpVariable));
}

TEST(DebugPasses, KeepEveryProducersCodeValid) {
  std::vector<Spirv> corpus{busyShader({.lineInfo = true}),
                            glsl(Stage::Fragment, R"(
    layout(constant_id = 0) const bool kOn = false;
    layout(location = 0) out mediump vec4 colour;
    float global;
    float get(float x) { float y; return x + y + global; }
    void main() { if (kOn) colour.x = get(1.0); })",
                                 {.spirvMinor = 5, .debugInfo = true})};
  for (int minor = 0; minor <= 6; ++minor) corpus.push_back(busyShader({.spirvMinor = minor}));
  for (const auto& [name, minor] :
       {std::pair{"dxc", 3}, {"dxvk", 6}, {"naga", 0}, {"slang", 5}, {"zink", 5}}) {
    const auto module = load(producerShader(name, minor));
    // Older validators do not know every source language.
    for (Instruction* source : all(*module, spv::OpSource)) source->erase();
    corpus.push_back(spirv::write(*module));
  }
  const DebugPass inTurn[] = {zeroVariables,
                              dropRelaxedPrecision,
                              makePositionInvariant,
                              foldSpecConstants,
                              [](const EntryPoint& entry) {
                                return passes::showNonFinite(entry, {1, 0, 1, 1});
                              },
                              [](const EntryPoint& entry) {
                                return passes::paintFragments(entry, {1, 0, 1, 1});
                              },
                              emptyShader};
  for (const Spirv& code : corpus) {
    SCOPED_TRACE(&code - corpus.data());
    ASSERT_EQ(validate(code), "");
    const passes::Stage stage = passes::loadStage(firstShaderOf(code));
    size_t changes = 0;
    for (const DebugPass& pass : inTurn) {
      changes += pass(stage.entry);
      EXPECT_EQ(validate(finishStage(stage)), "") << &pass - inTurn;
    }
    EXPECT_GE(changes, 2U);
  }
}

}  // namespace
}  // namespace underpass::test
