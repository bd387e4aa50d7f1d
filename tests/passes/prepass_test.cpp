// What becomes of 16-bit and 64-bit inputs and outputs in compute, and what is refused there. The
// drivers that the tests have lack 16-bit ones, so the interpreter runs the kernels.

#include <gtest/gtest.h>

#include <bit>
#include <cstring>
#include <regex>

#include "passes/pipeline/lower_pipeline.h"
#include "tests/fuzz/interpreter.h"

namespace underpass::test {
namespace {

using namespace passes::prepass;
using Words = std::vector<uint32_t>;

enum class Route : uint8_t { Vertex, Geometry, Tessellation };

std::string replaced(const std::string& text, const char* pattern, const std::string& with) {
  return std::regex_replace(text, std::regex(pattern), with);
}

Spirv compile(Stage stage, const std::string& source) {
  return compileGlsl(stage, R"(#version 450
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    )" + source,
                     {.spirvMinor = 3});
}

class Pipeline {
 public:
  void add(spv::ExecutionModel stage, Spirv code) { modules_.emplace_back(stage, std::move(code)); }
  void edit(const std::function<std::string(const std::string&)>& change) {
    for (auto& [stage, code] : modules_) code = assemble(change(disassemble(code)), 3);
  }

  ir::Result<passes::LoweredPipeline> lower() const {
    std::vector<passes::Shader> shaders;
    for (const auto& [stage, code] : modules_) {
      EXPECT_EQ(validate(code), "") << disassemble(code);
      shaders.push_back({stage, "main", code, {}, ir::stageName(stage) + " shader"});
    }
    return passes::lowerPipeline(
        shaders, {.raster = {.primitive = passes::Primitive::Points}, .fetchesVertices = true},
        {.emulated = {"geometry_shader", "tessellation_shader"}, .holdsPasses = true});
  }

