#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/replay/command.h"
#include "tests/replay/spread.h"
#include "tests/support/process.h"

namespace underpass::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

const Stack kPlain{.validation = false, .hide = ""};
const std::string kValidation = "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation";
constexpr int kAborted = 128 + SIGABRT;

std::string quote(const TemporaryFolder& folder) { return "'" + folder.path() + "' "; }

std::vector<json> recordsIn(const TemporaryFolder& dump) {
  std::vector<json> records;
  for (const fs::path& file : fs::directory_iterator(dump.path() + "/pipelines")) {
    records.push_back(json::parse(std::ifstream(file)));
  }
  return records;
}

std::set<std::string> recipesIn(const TemporaryFolder& dump) {
  std::set<std::string> recipes;
  for (const json& record : recordsIn(dump)) recipes.insert(record.at("recipe").dump());
  return recipes;
}

json recordWith(const TemporaryFolder& dump, const std::string& pointer, const json& value) {
  for (const json& record : recordsIn(dump)) {
    if (record.value(json::json_pointer(pointer), json()) == value) return record;
  }
  throw std::runtime_error("no pipeline has " + value.dump() + " at " + pointer);
}

testing::AssertionResult ends(const Outcome& outcome, int status, const std::string& text) {
  if (outcome.status == status && outcome.output.find(text) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "status " << outcome.status << ":\n" << outcome.output;
}

void dumpSpread(const TemporaryFolder& dump, const Stack& stack, const void* ignored = nullptr) {
  Application application(dump.path(), stack);
  createGraphicsSpread(application, ignored);
  createCompute(application);
}

// Runs in a child process.
void crash(const TemporaryFolder& dump, const char* marker) {
  const rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
  const ScopedVariable abortOn("UNDERPASS_TEST_ABORT", marker);
  dumpSpread(dump, kPlain);
}

// A dump of the spread whose records may be edited.
class Replay : public testing::Test {
 protected:
  void SetUp() override { dumpSpread(dump, kPlain); }

  std::string save(const json& record) const {
    const std::string id = record.at("id");
    dump.write("pipelines/" + id + ".json", record.dump());
    return quote(dump) + id;
  }

  std::string saveWith(json record, const std::string& pointer, const json& value) const {
    record[json::json_pointer(pointer)] = value;
    return save(record);
  }

  json compute() const { return recordWith(dump, "/kind", "compute"); }

  TemporaryFolder dump;
};

TEST(ReplayDeathTest, ReproducesACompilerCrashWithoutTheApplication) {
  const TemporaryFolder dump;
  EXPECT_EXIT(crash(dump, kComputeMarker), testing::KilledBySignal(SIGABRT), "");
  const std::string guilty = recordWith(dump, "/status", "compiling").at("id");
  EXPECT_EQ(recordWith(dump, "/kind", "compute").at("id"), guilty);

  const std::string faultyDriver =
      "VK_INSTANCE_LAYERS=VK_LAYER_UNDERPASS_test_driver UNDERPASS_TEST_ABORT=" +
      std::string(kComputeMarker);
  EXPECT_TRUE(ends(replay(quote(dump), faultyDriver), kAborted, "compute pipeline " + guilty));
  EXPECT_TRUE(ends(replay(quote(dump)), 0, "the driver created it"));

  const Outcome all = replay(quote(dump) + "--all", faultyDriver);
  EXPECT_TRUE(ends(all, kAborted, guilty));
  size_t created = 0;
  for (size_t at = 0; (at = all.output.find("created it", at + 1)) != std::string::npos;) ++created;
  EXPECT_EQ(created, kSpreadSize - 1);

  const TemporaryFolder sent;
  ASSERT_TRUE(ends(replay(quote(dump) + "--export " + quote(sent)), 0, guilty));
  EXPECT_EQ(recordsIn(sent).size(), 1u);
  EXPECT_EQ(std::distance(fs::directory_iterator(sent.path() + "/shaders"), {}), 1);
  EXPECT_TRUE(ends(replay(quote(sent), faultyDriver), kAborted, guilty));
  EXPECT_TRUE(ends(replay(quote(dump) + "--export " + quote(sent)), 1, "not an empty folder"));
}

TEST(ReplayOfLoweredPipelines, IsValidOnTheDriverThatNeededThem) {
  const TemporaryFolder dump;
  dumpSpread(dump, {.validation = false, .hide = "clip_distance,cull_distance,draw_parameters"});
  const json added = recordWith(dump, "/recipe/pipeline/subpass", 1);
  EXPECT_EQ(added["recipe"]["pipeline"]["stageCount"], 2);
  EXPECT_EQ(added["recipe"]["pipeline"]["renderPass"]["pDependencies"][0]["dstStageMask"],
            VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_VERTEX_INPUT_BIT);
  const Outcome outcome =
      replay(quote(dump) + "--all",
             kValidation +
                 ":VK_LAYER_UNDERPASS_test_driver UNDERPASS_TEST_HIDE=clip_distance,cull_distance");
  EXPECT_TRUE(ends(outcome, 0, "created 8 of 8"));
  EXPECT_EQ(outcome.output.find("Validation"), std::string::npos) << outcome.output;
}

TEST_F(Replay, ValidationIsSilent) {
  const Outcome outcome = replay(quote(dump) + "--all", kValidation);
  EXPECT_TRUE(ends(outcome, 0, "created 8 of 8"));
  EXPECT_EQ(outcome.output.find("Validation"), std::string::npos) << outcome.output;
  EXPECT_EQ(outcome.output.find("warning"), std::string::npos) << outcome.output;

  // It would have spoken.
  const std::string wide = saveWith(recordWith(dump, "/recipe/pipeline/subpass", 1),
                                    "/recipe/pipeline/pRasterizationState/lineWidth", 3);
  EXPECT_NE(replay(wide, kValidation).output.find("Validation"), std::string::npos);
}

TEST_F(Replay, GivesTheSameRecipesAgainOnlyIfTheLayerIsKept) {
  const TemporaryFolder again;
  const std::string dumping =
      "VK_INSTANCE_LAYERS=VK_LAYER_UNDERPASS_lowering VK_UNDERPASS_DUMP_DIR=" + quote(again);
  EXPECT_EQ(replay(save(compute()), dumping).status, 0);
  EXPECT_TRUE(fs::is_empty(again.path()));
  EXPECT_EQ(replay(quote(dump) + "--all --keep-layer", dumping).status, 0);
  EXPECT_EQ(recipesIn(again), recipesIn(dump));
  EXPECT_EQ(recipesIn(again).size(), kSpreadSize);
}

TEST_F(Replay, IgnoredPointersAreNotRead) {
  const TemporaryFolder garbage;
  dumpSpread(garbage, kPlain, reinterpret_cast<const void*>(0x10));
  EXPECT_EQ(recipesIn(garbage), recipesIn(dump));
}

TEST_F(Replay, RecipesHoldWhatTheApplicationGave) {
  json pipeline = compute()["recipe"]["pipeline"];
  EXPECT_EQ(pipeline["flags"], VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT);
  EXPECT_FALSE(pipeline.contains("pNext"));
  EXPECT_EQ(pipeline["stage"]["pSpecializationInfo"]["pData"], "0000000004030201");
  json& set = pipeline["layout"]["pSetLayouts"][0];
  EXPECT_EQ(set["pNext"][0]["pBindingFlags"].size(), 3u);
  EXPECT_EQ(set["pBindings"][0]["pImmutableSamplers"][0]["mipLodBias"], -0.1f);
  EXPECT_NO_THROW(recordWith(dump, "/recipe/pipeline/pMultisampleState/pSampleMask/0", 5));
  EXPECT_NO_THROW(recordWith(dump, "/recipe/pipeline/pTessellationState/pNext/0/domainOrigin", 1));
}

TEST_F(Replay, ChoosesByIdOrShader) {
  const std::string id = compute().at("id");
  const std::string shader = compute()["stages"][0]["hash"];
  EXPECT_TRUE(ends(replay(quote(dump) + id.substr(0, 8)), 0, id));
  EXPECT_TRUE(ends(replay(quote(dump) + shader.substr(0, 8)), 0, id));
  const std::string shared = recordWith(dump, "/kind", "graphics")["stages"][0]["hash"];
  EXPECT_TRUE(ends(replay(quote(dump) + shared), 1, "could mean 7 pipelines"));
  EXPECT_TRUE(ends(replay(quote(dump)), 1, "compute pipeline " + id));
  EXPECT_TRUE(ends(replay(quote(dump) + "xyz"), 1, "no pipeline or shader xyz"));
  EXPECT_TRUE(ends(replay(quote(dump) + id + " --gpu 1"), 1, "0: llvmpipe"));
  EXPECT_EQ(replay(quote(dump) + id + " --all").status, 2);

  saveWith(compute(), "/status", "compiling");
  saveWith(recordWith(dump, "/kind", "graphics"), "/status", "compiling");
  EXPECT_TRUE(ends(replay(quote(dump)), 1, "2 pipelines were left compiling"));
}

TEST_F(Replay, NamesWhatDiffersOrIsMissing) {
  json record = compute();
  record["device"]["driver_version"] = 12345;
  record["recipe"]["extensions"].push_back("VK_VENDOR_novelty");
  record["recipe"]["device"]["pNext"][1]["textureCompressionASTC_HDR"] = true;
  record["recipe"]["pipeline"]["pNext"] = json::array({{{"sType", 1000999000}}});
  const Outcome refused = replay(save(record));
  for (const char* text : {"driver version 12345", "extension VK_VENDOR_novelty",
                           "Vulkan13Features::textureCompressionASTC_HDR"}) {
    EXPECT_TRUE(ends(refused, 1, text));
  }
  EXPECT_TRUE(ends(replay(save(record) + " --drop-missing"), 0, "(sType 1000999000) is left out"));
}

TEST_F(Replay, DamageGivesAMessage) {
  struct Damage {
    const char* pointer;
    json value;
    const char* message;
  };
  const json record = recordWith(dump, "/recipe/pipeline/subpass", 1);
  const json layout = record["recipe"]["pipeline"]["layout"];
  const Damage damages[] = {
      {"/recipe", 3, "recipe is not an object"},
      {"/recipe/extensions/0", 3, "not an array of strings"},
      {"/recipe/device/pNext/1/dynamicRendering", "yes", "not true or false"},
      {"/recipe/pipeline/stageCount", 4000000000u, "has 1 elements, and should have 4000000000"},
      {"/recipe/pipeline/stageCount", -1, "not an unsigned integer"},
      {"/recipe/pipeline/pStages", nullptr, "pStages is null"},
      {"/recipe/pipeline/pStages/0/pName", nullptr, "pStages[0].pName is null"},
      {"/recipe/pipeline/pStages/0/stage", 16, "no code for its fragment stage"},
      {"/recipe/pipeline/pStages/0/pSpecializationInfo",
       R"({"mapEntryCount": 0, "pMapEntries": null, "dataSize": 8, "pData": "00"})"_json,
       "not 8 bytes"},
      {"/recipe/pipeline/pStages/0/pSpecializationInfo",
       R"({"mapEntryCount": 1, "pMapEntries": [{"constantID": 2, "offset": 1, "size": 4}],
           "dataSize": 4, "pData": "00000000"})"_json,
       "constant 2 outside its data"},
      {"/recipe/pipeline/pViewportState/pScissors/0", json::object(), "lacks offset"},
      {"/recipe/pipeline/subpass", 2, "subpass 2, and there are only 2"},
      {"/recipe/pipeline/renderPass/pSubpasses/0/pColorAttachments/0/attachment", 9,
       "attachment 9"},
      {"/recipe/pipeline/renderPass", layout, "wrong kind of object"},
      {"/recipe/pipeline/layout", nullptr, "layout is null"},
      {"/recipe/pipeline/layout", "unknown", "could not record pipeline.layout"},
      {"/kind", "compute", "not a VkComputePipelineCreateInfo"},
      {"/stages", "none", "is damaged"},
      {"/stages/0/handed_down", "../elsewhere.spv", "outside the dump"},
      {"/status", "refused", "never reached the driver"}};
  for (const auto& [pointer, value, message] : damages) {
    EXPECT_TRUE(ends(replay(saveWith(record, pointer, value)), 1, message)) << pointer;
  }
  const TemporaryFolder sent;
  const std::string absolute =
      saveWith(record, "/stages/0/original",
               dump.path() + "/" + record["stages"][0]["original"].get<std::string>());
  EXPECT_TRUE(ends(replay(absolute + " --export " + quote(sent)), 1, "where a dump keeps code"));
}

}  // namespace
}  // namespace underpass::test
