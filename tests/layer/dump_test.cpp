// dump_dir and replace_dir.

#include <xxhash.h>

#include <bit>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "tests/layer/bench.h"
#include "tests/layer/messages.h"
#include "tests/support/compare.h"
#include "tests/support/process.h"
#include "tests/support/programs.h"
#include "tests/support/renderer.h"
#include "tests/support/shapes.h"

namespace underpass::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

std::string bytesOf(const Spirv& code) {
  return {reinterpret_cast<const char*>(code.data()), code.size() * sizeof code[0]};
}

std::string hashOf(const Spirv& code) {
  char digits[17];
  std::snprintf(
      digits, sizeof digits, "%016llx",
      static_cast<unsigned long long>(XXH3_64bits(code.data(), code.size() * sizeof code[0])));
  return digits;
}

Draw clipping() { return drawWith({}, rectangle({.planes = {kDiagonal}})); }

class Dump : public testing::Test {
 protected:
  Stack dumping(const char* hide = "clip_distance,cull_distance") const {
    return {.hide = hide, .settings = {{"DUMP_DIR", folder.path()}}};
  }

  std::vector<Json> pipelines() const {
    std::vector<Json> all;
    for (const fs::path& file : fs::directory_iterator(folder.path() + "/pipelines")) {
      all.push_back(Json::parse(folder.read("pipelines" / file.filename())));
      EXPECT_EQ(all.back()["id"], file.stem().string());
    }
    return all;
  }

  TemporaryFolder folder;
};

TEST_F(Dump, HoldsThePlanAndExactlyWhatTheDriverGot) {
  Stack stack = dumping();
  stack.settings["DUMP_IR"] = "true";
  stack.settings["INVARIANT_POSITION"] = "all";
  Bench bench(stack);
  const Draw draw = drawWith({.fragment = ""}, {});
  UNDERPASS_CHECK(bench.create({bench.describe(draw).info}));

  Json record = pipelines().at(0);
  EXPECT_EQ(record["format"], 1);
  EXPECT_EQ(record["status"], "created");
  EXPECT_EQ(record["result"], VK_SUCCESS);
  EXPECT_EQ(record["state"]["samples"], 1);
  EXPECT_GT(record["times"]["driver_ms"], 0);
  Json& vertex = record["stages"][0];
  Json& added = record["stages"][1];
  EXPECT_EQ(vertex["original"], "shaders/" + hashOf(draw.shaders[0].code) + ".vert.spv");
  EXPECT_EQ(folder.read(vertex["original"]), bytesOf(draw.shaders[0].code));
  EXPECT_EQ(added["original"], nullptr);
  EXPECT_EQ(folder.read(vertex["handed_down"]),
            bytesOf(codeOf(journal().pipelines.back(), Stage::Vertex)));
  EXPECT_EQ(folder.read(added["handed_down"]),
            bytesOf(codeOf(journal().pipelines.back(), Stage::Fragment)));

  Json& plan = vertex["plan"];
  EXPECT_EQ(plan[0]["pass"], "invariant_position");
  EXPECT_PRED2(contains, plan[1]["reason"], "clip_distance is emulated, since the driver lacks it");
  EXPECT_PRED2(contains, folder.read(plan[0]["ir"]), "BuiltIn ClipDistance");
  EXPECT_PRED2(contains, folder.read(plan[1]["ir"]), "Invariant");
  EXPECT_FALSE(contains(folder.read(plan[1]["ir"]), "BuiltIn ClipDistance"));
}

TEST_F(Dump, HasEveryStageUnderTheSameNamesInEachRun) {
  const Draw draw = drawWith({.tessellation = true, .geometry = true}, rectangle({}));
  for (int run = 0; run < 2; ++run) {
    Device device(dumping(""));
    expectUntouched(draw, render(device, {.draws = {draw}}).received[0]);
  }
  EXPECT_EQ(pipelines().size(), 2u);  // The other one reads the picture back.
  std::multiset<std::string> suffixes;
  for (const fs::path& file : fs::directory_iterator(folder.path() + "/shaders")) {
    suffixes.insert(file.stem().extension());
  }
  EXPECT_EQ(suffixes,
            (std::multiset<std::string>{".comp", ".frag", ".geom", ".tesc", ".tese", ".vert"}));
}

