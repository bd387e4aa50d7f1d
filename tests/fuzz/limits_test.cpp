// The deepest modules that the limits allow go through every pass on a small stack, because
// applications compile on such threads. Recursion without a bound crashes these tests.
// The rest are small modules that ask for much memory.

#include <gtest/gtest.h>
#include <pthread.h>

#include <future>

#include "ir/interface.h"
#include "ir/limits.h"
#include "passes/optimize/simplify.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/neighbours.h"
#include "tests/fuzz/request.h"
#include "tests/ir/modules.h"

namespace underpass::test {
namespace {

using ir::kMaxTypeDepth;

constexpr size_t kStackBytes = size_t{256} << 10;
// For what has no limit of its own. Frames of 32 bytes would fill the stack.
constexpr size_t kLong = kStackBytes / 32;

void onSmallStack(const std::function<void()>& work) {
  std::packaged_task<void()> task(work);
  auto run = [](void* argument) -> void* {
    (*static_cast<std::packaged_task<void()>*>(argument))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_t thread;
  ASSERT_EQ(pthread_attr_init(&attributes), 0);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, kStackBytes), 0);
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &task), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  task.get_future().get();
}

// In `pattern`, # stands for 1 to `count`, ^ for the number before, and ~ counts down to 1.
std::string repeat(std::string_view pattern, size_t count) {
  std::string text;
  for (size_t i = 1; i <= count; ++i) {
    for (const char letter : pattern) {
      const size_t number = letter == '#' ? i : letter == '^' ? i - 1 : count + 1 - i;
      text += letter == '#' || letter == '^' || letter == '~' ? std::to_string(number)
                                                              : std::string(1, letter);
    }
    text += "\n";
  }
  return text;
}

std::string last(const std::string& name, size_t count) { return name + std::to_string(count); }

// The body defines the float %result, which decides the outputs, a distance and what is emitted.
Spirv deepShader(spv::ExecutionModel stage, const Parts& parts) {
  const bool isGeometry = stage == spv::ExecutionModelGeometry;
  const std::string header = isGeometry ? R"(
    OpEntryPoint Geometry %main "main" %out %clip %position
    OpExecutionMode %main InputPoints  OpExecutionMode %main OutputPoints
    OpExecutionMode %main OutputVertices 4  OpExecutionMode %main Invocations 1)"
                                        : R"(
    OpEntryPoint Fragment %main "main" %out %clip  OpExecutionMode %main OriginUpperLeft)";
  const std::string storage = isGeometry ? " Output " : " Input ";
  const std::string effect =
      isGeometry ? "OpStore %distance %result  OpStore %position %origin  OpEmitVertex"
                 : "%own = OpLoad %float %distance  %slope = OpDPdx %float %own";
  return assemble(R"(
    OpCapability Geometry  OpCapability ClipDistance  OpMemoryModel Logical GLSL450)" +
                  header + "\n" + parts.debug + R"(
    OpDecorate %out Location 0  OpDecorate %clip BuiltIn ClipDistance
    OpDecorate %position BuiltIn Position  OpDecorate %spec SpecId 0
    )" + parts.decorations +
                  R"(
    %void = OpTypeVoid  %action = OpTypeFunction %void  %bool = OpTypeBool
    %int = OpTypeInt 32 1  %float = OpTypeFloat 32  %vec4 = OpTypeVector %float 4
    %i0 = OpConstant %int 0  %i1 = OpConstant %int 1  %spec = OpSpecConstant %int 1
    %f0 = OpConstant %float 0  %minus1 = OpConstant %float -1  %origin = OpConstantNull %vec4
    %true = OpConstantTrue %bool  %local = OpTypePointer Function %float
    %output = OpTypePointer Output %float  %out = OpVariable %output Output
    %Position = OpTypePointer Output %vec4  %position = OpVariable %Position Output
    %distances = OpTypeArray %float %i1  %Clip = OpTypePointer)" +
                  storage + "%distances  %clip = OpVariable %Clip" + storage +
                  "%Distance = OpTypePointer" + storage + "%float\n" + parts.globals +
                  "\n%main = OpFunction %void None %action  %entry = OpLabel\n" + parts.body + R"(
    OpStore %out %result
    %negative = OpFOrdLessThan %bool %result %f0
    OpSelectionMerge %done None  OpBranchConditional %negative %then %done
    %then = OpLabel  %distance = OpAccessChain %Distance %clip %i0
    )" + effect + "\nOpBranch %done  %done = OpLabel  OpReturn  OpFunctionEnd\n" +
                  parts.functions);
}

