// The cache saves work, stays within its bound, and never changes a result.

#include <gtest/gtest.h>

#include "passes/pipeline/lowering_cache.h"
#include "tests/fuzz/dice.h"
#include "tests/fuzz/pipelines.h"

namespace underpass::test {
namespace {

using passes::LoweringCache;

std::string hashOf(std::span<const ir::Word> code) {
  return std::to_string(std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(code.data()), code.size_bytes()}));
}

// All of a result, as text.
std::string outcome(Request request, LoweringCache* cache) {
  for (passes::Shader& shader : request.shaders) shader.hash = hashOf(shader.code);
  auto lowered = passes::lowerPipeline(request.shaders, request.state, request.target, cache);
  if (!lowered) return lowered.error().describe();
  std::ostringstream text;
  for (const passes::LoweredShader& shader : lowered->shaders) {
    text << shader.stage << ' ' << hashOf(shader.code) << ' ' << shader.report() << '\n';
    for (const passes::Change& change : shader.changes) text << change.ir;
  }
  for (const auto& [shader, reason] : lowered->inexact) text << shader << ": " << reason << '\n';
  for (const std::string& note : lowered->notes) text << note << '\n';
  const auto& [bases, values, limits, limited, readsPlanes, readsDrawIndex] = lowered->drawInputs;
  text << bases.value_or(~0u) << ' ' << values.value_or(~0u) << ' ' << limits.value_or(~0u) << ' '
       << limited << readsPlanes << readsDrawIndex;
  return text.str();
}

// Such a pipeline is cached stage by stage.
void askForNoPipelinePass(Request& request, bool keepsStagePasses) {
  request.state.clipPlanes.reset();
  request.state.lowerings[passes::kPatchVertices] = false;
  if (keepsStagePasses) return;
  request.state.lowerings = {};
  for (passes::Shader& shader : request.shaders) shader.treatments = {};
}

// Requests that differ in one part are those that a careless key would confuse.
Request withOnePartOf(const Request& other, Request request, Dice& dice) {
  const size_t stage = dice.below(request.shaders.size());
  switch (dice.below(9)) {
    case 0: request.target = other.target; break;
    case 1: request.state.raster = other.state.raster; break;
    case 2: request.state = other.state; break;
    case 3: request.shaders[stage].specialization = other.shaders[stage].specialization; break;
    case 4: request.shaders[stage].treatments = other.shaders[stage].treatments; break;
    case 5: request.shaders[stage].name += " again"; break;
    case 6: request.state.lowerings = other.state.lowerings; break;
    case 7: request.state.colour = {0, 1, 0, 1}; break;
    default:
      if (request.shaders.back().stage == spv::ExecutionModelFragment && stage > 0) {
        request.shaders.pop_back();
      }
  }
  return request;
}

TEST(LoweringCache, NeverChangesAResultOrPassesItsBound) {
  constexpr uint32_t kSeedsEach = 8;
  constexpr int kNeighbours = 6;
  constexpr size_t kSmallBytes = 32 << 10;
  LoweringCache large;
  LoweringCache small(kSmallBytes);
  uint32_t seed = 0;
  for (const SamplePipeline& pipeline : samplePipelines()) {
    for (const uint32_t end = seed + kSeedsEach; seed < end; ++seed) {
      SCOPED_TRACE(pipeline.name + ", seed " + std::to_string(seed));
      Dice dice(seed);
      Request first = pipeline.request(seed);
      if (seed % 4 != 0) askForNoPipelinePass(first, seed % 2 == 0);
      for (int i = 0; i <= kNeighbours; ++i) {
        const Request request =
            i ? withOnePartOf(pipeline.request(dice.word()), first, dice) : first;
        const std::string expected = outcome(request, nullptr);
        for (LoweringCache* cache : {&large, &large, &small}) {
          ASSERT_EQ(outcome(request, cache), expected) << "neighbour " << i;
        }
        ASSERT_LE(small.statistics().bytes, kSmallBytes);
      }
    }
  }
  EXPECT_GT(large.statistics().bytes, 10 * kSmallBytes);
  EXPECT_GT(small.statistics().hits, 0u);
  EXPECT_GT(large.statistics().hits, small.statistics().hits);
}

constexpr size_t kPipelines = 8;

// Lowers pipelines that share a vertex shader, after `adjust`.
LoweringCache::Statistics shareVertexShader(const std::function<void(Request&, size_t)>& adjust) {
  const Spirv vertex = compileGlsl(Stage::Vertex, R"(#version 460
    layout(location = 0) in vec4 p;
    void main() { gl_Position = p * gl_VertexIndex; gl_ClipDistance[0] = p.x; })");
  LoweringCache cache;
  for (size_t i = 0; i < kPipelines; ++i) {
    const Spirv fragment = compileGlsl(
        Stage::Fragment, "#version 460\nlayout(location = 0) out vec4 c; void main() { c = vec4(" +
                             std::to_string(i) + "); }");
    Request request{.shaders = {{spv::ExecutionModelVertex, "main", vertex},
                                {spv::ExecutionModelFragment, "main", fragment}}};
    request.target.emulated = {"clip_distance", "cull_distance", "draw_parameters"};
    request.state.raster.alphaToCoverage = i % 2 == 0;
    adjust(request, i);
    EXPECT_EQ(outcome(request, &cache), outcome(request, nullptr));
  }
  return cache.statistics();
}

TEST(LoweringCache, WorksOnceOnAVertexShaderWithManyFragmentShaders) {
  const auto statistics = shareVertexShader([](Request&, size_t) {});
  // Each shader is analysed, and then rewritten.
  EXPECT_EQ(statistics.misses, 2 * (1 + kPipelines));
  EXPECT_EQ(statistics.hits, 2 * (kPipelines - 1));
}

TEST(LoweringCache, WorksOnceForEachSetOfPassesThatDependOnTheStageAlone) {
  const auto statistics = shareVertexShader([](Request& request, size_t i) {
    std::erase(request.target.emulated, "draw_parameters");
    request.shaders[0].treatments[passes::kInvariantPosition] = true;
    request.state.lowerings[i % 2 ? passes::kVertexIdAddBase : passes::kVertexIdZeroBase] = true;
  });
  EXPECT_EQ(statistics.misses, 2 * (2 + kPipelines));
  EXPECT_EQ(statistics.hits, 2 * (kPipelines - 2));
}

TEST(LoweringCache, KeepsWholePipelinesForAPassThatDependsOnThem) {
  const auto asked = shareVertexShader([](Request& request, size_t) {
    request.state.clipPlanes = {.planes = {{1, 0, 0, 0}}, .mask = 1, .append = true};
  });
  EXPECT_EQ(asked.misses, kPipelines);
  EXPECT_EQ(asked.hits, 0u);

  // This needs draw_values only by way of two other passes, which the cache remembers.
  const auto needed = shareVertexShader(
      [](Request& request, size_t) { request.state.lowerings[passes::kVertexIdAddBase] = true; });
  EXPECT_EQ(needed.misses, 1 + kPipelines);
  EXPECT_EQ(needed.hits, kPipelines - 1);
}

}  // namespace
}  // namespace underpass::test