 private:
  std::vector<std::pair<spv::ExecutionModel, Spirv>> modules_;
};

// How one value passes through a pipeline.
struct Passage {
  std::string attributes;  // Their declarations.
  std::string varying;     // Its declaration, with WAY for its direction and NAME for its name.
  std::string fill;        // The vertex shader's code, which writes TO.
  std::string copy = "TO = FROM;";
  std::string read = "o.x = float(given.x);";  // The fragment shader's code.
};

Pipeline pipelineFor(const Passage& passage, Route route) {
  auto declare = [&](const char* way, const char* name) {
    return replaced(replaced(passage.varying, "WAY", way), "NAME", name);
  };
  auto copy = [&](const char* to) {
    return replaced(replaced(passage.copy, "TO", to), "FROM", "given[0]");
  };
  Pipeline pipeline;
  pipeline.add(
      spv::ExecutionModelVertex,
      compile(Stage::Vertex, passage.attributes + declare("out", "made") + "void main() {" +
                                 replaced(passage.fill, "TO", "made") + "}"));
  const std::string both = declare("in", "given[]") + declare("out", "made");
  if (route == Route::Geometry) {
    pipeline.add(
        spv::ExecutionModelGeometry,
        compile(Stage::Geometry, "layout(points) in; layout(points, max_vertices = 1) out;" + both +
                                     "void main() {" + copy("made") + "EmitVertex(); }"));
  } else if (route == Route::Tessellation) {
    pipeline.add(
        spv::ExecutionModelTessellationControl,
        compile(Stage::TessControl, "layout(vertices = 1) out;" + declare("in", "given[]") +
                                        declare("out", "made[]") + "void main() {" +
                                        copy("made[gl_InvocationID]") + "}"));
    pipeline.add(spv::ExecutionModelTessellationEvaluation,
                 compile(Stage::TessEval,
                         "layout(quads) in;" + both + "void main() {" + copy("made") + "}"));
  }
  // Only what it reads is stored.
  pipeline.add(spv::ExecutionModelFragment,
               compile(Stage::Fragment, declare("in", "given") +
                                            "layout(location = 0) out vec4 o;"
                                            "void main() {" +
                                            passage.read + "}"));
  return pipeline;
}

template <class T>
Words wordsOf(const T& value) {
  Words words(sizeof(T) / sizeof(uint32_t));
  std::memcpy(words.data(), &value, sizeof(T));
  return words;
}

// Does the layer's part for one vertex, and runs the kernels. `fetched` has four words for each
// location. Returns the raster shader's outputs.
std::string draw(const Pipeline& pipeline, const Words& fetched) {
  auto lowered = pipeline.lower();
  if (!lowered) return lowered.error().describe();
  const PrepassPlan& plan = lowered->prepass.value();
  constexpr uint32_t kRoom = 256;  // In words, for each part of the memory.
  enum : uint8_t {
    kJob,
    kZeros,
    kSpare,
    kSources,
    kFetched,
    kPatches,
    kRecords,
    kParts = kRecords + 4
  };
  auto addressOf = [](uint32_t part) { return Address{4} * kRoom * part; };
  Surroundings around{.pushConstants = wordsOf(Launch{addressOf(kJob)})};
  around.memory.resize(size_t{kRoom} * kParts);
  auto put = [&](uint32_t part, const Words& words, size_t at = 0) {
    std::ranges::copy(words, &around.memory[size_t{kRoom} * part + at]);
  };
  put(kFetched, fetched);
  for (size_t i = 0; i < plan.locations.size(); ++i) {
    const Address address = addressOf(kFetched) + Address{16} * plan.locations[i];
    put(kSources, wordsOf(AttributeSource{address, 4U << kStrideBits, 1}), 4 * i);
  }
  const Address zeros = addressOf(kZeros), spare = addressOf(kSpare);
  StageJob job{.assembly = {.indices = zeros, .evenCorners = kCornerBias},
               .source = {zeros, zeros, zeros},
               .target = {zeros, spare, spare},
               .table = addressOf(kSources),
               .patches = addressOf(kPatches),
               .levels = spare,
               .counts = spare,
               .count = 1,
               .vertices = 1,
               .primitives = 1,
               .patchVertices = 1};
  for (const StageKernel& kernel : plan.kernels) {
    EXPECT_EQ(validate(kernel.shader.code), "") << disassemble(kernel.shader.code);
    job.source.records =
        std::exchange(job.target.records, addressOf(kRecords + size_t{kernel.shader.stage}));
    put(kJob, wordsOf(job));
    observe(kernel.shader.code, around);
  }
  const Spirv& raster = lowered->find(spv::ExecutionModelVertex)->code;
  EXPECT_EQ(validate(raster), "") << disassemble(raster);
  around.attribute = {static_cast<uint32_t>(job.target.records)};
  return replaced(observe(raster, around), "built-in.*\n", "");
}

std::string shown(const std::string& place, const std::vector<uint64_t>& numbers) {
  std::string text = place;
  for (const uint64_t number : numbers) text += " " + std::to_string(number);
  return text + "\n";
}

uint32_t bitsOf(float value) { return std::bit_cast<uint32_t>(value); }

class Streams : public testing::TestWithParam<Route> {
 protected:
  // A shader may either compute with 16-bit numbers, or only load, convert and store them.
  static void expectWithAndWithoutArithmetic(const Passage& passage, const Words& fetched,
                                             const std::string& expected) {
    for (const char* added : {"", "OpCapability Float16 \n OpCapability Int16 \n"}) {
      Pipeline pipeline = pipelineFor(passage, GetParam());
      pipeline.edit([&](const std::string& text) {
        return added + replaced(text, "OpCapability (Float|Int)16", "");
      });
      EXPECT_EQ(draw(pipeline, fetched), expected) << added;
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, Streams,
                         testing::Values(Route::Vertex, Route::Geometry, Route::Tessellation));

TEST_P(Streams, CarryHalfFloats) {
  expectWithAndWithoutArithmetic(
      {"layout(location = 1) in f16vec4 a;", "layout(location = 2) WAY f16vec4 NAME;", "TO = a;"},
      {0, 0, 0, 0, bitsOf(1), bitsOf(-2.5F), bitsOf(65504), bitsOf(0x1p-24F)},
      shown("location 2", {0x3C00, 0xC100, 0x7BFF, 1}));
}

TEST_P(Streams, CarryShortIntegersInALocationsLastComponents) {
  for (const std::string type : {"i16vec2", "u16vec2"}) {
    const std::string read = type[0] == 'i' ? "o.x = int(given.x);" : "o.x = uint(given.x);";
    expectWithAndWithoutArithmetic(
        {"layout(location = 0, component = 1) in " + type + " a;",
         "layout(location = 0, component = 2) flat WAY " + type + " NAME;", "TO = a;", "TO = FROM;",
         read},
        {9, type[0] == 'i' ? ~0U : 0xFFFF, 0x1234}, shown("location 0", {0xFFFF, 0x1234}));
  }
}

TEST_P(Streams, CarryMatricesOfHalfFloats) {
  expectWithAndWithoutArithmetic(
      {"layout(location = 0) in f16mat2 a;", "layout(location = 0) WAY f16mat2 NAME;", "TO = a;",
       "TO = FROM;", "o.xy = vec2(given[1]);"},
      {bitsOf(1), bitsOf(2), 0, 0, bitsOf(3), bitsOf(4)},
      shown("location 0", {0x3C00, 0x4000, 0x4200, 0x4400}));
}

TEST_P(Streams, CarryBlocksOfMixedWidths) {
  expectWithAndWithoutArithmetic(
      {"layout(location = 0) in ivec4 a;",
       "layout(location = 1) WAY Block { float16_t h[2]; flat int i; flat i16vec2 s; } NAME;",
       "TO.h[a.x] = float16_t(float(a.y)); TO.h[0] = float16_t(float(a.z));"
       "TO.i = a.w; TO.s = i16vec2(a.zw);",
       "TO.h[0] = FROM.h[0]; TO.h[1] = FROM.h[FROM.i & 1]; TO.i = FROM.i; TO.s = FROM.s;",
       "o = vec4(float(given.h[0]), given.i, ivec2(given.s));"},
      {1, 2, ~2U, 0x10005},
      shown("location 1", {0xC200, 0x4000}) + shown("location 3", {0x10005}) +
          shown("location 4", {0xFFFD, 5}));
}

// The decoration is valid only on what is stored straight to such an output.
TEST_P(Streams, RoundHalfFloatsAsAsked) {
  const Words fetched = {bitsOf(1 + 0x7p-12F), bitsOf(-0x7p-26F), bitsOf(70001),
                         bitsOf(-1 - 0x1p-12F)};
  const std::map<std::string, std::vector<uint64_t>> results = {
      {"RTZ", {0x3C01, 0x8001, 0x7BFF, 0xBC00}}, {"RTE", {0x3C02, 0x8002, 0x7C00, 0xBC00}}};
  for (const auto& result : results) {
    Pipeline pipeline = pipelineFor({"layout(location = 0) in vec4 a;",
                                     "layout(location = 0) WAY f16vec4 NAME;", "TO = f16vec4(a);"},
                                    GetParam());
    pipeline.edit([&](std::string text) {
      std::smatch found;
      if (!std::regex_search(text, found, std::regex("(%\\d+) = OpFConvert %v4half"))) return text;
      const std::string line = "OpDecorate " + found.str(1) + " FPRoundingMode " + result.first;
      return text.insert(text.find("OpDecorate"), line + "\n");
    });
    EXPECT_EQ(draw(pipeline, fetched), shown("location 0", result.second)) << result.first;
  }
}

TEST_P(Streams, CarryWideAttributesAcrossLocations) {
  const Pipeline pipeline = pipelineFor(
      {"layout(location = 0) in dvec3 a; layout(location = 2, component = 2) in uint64_t b;"
       "layout(location = 7) in int i; layout(location = 3) in dmat2x4 m;",
       "layout(location = 1) WAY Block {"
       "  flat dvec3 a; flat uint64_t b; flat double picked; flat dvec4 column; } NAME;",
       "TO.a = a; TO.b = b; TO.picked = a[i + 1]; TO.column = m[i];",
       "TO.a = FROM.a; TO.b = FROM.b; TO.picked = FROM.picked; TO.column = FROM.column;",
       "o = vec4(given.a.x, given.b, given.picked, given.column.x);"},
      GetParam());
  Words fetched(29);
  for (uint32_t i = 0; i < fetched.size(); ++i) fetched[i] = 100 + i;
  fetched[28] = 1;
  auto wide = [&](size_t first) { return uint64_t{fetched[first + 1]} << 32 | fetched[first]; };
  EXPECT_EQ(draw(pipeline, fetched),
            shown("location 1", {wide(0), wide(2), wide(4)}) + shown("location 3", {wide(10)}) +
                shown("location 4", {wide(4)}) +
                shown("location 5", {wide(20), wide(22), wide(24), wide(26)}));
}

TEST(CapturedArrayOfBlocks, FillsConsecutiveBuffersAndIsStillRasterized) {
  Pipeline pipeline;
  pipeline.add(spv::ExecutionModelVertex, compile(Stage::Vertex, R"(
    layout(location = 0, xfb_buffer = 1, xfb_stride = 16) out B {
      layout(xfb_offset = 4) int i;
      layout(xfb_offset = 8) double d;
    } b[2];
    void main() { b[0].i = 1; b[0].d = 0; b[1].i = 2; b[1].d = 0; })"));
  pipeline.add(spv::ExecutionModelFragment, compile(Stage::Fragment, R"(
    layout(location = 0) in B { flat int i; flat double d; } b[2];
    void main() { gl_FragDepth = b[1].i; })"));
  EXPECT_EQ(draw(pipeline, {}), shown("location 0", {1, 0, 2, 0}));

  auto lowered = pipeline.lower();
  ASSERT_TRUE(lowered);
  std::vector<Words> runs;
  for (const Capture& run : lowered->prepass.value().captures) {
    runs.push_back(
        {run.binding, run.stride, static_cast<uint32_t>(run.address), run.source, run.size});
  }
  EXPECT_EQ(runs, (std::vector<Words>{
                      {1, 16, 4, 0, 1}, {1, 16, 8, 4, 2}, {2, 16, 4, 8, 1}, {2, 16, 8, 12, 2}}));
  const std::string raster = disassemble(lowered->find(spv::ExecutionModelVertex)->code);
  EXPECT_FALSE(std::regex_search(raster, std::regex("Xfb|%B . Offset"))) << raster;
}

// Vulkan captures only components of 32 bits or more.
TEST_P(Streams, RefuseToCaptureHalfFloats) {
  Pipeline pipeline = pipelineFor(
      {"layout(location = 0) in f16vec2 a;", "layout(location = 0) WAY f16vec2 NAME;", "TO = a;"},
      GetParam());
  pipeline.edit([](const std::string& text) {
    if (text.find("%made = ") == std::string::npos) return text;
    return "OpCapability TransformFeedback \n" +
           replaced(replaced(text, "OpSource GLSL", "OpExecutionMode %main Xfb \n $&"),
                    "OpDecorate %made Location",
                    "OpDecorate %made XfbBuffer 0 \n OpDecorate %made XfbStride 4 \n"
                    "OpDecorate %made Offset 0 \n $&");
  });
  const char* const last[] = {"vertex", "geometry", "tessellation_evaluation"};
  EXPECT_EQ(
      draw(pipeline, {}),
      std::string("malformed SPIR-V: a captured output has numbers of fewer than 32 bits, in ") +
          last[static_cast<int>(GetParam())] + " shader");
}

TEST_P(Streams, NameOnlyTheShaderAtFault) {
  Pipeline pipeline =
      pipelineFor({"", "layout(location = 7) WAY vec4 NAME;", "TO = vec4(1);"}, GetParam());
  pipeline.edit([](const std::string& text) {
    const bool isFragment = text.find("OpEntryPoint Fragment") != std::string::npos;
    return isFragment ? replaced(text, "Location 7", "Location 2000") : text;
  });
  EXPECT_EQ(draw(pipeline, {}),
            "malformed SPIR-V: an input or output has no valid location, in fragment shader");
}

}  // namespace
}  // namespace underpass::test