// Gives the error of the lowerings.
std::string throughEveryPass(spv::ExecutionModel stage, const Spirv& code) {
  Request request{.shaders = withNeighbours({{stage, "main", code, {}, "the shader"}}, false),
                  .state = {.lowerings = {true, true, false, true}},
                  .target = {.emulated = {"clip_distance", "cull_distance", "draw_parameters"}}};
  request.state.clipPlanes = {.mask = 1, .perDraw = true, .append = true};
  for (passes::Shader& shader : request.shaders) {
    shader.treatments.fill(true);
    shader.treatments[passes::kSkip] = shader.treatments[passes::kShowClipped] = false;
  }
  std::string error;
  onSmallStack([&] {
    if (const auto lowered = request.lower(); !lowered) error = lowered.error().describe();
    Modules modules{code};
    for (uint32_t job = kFirstJobWithoutPipeline; job < kSpirvJobCount; ++job) {
      modules[0][kSeedWord] = job;
      exerciseSpirv(modules);
    }
  });
  return error;
}

void expectLowered(const Parts& parts) {
  for (const auto stage : {spv::ExecutionModelGeometry, spv::ExecutionModelFragment}) {
    EXPECT_EQ(throughEveryPass(stage, deepShader(stage, parts)), "") << ir::stageName(stage);
  }
}

// An output, a push constant, a local variable and a constant of the type.
Parts nestedType(const std::string& level, size_t depth) {
  const std::string type = last("%t", depth);
  const std::string indices = repeat("%i0", depth);
  const std::string literals = repeat("0", depth);
  return {.decorations = "OpDecorate %deep Location 1",
          .globals =
              "%t0 = OpTypeFloat 32\n" + repeat(level, depth) + "%Deep = OpTypePointer Output " +
              type + " %deep = OpVariable %Deep Output " + "%Push = OpTypePointer PushConstant " +
              type + " %push = OpVariable %Push PushConstant %Local = OpTypePointer Function " +
              type + " %Leaf = OpTypePointer Function %t0  %c0 = OpConstant %t0 -1\n" +
              repeat("%c# = OpConstantComposite %t# %c^", depth) + "%inserted = OpSpecConstantOp " +
              type + " CompositeInsert %c0 " + last("%c", depth) + " " + literals,
          .body = "%v = OpVariable %Local Function %inserted  %leaf = OpAccessChain %Leaf %v " +
                  indices + "OpStore %leaf %c0  %whole = OpLoad " + type +
                  " %v  OpStore %deep %whole  %pushed = OpLoad " + type +
                  " %push  %part = OpCompositeExtract %t0 %whole " + literals +
                  "%result = OpCopyObject %float %part"};
}

TEST(SmallStack, DeepestTypes) {
  expectLowered(nestedType("%t# = OpTypeArray %t^ %i1", kMaxTypeDepth));
  expectLowered(nestedType("%t# = OpTypeStruct %t^", kMaxTypeDepth));
}

// Each member is only a little deeper than the one before, which a memo would hide.
TEST(SmallStack, TypesThatDeepenBySteps) {
  constexpr size_t kStep = kMaxTypeDepth - 5;
  constexpr size_t kSteps = 11;
  std::string members;
  for (size_t i = 1; i <= kSteps; ++i) members += last(" %t", i * kStep);
  const Spirv code = deepShader(
      spv::ExecutionModelFragment,
      {.decorations = "OpDecorate %deep Location 1",
       .globals = "%t0 = OpTypeFloat 32\n" + repeat("%t# = OpTypeStruct %t^", kStep * kSteps) +
                  "%all = OpTypeStruct" + members +
                  " %Deep = OpTypePointer Output %all  %deep = OpVariable %Deep Output",
       .body = "%whole = OpLoad %all %deep  %result = OpCopyObject %float %f0"});
  const std::string error = throughEveryPass(spv::ExecutionModelFragment, code);
  EXPECT_EQ(excerpt(error, "limit of 255 nested types"), "limit of 255 nested types");
}

