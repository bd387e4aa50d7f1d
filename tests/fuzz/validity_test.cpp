// A valid module stays valid through any combination of passes.

#include <gtest/gtest.h>

#include <set>

#include "passes/debug/empty_shader.h"
#include "passes/pipeline/inspect_module.h"
#include "passes/pipeline/passes.h"
#include "passes/replace/check_replacements.h"
#include "tests/fuzz/pipelines.h"
#include "tests/ir/modules.h"

namespace underpass::test {
namespace {

constexpr uint32_t kSeedsEach = 24;

// Optimizes, lowers and optimizes again. Adds the names of the passes that changed something.
void checkPasses(SamplePipeline pipeline, uint32_t seed, std::set<std::string>& ran) {
  for (Spirv& code : pipeline.modules) code = optimizeAtRandom(code, seed);
  const Request request = pipeline.request(seed);

  auto facts =
      passes::inspectModule(pipeline.modules[seed % pipeline.modules.size()], request.target);
  ASSERT_TRUE(facts) << facts.error().describe();
  EXPECT_EQ(facts->standIn.empty() ? "" : validate(facts->standIn), "");

  auto lowered = request.lower();
  if (!lowered) {
    EXPECT_EQ(lowered.error().kind, ir::ErrorKind::Unsupported) << lowered.error().describe();
    return;
  }
  std::vector<passes::LoweredShader> shaders = lowered->shaders;
  if (const auto& prepass = lowered->prepass) {
    for (const auto& kernel : prepass->kernels) shaders.push_back(kernel.shader);
  }
  for (const passes::LoweredShader& shader : shaders) {
    EXPECT_EQ(validate(optimizeAtRandom(shader.code, ~seed)), "") << shader.report();
    for (const passes::Change& change : shader.changes) ran.insert(change.pass);
  }
}

TEST(AnyPasses, KeepAValidModuleValid) {
  const GlslOptions forms[] = {
      {}, {.spirvMinor = 3, .lineInfo = true}, {.spirvMinor = 4}, {.spirvMinor = 6}};
  std::set<std::string> ran;
  uint32_t seed = 0;
  for (const GlslOptions& form : forms) {
    for (const SamplePipeline& pipeline : samplePipelines(form)) {
      for (const Spirv& code : pipeline.modules) ASSERT_EQ(validate(code), "");
      for (const uint32_t end = seed + kSeedsEach; seed < end; ++seed) {
        SCOPED_TRACE(pipeline.name + ", seed " + std::to_string(seed));
        checkPasses(pipeline, seed, ran);
      }
    }
  }

  std::set<std::string_view> all(passes::kTreatmentNames.begin(), passes::kTreatmentNames.end());
  for (const passes::Pass& pass : passes::allPasses()) all.insert(pass.name);
  // No random request is for these. One edits nothing, and the other does what skip does.
  all.erase(passes::kReplacePass);
  all.erase(passes::kPlaceholderPass);
  for (const std::string_view pass : all) EXPECT_TRUE(ran.contains(std::string(pass))) << pass;
}

}  // namespace
}  // namespace underpass::test
