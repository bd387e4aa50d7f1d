#include <gtest/gtest.h>

#include "ir/annotations.h"
#include "ir/geometry.h"
#include "ir/spirv/writer.h"
#include "passes/geometry/count_emits.h"
#include "passes/geometry/counted_emits.h"
#include "passes/optimize/simplify.h"
#include "passes/optimize/specialize.h"
#include "tests/ir/modules.h"
#include "tests/passes/random_geometry.h"

namespace underpass::test {
namespace {

using namespace ir;
using namespace passes;

struct Case {
  std::string body;
  std::string counts;  // VERTICES/PRIMITIVES for each stream.
  std::string output = "triangle_strip";
  std::string functions;
};

Spirv compile(const Case& shader, const GlslOptions& options = {}, int maximum = 20) {
  std::string layout =
      "layout(" + shader.output + ", max_vertices = " + std::to_string(maximum) + ") out;";
  // Only such an output makes glslang declare the capability for streams.
  if (shader.output == "points") layout += "layout(stream = 1, location = 0) out float other;";
  return compileGlsl(Stage::Geometry,
                     R"(#version 450
    #define V EmitVertex();
    #define END EndPrimitive();
    #define TIMES(i, n) for (int i = 0; i < (n); ++i)
    layout(triangles, invocations = 2) in;
    layout(binding = 0) uniform Uniforms { ivec4 u; vec4 f; };
    layout(binding = 1) buffer Data { int stored; };
    layout(constant_id = 0) const int kCount = 4;
    layout(constant_id = 1) const bool kFlag = false;
    struct Pair { int n; vec4 v; };
    int counter;  // With debug information, glslang 12 can crash on an initializer here.
    void strip(int n) { TIMES(i, n) V END }
    void assign(out int to, int x) { to = x; }
    void twice(inout int x) { x *= 2; }
    int next(int x) { if (x < 0) return 0; return x + 1; }
    void counted() { V ++counter; }
    )" + layout + shader.functions +
                         "void main() { counter = 1; " + shader.body + "}",
                     options);
}

EntryPoint entryOf(Module& module) { return entryPoints(module).at(0); }

std::string text(std::optional<Word> count) { return count ? std::to_string(*count) : "?"; }

std::string countsOf(Module& module) {
  std::string result;
  for (const StreamCounts& stream : countEmits(entryOf(module)).streams) {
    result += (result.empty() ? "" : " ") + text(stream.vertices) + "/" + text(stream.primitives);
  }
  return result;
}

void expectCounts(const std::vector<Case>& cases, const GlslOptions& options = {}) {
  for (const Case& shader : cases) {
    SCOPED_TRACE(shader.body.substr(0, 200));
    const auto module = load(compile(shader, options));
    const Spirv before = spirv::write(*module);
    EXPECT_EQ(countsOf(*module), shader.counts);
    EXPECT_TRUE(spirv::write(*module) == before);
    simplify(*module);
    EXPECT_EQ(countsOf(*module), shader.counts) << "after simplify";
  }
}

TEST(GeometryModes, AreRead) {
  const Geometry geometry = geometryOf(entryOf(*load(compile({"V", "", "line_strip"}))));
  EXPECT_EQ(geometry.inputName, "triangles");
  EXPECT_EQ(geometry.outputName, "line_strip");
  EXPECT_EQ(geometry.verticesIn, 3U);
  EXPECT_EQ(geometry.verticesPerPrimitive, 2U);
  EXPECT_EQ(geometry.maxVerticesOut, 20U);
  EXPECT_EQ(geometry.invocations, 2U);
}

TEST(CountEmits, CountsCompletePrimitivesPerStream) {
  expectCounts({
      {"", "0/0"},
      {"V V", "2/0"},
      {"V V V", "3/1"},
      {"END V V V V V END END V V END V V V", "10/4"},
      {"V V V END V END V V", "6/3", "line_strip"},
      {"V V END V", "3/3", "points"},
      {"strip(25);", "25/23"},
      {"EmitStreamVertex(2); EmitStreamVertex(2); EndStreamPrimitive(3);", "0/0 0/0 2/2 0/0",
       "points"},
      {"V TIMES(i, u.x) EmitStreamVertex(1);", "1/1 ?/?", "points"},
      {"V EmitStreamVertex(2000000000);", "?/?", "points"},
  });
}

TEST(CountEmits, ComparesPaths) {
  expectCounts({
      {"if (u.x > 0) strip(3); else { V V V }", "3/1"},
      {"if (u.x > 0) strip(3);", "?/?"},
      {"if (u.x > 0) V", "?/0"},
      {"V V if (u.x > 0) END V", "3/?"},
      {"if (u.x > 0) { V END } strip(4);", "?/2"},
      {"strip(3); if (u.x > 0) return; gl_Position = f;", "3/1"},
      {"if (u.x > 0) return; strip(3);", "?/?"},
      {"if (u.x > 0) { strip(3); return; } V V V", "3/1"},
      {"switch (u.x) { case 0: V V break; case 1: V case 2: V break; default: V V }", "?/0"},
      {"switch (u.x) { case 0: V V break; case 1: case 2: V default: V } if (u.x == 9) END", "?/0"},
      {"switch (u.x) { case 0: strip(3); break; default: V V V }", "3/1"},
      {"TIMES(i, 3) switch (i) { case 0: V case 1: V break; default: continue; }", "3/1"},
      {"if (gl_InvocationID == 0) strip(3);", "?/?"},
  });
}

TEST(CountEmits, RelatesConditions) {
  expectCounts({
      {"if (u.x > 0) V V V if (u.x <= 0) V", "3/1"},
      {"bool b = f.x * f.y > 0.0; if (b) V if (!b) V", "1/0"},
      {"bool b = stored > 0 && stored < 9; if (b) V if (!b) V", "1/0"},
      {"if (u.x == 3) strip(u.x); else strip(3);", "3/1"},
      {"switch (u.x) { case 1: V } if (u.x != 1) V", "1/0"},
      {"int n = u.x > 0 ? 1 : 2; TIMES(i, n) V TIMES(i, 4 - n) V", "4/2"},
      {"TIMES(i, 4) if (u[i] > 0) counted(); while (counter < 5) counted();", "4/2"},
      {"if (u.x > 0) V if (u.y <= 0) V", "?/0"},
      {"if (f.x > 0.0) V if (f.x <= 0.0) V", "?/0"},  // NaN is neither.
      {"if (stored > 0) V if (stored <= 0) V", "?/0"},
      {"bool a = take(), b = take(); if (a) V if (!b) V", "?/0", "triangle_strip",
       "bool take() { return atomicAdd(stored, 1) > 0; }"},
  });
}

const std::vector<Case> kLoops = {
    {"TIMES(i, gl_in.length()) { gl_Position = gl_in[i].gl_Position; V }", "3/1"},
    {"TIMES(i, 6) { TIMES(j, 3) V END }", "18/6"},
    {"TIMES(i, 4) TIMES(j, 9) { if (j > i) break; if (j == 1) continue; V }", "7/5"},
    {"int i = 5; do { V } while (++i < 3);", "1/0"},
    {"uint i = 16u; while (true) { V if ((i >>= 1) == 0u) return; }", "5/3"},
    {"TIMES(i, 1024) if (f[i & 3] > float(i)) V else V", "1024/1022"},
    {"TIMES(i, 5000) if (i % 1000 == 0) V", "5/3"},
    {"int a = 1, b = 2; TIMES(i, 3) { int t = a; a = b; b = t; TIMES(j, a) V }", "5/3"},
    {"for (ivec2 p = ivec2(0); all(lessThan(p, ivec2(9))); p += ivec2(1, 3)) V", "3/1"},
    {"int n[3] = int[](3, 4, u.x); n[2] = 5; TIMES(i, 3) strip(n[i]);", "12/6"},
    {"Pair p = Pair(3, f); p.v.x = 1.0; strip(p.n);", "3/1"},
    {"int n[2] = int[](3, 3); n[u.x] = 4; strip(n[0]);", "?/?"},
    {"for (float t = 0.0; t < 1.0; t += 0.25) V", "4/2"},
    {"for (float t = 0.0; t < 1.0; t += 0.1) V", "?/?"},
    {"for (mediump int i = 0; i < 3; ++i) V", "3/1"},
    {"float whole = 3.0; modf(f.x, whole); strip(int(whole));", "?/?"},
    {"int unset; strip(unset);", "?/?"},
    {"strip(u.x);", "?/?"},
    {"TIMES(i, u.x) { V END }", "?/0"},
    {"TIMES(i, 4) { if (u.x == i) break; V }", "?/?"},
    {"while (true) V", "?/?"},
};

TEST(CountEmits, UnrollsLoops) { expectCounts(kLoops); }

// Not after `simplify`, which makes the choice of precision that is otherwise the device's.
TEST(CountEmits, DistrustsRelaxedPrecision) {
  EXPECT_EQ(countsOf(*load(compile({"for (mediump float t = 0.0; t < 2.0001; ++t) V"}))), "?/?");
  EXPECT_EQ(countsOf(*load(compile({"mediump int n = 40000; if (n > 0) V"}))), "?/0");
}

TEST(CountEmits, IgnoresDebugInformation) {
  expectCounts({kLoops[0], kLoops[2]}, {.spirvMinor = 5, .lineInfo = true, .debugInfo = true});
}

TEST(CountEmits, IsNotSpoiltByLoopsThatEmitNothing) {
  expectCounts({
      {"TIMES(i, u.x) gl_Position += f; V V V", "3/1"},
      {"TIMES(i, 2000000000) TIMES(j, 2000000000) ++stored; V V V", "3/1"},
      {"int i, j; for (i = 0; i < 2000000000; ++i) for (j = 0; j < 2000000000; ++j) ++stored;"
       "for (i = 0; i < 2; ++i) for (j = 0; j < 2; ++j) V",
       "4/2"},
      {"V V V TIMES(i, u.x) TIMES(j, u.y) TIMES(k, u.z) TIMES(l, u.w) if (stored == l) return;",
       "3/1"},
      {"TIMES(i, 3) { TIMES(j, u.x) ++counter; if (counter > 5) V else V }", "3/1"},
      {"int n = 0; TIMES(i, 100) n += i; strip(n - 4947);", "3/1"},
      {"int n = 3; TIMES(i, 2000000000) if (i == 1999999999) n = 4; strip(n);", "?/?"},
      {"TIMES(i, u.x) ++counter; strip(counter);", "?/?"},
  });
}

TEST(CountEmits, SeesThroughCalls) {
  expectCounts({
      {"strip(3); strip(4);", "7/3"},
      {"int n; assign(n, 2); twice(n); strip(next(n));", "5/3"},
      {"int a = 1, b = u.x; twice(a); twice(b); twice(a); strip(a);", "4/2"},
      {"int n = 3; assign(n, u.x); strip(n);", "?/?"},
      {"while (counter < 5) counted();", "4/2"},
      {"strip(next(u.x));", "?/?"},
      {"TIMES(i, 4) odd(i);", "2/0", "triangle_strip",
       "void odd(int i) { if (i % 2 == 0) return; V }"},
  });
}

TEST(CountEmits, UsesSpecializationConstants) {
  const Case shader{"strip(kCount * 2 - 1); if (kFlag) strip(u.x);", "7/5"};
  expectCounts({shader});
  const auto module = load(compile(shader));
  specialize(*module, std::vector<SpecValue>{{0, 2}});
  EXPECT_EQ(countsOf(*module), "3/1");
  specialize(*module, std::vector<SpecValue>{{1, 1}});
  EXPECT_EQ(countsOf(*module), "?/?");
}

// The functions f0 to f`depth`. In `body`, @ calls the one before and # is the function's number.
std::string callChain(int depth, const std::string& leaf, const std::string& body) {
  std::string functions = "void f0() {" + leaf + "}\n";
  for (int i = 1; i <= depth; ++i) {
    functions += "void f" + std::to_string(i) + "() {";
    for (const char letter : body) {
      const std::string call = "f" + std::to_string(i - 1) + "();";
      functions += letter == '@' ? call : letter == '#' ? std::to_string(i) : std::string{letter};
    }
    functions += "}\n";
  }
  return functions;
}

TEST(CountEmits, WorksOutExactFunctions) {
  expectCounts({
      {"TIMES(i, bitCount(kCount + 7)) V", "3/1"},
      {"TIMES(i, findLSB(kCount) + findLSB(kCount - 4)) V", "1/0"},
      {"TIMES(i, findMSB(-kCount) + findMSB(uint(kCount + 5))) V", "4/2"},
      {"TIMES(i, 3 + sign(-kCount)) V", "2/0"},
      {"TIMES(i, int(trunc(kCount * 0.875) + round(kCount * 0.4375))) V", "5/3"},
      {"TIMES(i, int(round(kCount * 0.625))) V", "?/?"},
  });
}

TEST(CountEmits, TakesBoundedWork) {
  expectCounts({
      {"f60(); V", "1/1", "points", callChain(60, "++stored;", "@ @")},
      {"f60();", "1/1", "points", callChain(60, "V", "if (u.x > #) @ else @")},
      {"f60();", "?/?", "points", callChain(60, "V", "@ @")},
      {"f1000();", "1/1", "points", callChain(1000, "V", "@")},
      {"TIMES(i, 200) if (stored > i) V", "?/?"},
      {"TIMES(i, 200) { if (stored > i) counter = counter * 2 + 1; if (counter > 9) V else V }",
       "200/198"},
      {"TIMES(i, 2000000000) TIMES(j, 2000000000) V EmitStreamVertex(1);", "?/? 1/1", "points"},
  });
}

TEST(CountEmits, DistrustsUnknownInstructionsThatCanRun) {
  auto counts = [](const std::string& body) {
    return countsOf(*load(withFutureOp(compile({body}), spv::OpMemoryBarrier)));
  };
  EXPECT_EQ(counts("V if (u.x > 0) memoryBarrier();"), "?/?");
  EXPECT_EQ(counts("V if (kFlag) memoryBarrier();"), "1/0");
}

TEST(CountEmits, GivesUpOnRecursion) {
  const auto module = load(compile({"counted();"}));
  Instruction* call = first(*module, spv::OpFunctionCall);
  call->operand(0).set(call->function());
  call->function()->entryBlock()->body().insert(call, module->create(spv::OpEmitVertex, nullptr));
  EXPECT_EQ(countsOf(*module), "?/?");
}

TEST(CountEmits, AgreesWithRunningRandomPrograms) {
  int agreed = 0;
  int proven = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    const RandomGeometry program(seed);
    SCOPED_TRACE(program.source());
    const StreamCounts truth = program.runWithEveryInput();
    const auto module = load(compileGlsl(Stage::Geometry, program.source()));
    for (const bool simplified : {false, true}) {
      if (simplified) simplify(*module);
      const StreamCounts found = countEmits(entryOf(*module)).streams.at(0);
      for (const auto count : {&StreamCounts::vertices, &StreamCounts::primitives}) {
        if (found.*count || !program.readsInput()) {
          ASSERT_EQ(text(found.*count), text(truth.*count));
        }
        if (!program.readsInput() || (truth.*count).value_or(0) == 0) continue;
        ++agreed;
        proven += (found.*count).has_value();
      }
    }
  }
  EXPECT_GT(agreed, 100);
  EXPECT_GT(proven, agreed * 3 / 4);
}