TEST(SmallStack, ChainOfPointerTypes) {
  expectLowered({.globals = "%p0 = OpTypePointer Private %float\n" +
                            repeat("%p# = OpTypePointer Private %p^", kLong) +
                            "%far = OpVariable " + last("%p", kLong) + " Private",
                 .body = "%near = OpLoad " + last("%p", kLong - 1) +
                         " %far  %result = OpCopyObject %float %minus1"});
}

TEST(SmallStack, ChainOfConstants) {
  expectLowered(
      {.globals = "%s0 = OpSpecConstantOp %int IAdd %spec %i0\n" +
                  repeat("%s# = OpSpecConstantOp %int IMul %s^ %s^", kLong) +
                  "%list = OpTypeArray %float " + last("%s", kLong) +
                  " %List = OpTypePointer Output %list  %more = OpVariable %List Output",
       .body = "%all = OpLoad %list %more  %result = OpConvertSToF %float " + last("%s", kLong)});
}

// Freezing %taken moves what it is made of in front of it.
TEST(SmallStack, ChainOfUnknownConstants) {
  Spirv code = deepShader(spv::ExecutionModelFragment,
                          {.globals = R"(%outer = OpTypeArray %distances %i1
                     %inner = OpConstantComposite %distances %u0
                     %both = OpConstantComposite %outer %inner
                     %taken = OpSpecConstantOp %distances CompositeExtract %both 0
                  )" + repeat("%u^ = OpFNegate %float %u#", kLong) +
                                      last("%u", kLong) + " = OpConstant %float 1",
                           .body = "%result = OpCompositeExtract %float %taken 0"});
  for (size_t at = offsetOf(code, spv::OpFNegate); (code[at] & 0xFFFF) == spv::OpFNegate; at += 4) {
    code[at] += kFutureOp - spv::OpFNegate;
  }
  EXPECT_EQ(throughEveryPass(spv::ExecutionModelFragment, code), "");
}

TEST(SmallStack, ChainOfValuesAndLines) {
  expectLowered({.debug = R"(%file = OpString "a")",
                 .body = repeat("OpLine %file # 0", kLong) + "%x0 = OpLoad %float %out\n" +
                         repeat("%x# = OpFAdd %float %x^ %x^", kLong) +
                         "%result = OpCopyObject %float " + last("%x", kLong)});
}

TEST(SmallStack, ChainOfPointers) {
  expectLowered({.body = "%p0 = OpAccessChain %Distance %clip %i0\n" +
                         repeat("%p# = OpCopyObject %Distance %p^", kLong) +
                         "%result = OpLoad %float " + last("%p", kLong)});
}

TEST(SmallStack, ChainOfCalls) {
  const std::string start = " = OpFunction %float None %Get ";
  expectLowered({.globals = "%Get = OpTypeFunction %float",
                 .body = "%result = OpFunctionCall %float " + last("%g", kLong),
                 .functions = "%g0" + start +
                              "%l0 = OpLabel OpReturnValue %minus1 OpFunctionEnd\n" +
                              repeat("%g#" + start + "%l# = OpLabel %r# = OpFunctionCall %float " +
                                         "%g^ OpReturnValue %r# OpFunctionEnd",
                                     kLong)});
}

TEST(SmallStack, BuiltInPassedDownTheMostCalls) {
  constexpr size_t kCalls = kMaxTypeDepth - 1;
  const std::string start = " = OpFunction %float None %Get ";
  expectLowered(
      {.globals = "%Get = OpTypeFunction %float %Distance",
       .body = "%p = OpAccessChain %Distance %clip %i0  %result = OpFunctionCall %float " +
               last("%g", kCalls) + " %p",
       .functions =
           "%g0" + start + "%p0 = OpFunctionParameter %Distance %l0 = OpLabel " +
           "%r0 = OpLoad %float %p0 OpReturnValue %r0 OpFunctionEnd\n" +
           repeat("%g#" + start + "%p# = OpFunctionParameter %Distance %l# = OpLabel " +
                      "%r# = OpFunctionCall %float %g^ %p# OpReturnValue %r# OpFunctionEnd",
                  kCalls)});
}