TEST_F(Dump, KeepsNamesAsText) {
  Bench bench(dumping());
  const auto setName =
      UNDERPASS_INSTANCE_COMMAND(bench.device.instance().handle(), vkSetDebugUtilsObjectNameEXT);
  auto name = [&](VkObjectType type, auto handle, const char* text) {
    const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                             nullptr, type, std::bit_cast<uint64_t>(handle), text};
    UNDERPASS_CHECK(setName(bench.device.handle(), &info));
  };
  const PipelineInfo pipeline = bench.describe(clipping());
  name(VK_OBJECT_TYPE_SHADER_MODULE, pipeline.info.pStages[0].module, "../\"a\"\n\\");
  UNDERPASS_CHECK(bench.create({pipeline.info}));
  name(VK_OBJECT_TYPE_PIPELINE, bench.pipelines[0], "sky \xFF");
  Json record = pipelines().at(0);
  EXPECT_EQ(record["stages"][0]["name"], "../\"a\"\n\\");
  EXPECT_EQ(record["name"], "sky \xEF\xBF\xBD");
}

TEST_F(Dump, NamesARefusedPipelineAndGoesOnWithTheBatch) {
  Stack stack = dumping();
  stack.settings["CLIP_PLANES"] = "1,0,0,0";
  stack.settings["CLIP_PLANES_VERTEX"] = "missing";
  Bench bench(stack);
  const PipelineInfo refused = bench.describe(drawWith({.clip = 0}, {}));
  PipelineInfo base = bench.describe(clipping());
  PipelineInfo derived = bench.describe(drawWith({.clip = 2}, {}));
  base.info.flags = VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT;
  derived.info.flags = VK_PIPELINE_CREATE_DERIVATIVE_BIT;
  derived.info.basePipelineIndex = 1;
  EXPECT_EQ(bench.create({refused.info, base.info, derived.info}), VK_ERROR_UNKNOWN);
  EXPECT_EQ(bench.outcome(), "0MM");
  std::multiset<std::string> statuses;
  for (Json& record : pipelines()) {
    statuses.insert(record["status"]);
    EXPECT_EQ(contains(record["error"].dump(), "clip vertex"), record["status"] == "refused");
  }
  EXPECT_EQ(statuses, (std::multiset<std::string>{"created", "created", "refused"}));
}

TEST_F(Dump, WarnsOnceIfItCannotWrite) {
  // Permissions do not stop root, but these do.
  fs::create_symlink("/dev/full", folder.path() + "/.draft-" + std::to_string(gettid()));
  for (const auto& [path, cause] : {std::pair{folder.path(), "No space left"},
                                    {folder.write("file", "") + "/dump", "Not a directory"}}) {
    Device device({.settings = {{"DUMP_DIR", path}}});
    expectSame(renderReference({.draws = {clipping()}}), render(device, {.draws = {clipping()}}));
    expectOneMessage(device.instance(), kWarning, {"the dump will be incomplete", cause});
  }
}

