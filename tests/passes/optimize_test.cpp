#include <gtest/gtest.h>

#include <map>
#include <random>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/fold.h"
#include "ir/spirv/writer.h"
#include "ir/types.h"
#include "passes/optimize/dead_code.h"
#include "passes/optimize/fold_constants.h"
#include "passes/optimize/promote_variables.h"
#include "passes/optimize/simplify.h"
#include "passes/optimize/specialize.h"
#include "tests/ir/modules.h"

namespace underpass::test {
namespace {

using namespace ir;
using namespace passes;

// `body` leaves its answer in `result`.
std::unique_ptr<Module> program(const std::string& body, const std::string& globals = "") {
  return load(compileGlsl(Stage::Vertex, R"(#version 450
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(location = 0) in int given;
    layout(location = 0) out int result;
    )" + globals + "\nvoid main() {" + body + "}"));
}

// The one value stored to `result`, if it is a constant.
std::optional<int32_t> answer(Module& module) {
  std::vector<const Instruction*> stored;
  for (const Instruction* user : named(module, "result")->users()) {
    if (user->is(spv::OpStore)) stored.push_back(user->value(1));
  }
  const std::optional<Word> bits = stored.size() == 1 ? indexValue(stored[0]) : std::nullopt;
  return bits ? std::optional(static_cast<int32_t>(*bits)) : std::nullopt;
}

size_t localCount(Module& module) {
  size_t count = 0;
  for (const Instruction* variable : all(module, spv::OpVariable))
    count += !module.isGlobal(variable);
  return count;
}

TEST(PromoteVariables, PlacesPhisOnlyWhereValuesMeet) {
  const struct {
    const char* body;
    size_t phis;
    size_t locals;
  } cases[] = {
      {"int a = given; a += 2; result = a;", 0, 0},
      {"int a = 1; if (given > 0) a = 2; result = a;", 1, 0},
      {"if (given > 0) { int a = given; result = a; }", 0, 0},
      {"int a; if (given > 0) a = 2; result = a;", 1, 0},
      {"int a = 0; for (int i = 0; i < given; ++i) a += i; result = a;", 2, 0},
      {"int a = 0; switch (given) { case 1: case 2: a = 3; case 4: a++; } result = a;", 2, 0},
      {"ivec2 a[2]; a[1].y = given; result = a[1].y;", 0, 0},
      {"int a[2] = int[](1, 2); result = a[given];", 0, 1},
      {"int e; frexp(float(given), e); result = e;", 0, 0},
      {"int a = 1; bump(a); result = a;", 0, 1},
  };
  for (const auto& [body, phis, locals] : cases) {
    SCOPED_TRACE(body);
    const auto module = program(body, "void bump(inout int n) { ++n; }");
    const size_t before = localCount(*module);
    EXPECT_EQ(promoteVariables(*module), before != locals);
    EXPECT_EQ(faults(*module), "");
    EXPECT_EQ(all(*module, spv::OpPhi).size(), phis);
    EXPECT_EQ(localCount(*module), locals);
  }
}

TEST(PromoteVariables, LeavesVolatileAndPinnedVariables) {
  const std::string start = "%v = OpVariable %local Function  OpStore %v %f1 ";
  const std::string cases[] = {
      "%x = OpLoad %float %v Volatile",
      "%x = OpExtInst %float %glsl Modf %f1 %v",
      kFutureUseOf + "%v",
      "%x = OpLoad %float %v" + kFutureUseOf + "%x",
  };
  for (const std::string& rest : cases) {
    EXPECT_FALSE(promoteVariables(*load(shader({.body = start + rest})))) << rest;
  }
}

// Runs `main` of a shader that has only 32-bit integers, and returns `result`.
Word interpret(Module& module, Word given) {
  std::map<const Instruction*, Instruction*> values{
      {named(module, "given"), scalarConstant(module, intType(module), given)}};
  auto get = [&](Instruction* value) { return values.contains(value) ? values[value] : value; };
  const Block* from = nullptr;
  for (const Block* block = named(module, "main")->asFunction()->entryBlock();;) {
    std::map<const Instruction*, Instruction*> incoming;
    for (const Instruction* phi : block->phis()) {
      for (size_t i = 0; i < phi->size(); i += 2) {
        if (phi->value(i + 1) == from) incoming[phi] = get(phi->value(i));
      }
    }
    for (const auto& [phi, value] : incoming) values[phi] = value;
    for (const Instruction* step : block->body()) {
      if (step->is(spv::OpStore)) {
        values[step->value(0)] = get(step->value(1));
      } else if (step->is(spv::OpLoad)) {
        values[step] = get(step->value(0));
      } else if (step->id() != 0 && !step->is(spv::OpPhi) && !step->is(spv::OpVariable)) {
        Args args = step->args();
        for (Arg& arg : args) arg.value = get(arg.value);
        values[step] = fold(module, step->op(), step->type(), args);
      }
    }
    const Instruction* exit = block->terminator();
    if (exit->is(spv::OpReturn)) return indexValue(get(named(module, "result"))).value_or(0);
    from = block;
    block = selectorOf(exit) ? branchTarget(exit, scalarBits(get(exit->value(0))).value_or(0))
                             : exit->value(0)->asBlock();
  }
}

std::string randomStatements(std::mt19937& random, int depth, bool inLoop) {
  std::string text;
  for (Word count = 1 + random() % 3; count > 0; --count) {
    auto variable = [&] { return std::string(1, static_cast<char>('a' + random() % 4)); };
    auto inner = [&](bool loops) { return "{" + randomStatements(random, depth + 1, loops) + "}"; };
    const std::string x = variable();
    const std::string y = variable();
    const std::string n = std::to_string(random() % 4);
    const std::string test = std::string("if ((").append(x).append(" & 3) < ").append(n) + ")";
    std::vector<std::string> words;
    switch (random() % (depth < 3 ? 8 : 4)) {
      case 0: words = {x, "=", y, ";"}; break;
      case 1: words = {x, "=", x, "* 3 +", y, "+", n, ";"}; break;
      case 2: words = {x, "=", n, ";"}; break;
      case 3: words = {test, !inLoop ? "return;" : random() % 2 ? "break;" : "continue;"}; break;
      case 4: words = {test, inner(inLoop)}; break;
      case 5: words = {test, inner(inLoop), "else", inner(inLoop)}; break;
      case 6: words = {"for (int i = 0; i <", n, "; ++i)", inner(true)}; break;
      default:
        words = {"switch (",
                 x,
                 "& 3) { case 0:",
                 inner(inLoop),
                 "case 1:",
                 inner(inLoop),
                 "break; default:",
                 inner(inLoop),
                 "}"};
    }
    for (const std::string& word : words) text.append(word).append(" ");
  }
  return text;
}

TEST(Simplify, KeepsWhatRandomProgramsCompute) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const std::string body = "int a = given, b = 1, c = 2, d = given >> 2; result = -1;" +
                             randomStatements(random, 0, false) +
                             "result = ((a * 31 + b) * 31 + c) * 31 + d;";
    SCOPED_TRACE(body);
    const auto original = program(body);
    const auto simplified = load(spirv::write(*original));
    simplify(*simplified);
    ASSERT_EQ(faults(*simplified), "");
    EXPECT_EQ(localCount(*simplified), 0U);
    for (Word given = 0; given < 16; ++given) {
      ASSERT_EQ(interpret(*simplified, given), interpret(*original, given)) << given;
    }
  }
}

TEST(FoldConstants, ComputesWhatEveryDeviceWouldAndNothingElse) {
  const std::string variables = R"(
    int seven = 7, minus = -7, zero = 0, lowest = -2147483647 - 1;
    uint huge = 0xFFFFFFFFu; float half_ = 0.5, three = 3.0; ivec3 v = ivec3(1, 2, 3);
    result = )";
  const std::pair<const char*, std::optional<int32_t>> cases[] = {
      {"seven * minus + 1 - seven", -55},
      {"lowest - 1", 2147483647},
      {"minus / 2", -3},
      {"seven % 4", 3},
      {"int(huge / 2u % 10u)", 7},
      {"(minus >> 1) + int(huge >> 30) + (seven << 2)", 27},
      {"(~seven & 12 | 1) ^ -seven", -16},
      {"int(minus < seven) + 2 * int(huge < 1u) + 4 * int(seven >= 7)", 5},
      {"clamp(minus, -2, 2) + abs(minus) + max(minus, 1) + int(min(huge, 4u))", 10},
      {"int(int8_t(seven * 40)) + int(uint8_t(minus))", 24 + 249},
      {"int(int64_t(minus) * 0x100000000l >> 33)", -4},
      {"int(bitfieldExtract(huge - 16u, 3, 3))", 5},
      {"bitfieldExtract(seven, 1, 2) + bitfieldExtract(seven, 32, 0)", -1},
      {"int((three - half_) * -three / 2.0 * 4.0)", -15},
      {"int(floor(-half_) + max(half_, three) + float(minus))", -5},
      {"floatBitsToInt(half_)", 0x3F000000},
      {"(v.zyx * 2 + ivec3(v.xy, 5)).z", 7},
      {"int(any(equal(v, ivec3(2)))) + 2 * int(all(equal(v, ivec3(2))))", 1},
      {"mix(v, -v, lessThan(v, ivec3(2))).x", -1},
      {"seven / zero", std::nullopt},
      {"lowest / (zero - 1)", std::nullopt},
      {"minus % 4", std::nullopt},
      {"1 << seven * 5", std::nullopt},
      {"bitfieldExtract(seven, 30, 3)", std::nullopt},
      {"int(three * 1e9)", std::nullopt},
      {"int(uint(-three))", std::nullopt},
      {"int(three / three)", std::nullopt},
      {"int(half_ * 1.5e-38 > 0.0)", std::nullopt},
      {"seven + given", std::nullopt},
  };
  for (const auto& [expression, expected] : cases) {
    const auto module = program(variables + expression + ";");
    simplify(*module);
    EXPECT_EQ(answer(*module), expected) << expression;
    EXPECT_EQ(faults(*module), "") << expression;
  }
}