std::unique_ptr<Module> lowered(const Spirv& words) {
  auto module = load(words);
  EXPECT_TRUE(lowerToCountedEmits(entryOf(*module)));
  entryOf(*module).completeInterfaceList();
  EXPECT_EQ(faults(*module), "");
  return module;
}

Word maximumOf(Module& module) { return geometryOf(entryOf(module)).maxVerticesOut; }

TEST(CountedEmits, IgnoreExcessAndTightenTheMaximum) {
  const std::pair<Case, Word> cases[] = {
      {{"strip(3); strip(4);", "7/3"}, 7},
      {{"END", "0/0"}, 1},
      {{"strip(20);", "20/18"}, 20},
      {{"TIMES(i, 9) strip(3);", "20/6"}, 20},
      {{"strip(u.x);", "?/?"}, 20},
      {{"if (u.x > 0) V strip(30);", "20/18"}, 20},
      {{"V EmitStreamVertex(1); EmitStreamVertex(1);", "1/1 2/2", "points"}, 3},
      {{"TIMES(i, 30) { V EmitStreamVertex(1); V }", "13/13 7/7", "points"}, 20},
      {{"if (u.x > 0) V else EmitStreamVertex(1); V", "?/? ?/?", "points"}, 2},
  };
  for (const auto& [shader, maximum] : cases) {
    for (const int minor : {0, 5}) {
      SCOPED_TRACE(shader.body);
      const auto module = lowered(compile(shader, {.spirvMinor = minor, .lineInfo = minor > 0}));
      EXPECT_EQ(countsOf(*module), shader.counts);
      EXPECT_EQ(maximumOf(*module), maximum);
    }
  }
}