Parts nestedControlFlow(const std::string& opening, const std::string& closing, size_t depth) {
  return {.body =
              "%v = OpVariable %local Function %f0  %x = OpLoad %float %out "
              "%open = OpFOrdLessThan %bool %x %f0\n" +
              repeat(opening, depth) + "OpStore %v %minus1\n" + repeat(closing, depth) +
              "%result = OpLoad %float %v"};
}

TEST(SmallStack, NestedSelections) {
  expectLowered(
      nestedControlFlow("OpSelectionMerge %m# None OpBranchConditional %open %b# %m# %b# = OpLabel",
                        "OpBranch %m~ %m~ = OpLabel", kLong));
}

TEST(SmallStack, DeepestLoops) {
  expectLowered(nestedControlFlow(
      "OpBranch %h# %h# = OpLabel OpLoopMerge %m# %c# None OpBranch %b# %b# = OpLabel",
      "OpBranch %c~ %c~ = OpLabel OpBranchConditional %open %h~ %m~ %m~ = OpLabel", 350));
}

TEST(SmallStack, HighestIdBound) {
  const auto stage = spv::ExecutionModelGeometry;
  Spirv code = deepShader(stage, {.body = "%result = OpCopyObject %float %minus1"});
  code[kBoundWord] = ir::kMaxIdBound - 1000;
  EXPECT_EQ(throughEveryPass(stage, code), "");
  code[kBoundWord] = ir::kMaxIdBound;
  const std::string error = throughEveryPass(stage, code);
  EXPECT_EQ(excerpt(error, "unsupported: the module has run out of ids"),
            "unsupported: the module has run out of ids");
}

// Each of these would take hundreds of times its own size, and more for every line added.

void expectRefused(const Parts& parts, const std::string& cause,
                   const std::function<void(ir::Module&)>& work) {
  const auto module = load(deepShader(spv::ExecutionModelFragment, parts));
  EXPECT_EQ(excerpt(errorOf([&] { work(*module); }), cause), cause);
}

const std::string kResult = "%result = OpCopyObject %float %f0";

TEST(Memory, LongPathsToManyAccesses) {
  Parts parts = nestedType("%t# = OpTypeStruct %t^", kMaxTypeDepth);
  parts.body += repeat(" OpStore %leaf %c0", ir::kMaxModuleWords / kMaxTypeDepth);
  expectRefused(parts, "has too many accesses", passes::simplify);
}

TEST(Memory, ConstantsThatFoldingMultiplies) {
  const std::string insertion = "%k# = OpSpecConstantOp " + last("%t", kMaxTypeDepth) +
                                " CompositeInsert %n# %null " + repeat("0", kMaxTypeDepth);
  expectRefused({.globals = "%t0 = OpTypeInt 32 0  %wide = OpConstant %t0 64\n" +
                            repeat("%t# = OpTypeArray %t^ %wide", kMaxTypeDepth) +
                            "%null = OpConstantNull " + last("%t", kMaxTypeDepth) +
                            repeat(" %n# = OpConstant %t0 # " + insertion,
                                   ir::kMaxModuleWords / 64 / kMaxTypeDepth + 1),
                 .body = kResult},
                "the passes would add more than 32 MiB", passes::simplify);
}

const std::string kBlock =
    "%Block = OpTypeStruct %float  %Out = OpTypePointer Output %Block  %b = OpVariable %Out Output";

TEST(Memory, DecorationsThatEveryVariableCopies) {
  expectRefused({.debug = R"(OpName %b "b")",
                 .decorations = repeat("OpMemberDecorate %Block 0 Location 1", 65),
                 .globals = kBlock,
                 .body = kResult},
                "has too many decorations",
                [](ir::Module& module) { ir::itemsOf(module, named(module, "b"), false); });
}

TEST(Memory, NamesThatEveryVariableCopies) {
  const std::string kept(ir::kMaxNameBytes, 'n');
  const auto module = load(deepShader(
      spv::ExecutionModelFragment,
      {.debug = "OpName %b \"" + kept + "...\" OpMemberName %Block 0 \"" + kept + "...\"",
       .decorations = "OpDecorate %Block Block",
       .globals = kBlock,
       .body = kResult}));
  EXPECT_EQ(ir::itemsOf(*module, named(*module, kept), false).at(0).name, kept);
}

}  // namespace
}  // namespace underpass::test