TEST(FoldConstants, FollowsOnlyBranchesThatCanRun) {
  const std::pair<const char*, std::optional<int32_t>> cases[] = {
      {"int a = 1; if (a > 1) result = given; else result = 4;", 4},
      {"int a = 1; while (given > 0) { if (a != 1) a = 2; } result = a;", 1},
      {"int a = -2; switch (a) { case -2: a = 5; break; default: a = given; } result = a;", 5},
      {"int a = 3; if (given > 0) a = 3; result = a;", 3},
      {"int a = 3; if (given > 0) a = 4; result = a;", std::nullopt},
      {"int a = 0; while (a < 2) ++a; result = a;", std::nullopt},
  };
  for (const auto& [body, expected] : cases) {
    const auto module = program(body);
    simplify(*module);
    EXPECT_EQ(answer(*module), expected) << body;
    EXPECT_EQ(faults(*module), "") << body;
    EXPECT_FALSE(foldConstants(*module)) << body;
  }
}

TEST(FoldConstants, ComparesBothWordsOfAWideCase) {
  const auto module = load(shader({
      .capabilities = "OpCapability Int64",
      .globals = "%long = OpTypeInt 64 0  %big = OpConstant %long 4294967297",
      .body = R"(OpSelectionMerge %done None  OpSwitch %big %done 1 %low 4294967297 %high
                 %low = OpLabel   OpBranch %done
                 %high = OpLabel  OpBranch %done
                 %done = OpLabel  %x = OpPhi %float %f0 %entry %f1 %low %f2 %high
                 OpStore %out %x)",
  }));
  EXPECT_TRUE(foldConstants(*module));
  EXPECT_EQ(first(*module, spv::OpStore)->value(1), floatConstant(*module, 2));
}