TEST(CountedEmits, KeepAMaximumOfZeroInEffect) {
  const auto module = lowered(compile({"V V V"}, {}, 0));
  EXPECT_EQ(countsOf(*module), "0/0");
  EXPECT_EQ(maximumOf(*module), 1U);
}

TEST(CountedEmits, FreezeOnlyTheConstantsBehindTheMaximum) {
  const std::pair<const char*, const char*> cases[] = {
      {"strip(kCount); gl_Position = vec4(kFlag);", "kFlag"},
      {"if (kFlag) strip(kCount + 1); else { strip(kCount); V }", "kFlag"},
      {"if (kFlag) strip(kCount); V", "kCount"},
      {"if (!kFlag) strip(kCount);", ""},
      {"strip(kCount * 10); if (kFlag) V", "kCount kFlag"},
  };
  for (const auto& [body, stillOpen] : cases) {
    SCOPED_TRACE(body);
    const auto module = lowered(compile({body}));
    std::string open;
    for (const char* name : {"kCount", "kFlag"}) {
      if (!decoration(named(*module, name), spv::DecorationSpecId)) continue;
      open += (open.empty() ? "" : " ") + std::string(name);
    }
    EXPECT_EQ(open, stillOpen);

    const auto reference = load(compile({body}));
    std::vector<SpecValue> values;
    if (open.find("kCount") != std::string::npos) values.push_back({0, 1});
    if (open.find("kFlag") != std::string::npos) values.push_back({1, 1});
    specialize(*reference, values);
    specialize(*module, std::vector<SpecValue>{{0, 1}, {1, 1}});
    EXPECT_EQ(countsOf(*module), countsOf(*reference));
  }
}

TEST(CountedEmits, ReportWhenNothingChanges) {
  for (const Spirv& words : {compile({"END"}, {}, 1), shader({})}) {
    const auto module = load(words);
    EXPECT_FALSE(lowerToCountedEmits(entryOf(*module)));
    EXPECT_TRUE(spirv::write(*module) == words);
  }
}

}  // namespace
}  // namespace underpass::test
