// To a build whose grammar lacks an operation, a module is refused as unsupported or means the same
// after the passes. Here the operation gets an opcode that no build knows, and later its own again.

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "ir/grammar.h"
#include "tests/fuzz/interpreter.h"
#include "tests/fuzz/pipelines.h"
#include "tests/fuzz/spirv_input.h"

namespace underpass::test {
namespace {

constexpr uint32_t kHiddenBit = 0x8000;
constexpr uint32_t kSeedsEach = 4;
constexpr uint32_t kInputsEach = 2;

template <class Visit>
void forEachFirstWord(Spirv& code, Visit visit) {
  for (size_t at = kHeaderWords; at < code.size(); at += code[at] >> 16) visit(code[at]);
}

Spirv hide(Spirv code, uint32_t op) {
  forEachFirstWord(code, [&](uint32_t& word) {
    if ((word & 0xFFFF) == op) word |= kHiddenBit;
  });
  return code;
}

// All in its functions, but for the declarations that give them their shape.
std::set<uint32_t> operationsOf(SamplePipeline pipeline) {
  std::set<uint32_t> ops;
  for (Spirv& code : pipeline.modules) {
    bool inFunctions = false;
    forEachFirstWord(code, [&](uint32_t word) {
      inFunctions |= (word & 0xFFFF) == spv::OpFunction;
      if (inFunctions) ops.insert(word & 0xFFFF);
    });
  }
  for (const uint32_t op : {spv::OpFunction, spv::OpFunctionParameter, spv::OpFunctionEnd,
                            spv::OpLabel, spv::OpVariable}) {
    ops.erase(op);
  }
  return ops;
}

// Every stage, after lowering and optimizing.
ir::Result<Modules> afterPasses(const SamplePipeline& pipeline, uint32_t seed) {
  Request request = pipeline.request(seed);
  // The interpreter has no heap. The pre-pass has a test of its own below.
  request.target.holdsPasses = false;
  std::erase(request.target.emulated, passes::kGeometryShaderFeature);
  std::erase(request.target.emulated, passes::kTessellationShaderFeature);
  request.state.fetchesVertices = false;
  ir::Result<passes::LoweredPipeline> lowered = request.lower();
  if (!lowered) return lowered.error();
  std::map<spv::ExecutionModel, Spirv> stages;
  for (const passes::LoweredShader& shader : lowered->shaders) stages[shader.stage] = shader.code;
  for (size_t i = 0; i < pipeline.modules.size(); ++i) {
    stages.emplace(request.shaders[i].stage, pipeline.modules[i]);
  }
  return ir::attempt([&] {
    Modules modules;
    for (const auto& [stage, code] : stages) modules.push_back(optimizeAtRandom(code, seed));
    return modules;
  });
}

// Returns whether there was a result to compare.
bool checkHidden(const SamplePipeline& pipeline, uint32_t op, uint32_t seed) {
  SamplePipeline newer = pipeline;
  for (Spirv& code : newer.modules) code = hide(code, op);
  ir::Result<Modules> got = afterPasses(newer, seed);
  if (!got) {
    EXPECT_EQ(got.error().kind, ir::ErrorKind::Unsupported) << got.error().describe();
    return false;
  }
  ir::Result<Modules> wanted = afterPasses(pipeline, seed);
  if (!wanted) return false;
  EXPECT_EQ(got->size(), wanted->size());
  for (size_t i = 0; i < std::min(got->size(), wanted->size()); ++i) {
    Spirv restored = (*got)[i];
    forEachFirstWord(restored, [](uint32_t& word) { word &= ~kHiddenBit; });
    if (restored == (*wanted)[i]) continue;
    const std::string fault = validate(restored);
    EXPECT_EQ(fault, "") << "stage " << i;
    for (uint32_t input = 0; input < kInputsEach && fault.empty(); ++input) {
      EXPECT_EQ(observe(restored, seed + input), observe((*wanted)[i], seed + input))
          << "stage " << i;
    }
  }
  return true;
}

TEST(HiddenOpcodes, GiveAnEquivalentModuleOrUnsupported) {
  uint32_t seed = 0;
  uint32_t compared = 0;
  for (const SamplePipeline& pipeline : samplePipelines({.spirvMinor = 4})) {
    for (const uint32_t op : operationsOf(pipeline)) {
      for (const uint32_t end = seed + kSeedsEach; seed < end; ++seed) {
        SCOPED_TRACE(pipeline.name + " without " + ir::spirv::opName(op) + ", seed " +
                     std::to_string(seed));
        compared += checkHidden(pipeline, op, seed);
      }
    }
  }
  EXPECT_GT(compared, seed / 3);
}

TEST(HiddenOpcodes, GiveValidKernelsOrUnsupported) {
  uint32_t seed = 0;
  uint32_t checked = 0;
  for (const SamplePipeline& pipeline : samplePipelines({.spirvMinor = 4})) {
    for (const uint32_t op : operationsOf(pipeline)) {
      SCOPED_TRACE(pipeline.name + " without " + ir::spirv::opName(op));
      SamplePipeline newer = pipeline;
      for (Spirv& code : newer.modules) code = hide(code, op);
      Request request = newer.request(++seed);
      request.target.holdsPasses = request.state.fetchesVertices = true;
      ir::Result<passes::LoweredPipeline> lowered = request.lower();
      if (!lowered) {
        EXPECT_EQ(lowered.error().kind, ir::ErrorKind::Unsupported) << lowered.error().describe();
      } else if (lowered->prepass) {
        for (const auto& kernel : lowered->prepass->kernels) {
          Spirv restored = kernel.shader.code;
          forEachFirstWord(restored, [](uint32_t& word) { word &= ~kHiddenBit; });
          EXPECT_EQ(validate(restored), "");
          ++checked;
        }
      }
    }
  }
  EXPECT_GT(checked, seed / 3);
}

}  // namespace
}  // namespace underpass::test