TEST(FoldConstants, MakesNoConstantOfAStorageOnlyType) {
  const auto module = load(compileGlsl(Stage::Compute, R"(#version 450
    #extension GL_EXT_shader_16bit_storage : require
    layout(binding = 0) buffer Data { uint16_t small; };
    void main() { uint a = 3u; small = uint16_t(a); })"));
  simplify(*module);
  EXPECT_EQ(faults(*module), "");
}

TEST(Specialize, SetsDefaultsThatFreezingThenFixes) {
  const auto module =
      program("int a[kSize * 2]; a[given] = 1; result = kOn ? a.length() : kOther;", R"(
    layout(constant_id = 1) const int kSize = 1;
    layout(constant_id = 2) const bool kOn = false;
    layout(constant_id = 3) const int kOther = 9;)");
  const Instruction* array = first(*module, spv::OpTypeArray);
  EXPECT_EQ(elementCount(*module, array), 2U);
  EXPECT_FALSE(specialize(*module, std::vector<SpecValue>{{7, 1}}));
  EXPECT_TRUE(specialize(*module, std::vector<SpecValue>{{1, 3}, {2, 1}}));
  EXPECT_EQ(faults(*module), "");
  EXPECT_EQ(elementCount(*module, array), 6U);
  EXPECT_EQ(decoration(named(*module, "kSize"), spv::DecorationSpecId), 1U);

  promoteVariables(*module);
  foldConstants(*module);
  EXPECT_EQ(answer(*module), std::nullopt);
  simplify(*module);
  EXPECT_EQ(answer(*module), 6);
  EXPECT_EQ(faults(*module), "");
}

TEST(Specialize, EncodesEachWidth) {
  const auto module = program("result = int(kShort) + int(kLong >> 32);", R"(
    layout(constant_id = 0) const int16_t kShort = 1s;
    layout(constant_id = 1) const int64_t kLong = 1l;)");
  specialize(*module, std::vector<SpecValue>{{0, 0xFFFE}, {1, uint64_t{50} << 32}});
  EXPECT_EQ(named(*module, "kShort")->literal(0), 0xFFFFFFFE);
  simplify(*module);
  EXPECT_EQ(answer(*module), 48);
}

TEST(Specialize, FrozenVectorsMayGiveArraysTheirLength) {
  const auto module = load(shader({.globals = R"(
    %ivec2 = OpTypeVector %int 2
    %n = OpSpecConstant %int 3
    %pair = OpSpecConstantComposite %ivec2 %n %i1
    %sum = OpSpecConstantOp %ivec2 IAdd %pair %pair
    %length = OpSpecConstantOp %int CompositeExtract %sum 0
    %list = OpTypeArray %float %length
    %pointer = OpTypePointer Private %list
    %variable = OpVariable %pointer Private
    %six = OpConstant %int 6)"}));
  EXPECT_TRUE(freezeSpecConstants(*module));
  EXPECT_EQ(faults(*module), "");
  EXPECT_EQ(indexValue(first(*module, spv::OpTypeArray)->value(1)), 6U);
}

TEST(Specialize, SeesConstantsHiddenInPlainComposites) {
  const Spirv words = shader({
      .decorations = "OpDecorate %spec SpecId 0",
      .globals = R"(%spec = OpSpecConstant %float 3
                    %pair = OpConstantComposite %vec2 %f1 %spec
                    %Outer = OpTypeStruct %vec2
                    %outer = OpConstantComposite %Outer %pair)",
      .body = "%x = OpCompositeExtract %float %outer 0 1  OpStore %out %x",
  });
  const auto module = load(words);
  EXPECT_FALSE(foldConstants(*module));
  specialize(*module, std::vector<SpecValue>{{0, 0x40800000}});
  simplify(*module);
  EXPECT_EQ(scalarBits(first(*module, spv::OpStore)->value(1)), 0x40800000U);
}

TEST(DeadCode, RemovesWhatNothingNeeds) {
  const Spirv words = compileGlsl(Stage::Compute, R"(#version 450
    layout(local_size_x_id = 0) in;
    layout(binding = 0) buffer Used { uint count; };
    layout(binding = 1) uniform Unused { mat4 matrix; };
    void main() {
      float spin = matrix[0][0];
      for (uint i = 0u; i < count; ++i) spin = sin(spin);
      uint ignored = atomicAdd(count, 1u);
    })",
                                  {.spirvMinor = 4});
  const auto module = load(words);
  promoteVariables(*module);
  freezeSpecConstants(*module);
  EXPECT_TRUE(removeDeadCode(*module));
  EXPECT_FALSE(removeDeadCode(*module));
  EXPECT_EQ(faults(*module), "");
  for (const auto& [op, count] : std::map<spv::Op, size_t>{{spv::OpExtInst, 0},
                                                           {spv::OpTypeMatrix, 0},
                                                           {spv::OpPhi, 1},
                                                           {spv::OpVariable, 1},
                                                           {spv::OpAtomicIAdd, 1},
                                                           {spv::OpConstantComposite, 1}}) {
    EXPECT_EQ(all(*module, op).size(), count) << "opcode " << op;
  }
}

TEST(DeadCode, KeepsInterfacesAndVolatileLoads) {
  const auto module =
      load(shader({.body = "%a = OpLoad %float %in Volatile  %b = OpLoad %float %in"}));
  removeUnusedGlobals(*module);
  EXPECT_EQ(all(*module, spv::OpLoad).size(), 2U);
  removeDeadCode(*module);
  EXPECT_EQ(all(*module, spv::OpLoad).size(), 1U);
  EXPECT_EQ(entryPoints(*module).at(0).interfaceList().size(), 2U);
}

TEST(DeadCode, IsolatesAnEntryPoint) {
  for (const auto& [kept, structs] : {std::pair{0, 4U}, std::pair{1, 0U}}) {
    const auto module = load(producerShader("slang", 5));
    first(*module, spv::OpSource)->erase();  // Older validators do not know Slang.
    EXPECT_TRUE(isolateEntryPoint(entryPoints(*module).at(kept)));
    EXPECT_EQ(faults(*module), "");
    EXPECT_EQ(all(*module, spv::OpFunction).size(), 1U);
    EXPECT_EQ(all(*module, spv::OpTypeStruct).size(), structs);
  }
}

}  // namespace
}  // namespace underpass::test