TEST_F(Dump, LeavesNoPipelineUnfinishedOnAFullDisk) {
  Stack stack = dumping();
  stack.settings["LOG"] = "info";
  stack.settings["LOG_FILE"] = "/dev/null";
  Bench bench(stack);
  // The layer reports its rewrites between the record's two writes.
  std::string draft = folder.path() + "/.draft-" + std::to_string(gettid());
  const VkDebugUtilsMessengerCreateInfoEXT listener{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
      .pfnUserCallback = [](auto, auto, auto* message, void* path) -> VkBool32 {
        std::error_code exists;
        if (contains(message->pMessage, "rewrote"))
          fs::create_symlink("/dev/full", *static_cast<std::string*>(path), exists);
        return VK_FALSE;
      },
      .pUserData = &draft};
  VkInstance instance = bench.device.instance().handle();
  VkDebugUtilsMessengerEXT messenger{};
  UNDERPASS_INSTANCE_COMMAND(instance, vkCreateDebugUtilsMessengerEXT)
  (instance, &listener, nullptr, &messenger);
  EXPECT_EQ(bench.create({bench.describe(clipping()).info}), VK_SUCCESS);
  UNDERPASS_INSTANCE_COMMAND(instance, vkDestroyDebugUtilsMessengerEXT)
  (instance, messenger, nullptr);
  expectOneMessage(bench.device.instance(), kWarning, {"No space left"});
  EXPECT_TRUE(pipelines().empty());
}

TEST_F(Dump, NotesRequestsThatDidNothing) {
  folder.write("0123456789abcdef.frag.spv", "");
  {
    Bench bench({.settings = {{"DUMP_DIR", folder.path()},
                              {"REPLACE_DIR", folder.path()},
                              {"LOG_FILE", folder.path() + "/log"},
                              {"DROP_RELAXED_PRECISION", "vertex"},
                              {"PAINT", "name:sky"}}});
    UNDERPASS_CHECK(bench.create({bench.describe(clipping()).info}));
  }
  EXPECT_PRED2(contains, pipelines().at(0)["notes"].dump(),
               "drop_relaxed_precision changes nothing in vertex");
  const std::string log = folder.read("log");
  EXPECT_PRED2(contains, log, "the setting paint chose no shader");
  EXPECT_PRED2(contains, log, "no pipeline used a shader 0123456789abcdef");
  EXPECT_FALSE(contains(log, "drop_relaxed_precision"));
}

class Replace : public Dump {
 protected:
  void put(const Shader& original, const char* suffix, const Spirv& code) {
    folder.write(hashOf(original.code) + suffix, bytesOf(code));
  }
  Stack replacing() const {
    return {.settings = {{"REPLACE_DIR", folder.path()}, {"DUMP_DIR", folder.path()}}};
  }

  void expectOriginal(const char* cause) {
    Device device(replacing());
    expectSame(renderReference({.draws = {draw, draw}}), render(device, {.draws = {draw, draw}}));
    expectOneMessage(device.instance(), kWarning,
                     {"the original is used", hashOf(draw.shaders[1].code).c_str(), cause});
  }

  Draw draw = clipping();
};

TEST_F(Replace, SwapsAShaderInBeforeLowering) {
  Draw edited = draw;
  edited.shaders[1] = fragmentShader("void main() { outColor = color.bgra; }");
  put(draw.shaders[1], ".FRAG.SPV", edited.shaders[1].code);
  Device device(replacing());
  expectSame(renderReference({.draws = {edited}}), render(device, {.draws = {draw}}));
  expectNoComplaint(device.instance());
  EXPECT_EQ(folder.read("replacements/" + hashOf(edited.shaders[1].code) + ".frag.spv"),
            bytesOf(edited.shaders[1].code));
}

TEST_F(Replace, RefusesTheWrongStage) {
  put(draw.shaders[1], ".frag.spv", draw.shaders[0].code);
  expectOriginal("vertex");
}

TEST_F(Replace, RefusesTheWrongSuffix) {
  put(draw.shaders[1], ".vert.spv", draw.shaders[1].code);
  expectOriginal("not .frag");
}

TEST_F(Replace, RefusesABrokenInterface) {
  put(draw.shaders[1], ".frag.spv",
      fragmentShader("layout(location = 5) in vec4 more; void main() { outColor = more; }").code);
  expectOriginal("location 5");
}

TEST_F(Replace, RefusesWhatIsNotSpirv) {
  folder.write(hashOf(draw.shaders[1].code) + ".frag.spv", "#version 450\n");
  expectOriginal("not SPIR-V");
}

}  // namespace
}  // namespace underpass::test
