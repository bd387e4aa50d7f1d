// Requests for planes and per-draw values: how they are spelled, and how bad ones are refused.

#include <underpass/clip_planes.h>

#include <bit>
#include <clocale>
#include <cmath>

#include "common/settings/settings.h"
#include "tests/layer/bench.h"
#include "tests/layer/messages.h"
#include "tests/support/compare.h"
#include "tests/support/process.h"
#include "tests/support/programs.h"

namespace underpass::test {
namespace {

Settings parsed(const std::string& file) {
  RawSettings raw;
  addFromFileText(raw, file, "file");
  return parseSettings(raw);
}

TEST(PlaneSettings, MeanWhatTheUserMeant) {
  const std::vector<passes::Plane> meant{{1, 0, 0, 0.25f}, {0, -1, 0, 1500}};
  const ScopedVariable locales("LOCPATH", LOCALE_FOLDER);
  for (const char* locale : {"de_DE", "C"}) {
    ASSERT_NE(std::setlocale(LC_NUMERIC, locale), nullptr);
    for (const char* file :
         {"underpass_lowering.clip_planes=1,0,0,0.25,0,-1,0,1500",
          "\xEF\xBB\xBFUnderpass_Lowering.Clip_Planes = 1, 0, 0, 25E-2, 0, -1, 0, 1.5e+3\r\n\r\n",
          "underpass_lowering.clip_planes = +1 0 0 .25;\t0 -1. 0 1500 # two\n",
          "underpass_lowering.clip_planes = \"1,0,0,0.25 0,-1,0,1500,\""}) {
      const Settings settings = parsed(file);
      EXPECT_EQ(settings.problems, std::vector<std::string>{}) << file;
      EXPECT_EQ(settings.clipPlanes.planes, meant) << file;
      EXPECT_EQ(settings.clipPlanes.mask, 3u) << file;
    }
  }
}

TEST(PlaneSettings, ThatAreBadNameTheCauseAndCutNothing) {
  std::string nine;
  for (int i = 0; i < 9; ++i) nine += "1,0,0,0,";
  const std::string good = "1,0,0,0\nunderpass_lowering.clip_planes_";
  for (const auto& [value, cause] : std::vector<std::pair<std::string, const char*>>{
           {nine, "at most 8 planes"},
           {"1,0,0,0,5", "there are 5"},
           {"1,0,0,NaN", "\"NaN\" is not a finite number"},
           {"1,0,0,1e39", "\"1e39\" is not a finite number"},
           {"1,0,zero,0", "\"zero\" is not a number"},
           {"1,0,,0,1", "a number is missing"},
           {"0,5 0,5 0,5 0,5", "write decimals with a point"},
           {"0,5, 0,5, 0,5, 0,5", "write decimals with a point"},
           {good + "mask = 3", "enables plane 1"},
           {good + "mask = all", "is not a mask"},
           {good + "append = perhaps", "true, false"},
           {good + "filter = pixel", "fragment"}}) {
    const Settings settings = parsed("underpass_lowering.clip_planes = " + value);
    ASSERT_EQ(settings.problems.size(), 1u) << value;
    EXPECT_PRED2(contains, settings.problems[0], cause);
    EXPECT_TRUE(settings.clipPlanes.planes.empty()) << value;
  }
}

TEST(LowerSetting, RefusesOpposites) {
  const Settings settings =
      parsed("underpass_lowering.lower = Vertex_Id_Add_Base, gs_counters vertex_id_zero_base");
  ASSERT_EQ(settings.problems.size(), 1u);
  EXPECT_PRED2(contains, settings.problems[0], "undo each other");
  EXPECT_EQ(settings.lowerings, (passes::Lowerings{false, false, false, true}));
}

Draw plain() { return drawWith({.clip = 0}, {}); }

// The layer's report of a pipeline whose fragment shader has this debug name; empty if it is
// spared.
std::string reportUnder(const std::string& filter, const char* name) {
  Bench bench({.hide = "",
               .settings = {{"CLIP_PLANES", "1,0,0,0"},
                            {"CLIP_PLANES_FILTER", filter},
                            {"LOG", "info"},
                            {"LOG_FILE", "/dev/null"}}});
  const PipelineInfo pipeline = bench.describe(plain());
  const VkDebugUtilsObjectNameInfoEXT naming{
      VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr, VK_OBJECT_TYPE_SHADER_MODULE,
      std::bit_cast<uint64_t>(pipeline.info.pStages[1].module), name};
  const auto setName =
      UNDERPASS_INSTANCE_COMMAND(bench.device.instance().handle(), vkSetDebugUtilsObjectNameEXT);
  UNDERPASS_CHECK(setName(bench.device.handle(), &naming));
  UNDERPASS_CHECK(bench.create({pipeline.info}));
  for (const Message& message : bench.device.instance().takeMessages()) {
    if (contains(message.text, "rewrote")) return message.text;
  }
  return "";
}

TEST(PlaneFilter, ChoosesByNameHashAndStage) {
  const std::string hash = namedShader(reportUnder("", "sky"));
  ASSERT_NE(hash, "");
  for (const auto& [filter, cuts] :
       std::vector<std::pair<std::string, bool>>{{"name:User Inter*", true},
                                                 {"-name:user inter*", false},
                                                 {"name:sky", false},
                                                 {"!name:sky", true},
                                                 {hash.substr(0, 6), true},
                                                 {"vertex, -0x" + hash, false},
                                                 {"geometry", false}}) {
    EXPECT_EQ(!reportUnder(filter, "user interface").empty(), cuts) << filter;
  }
}

constexpr auto kType = VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS;

void expectRefusal(Bench& bench, Draw draw, const VkPipelineClipPlanesCreateInfoUNDERPASS& request,
                   const char* cause) {
  draw.chain = &request;
  EXPECT_EQ(bench.create({bench.describe(draw).info}), VK_ERROR_UNKNOWN) << cause;
  expectOneMessage(bench.device.instance(), kError, {cause});
}

TEST(PlanesExtension, RefusesImpossiblePipelines) {
  Bench bench({.planesExtension = true});
  const VkClipPlaneUNDERPASS planes[10] = {{1, NAN, 0, 0}};
  const VkClipPlaneUNDERPASS* good = planes + 1;
  constexpr VkFlags kByLocation = VK_PIPELINE_CLIP_PLANES_VERTEX_LOCATION_BIT_UNDERPASS;
  expectRefusal(bench, plain(), {kType, {}, 0, 1, 9, good}, "at most 8 planes");
  expectRefusal(bench, plain(), {kType, {}, 0, 1, 1, planes}, "plane 0 holds NaN");
  expectRefusal(bench, plain(), {kType, {}, 0, 4, 2, good}, "enables plane 2");
  expectRefusal(bench, plain(), {kType, {}, 0, 1, 1, nullptr}, "pPlanes is null");
  expectRefusal(bench, plain(), {kType, {}, 0x100, 1, 1, good}, "flags");
  expectRefusal(bench, plain(), {kType, {}, kByLocation, 1, 1, good, 5}, "no output at location 5");
  expectRefusal(bench, plain(), {kType, {}, 0, 1, 1, good, 0, "eye"}, "no output named \"eye\"");
  expectRefusal(bench, plain(), {kType, {}, kByLocation, 1, 1, good, 0, "eye"}, "both");
  expectRefusal(bench, drawWith({.clip = 5, .cull = 2}, {}),
                {kType, {}, VK_PIPELINE_CLIP_PLANES_APPEND_BIT_UNDERPASS, 3, 2, good},
                "9 clip and cull distances");
}

TEST(PlanesExtension, SparesAPipelineWithAnEmptyMask) {
  Bench bench({.planesExtension = true});
  const VkPipelineClipPlanesCreateInfoUNDERPASS none{.sType = kType, .pClipVertexName = "eye"};
  Draw draw = plain();
  draw.chain = &none;
  EXPECT_EQ(bench.create({bench.describe(draw).info}), VK_SUCCESS);
  expectUntouched(draw, journal().pipelines.back());
}

TEST(PlanesExtension, MustBeEnabled) {
  Bench bench;
  expectRefusal(bench, plain(), {kType}, "is not enabled");
  EXPECT_EQ(vkGetDeviceProcAddr(bench.device.handle(), "vkCmdSetClipPlanesUNDERPASS"), nullptr);
}

TEST(PlanesExtension, FailsTheRecordingOnABadCommand) {
  Bench bench({.planesExtension = true});
  VkCommandBuffer commands = bench.objects.beginCommands();
  const VkClipPlaneUNDERPASS plane{INFINITY};
  UNDERPASS_DEVICE_COMMAND(bench.device.handle(), vkCmdSetClipPlanesUNDERPASS)
  (commands, 1, 1, &plane);
  EXPECT_EQ(vkEndCommandBuffer(commands), VK_ERROR_UNKNOWN);
  expectOneMessage(bench.device.instance(), kError, {"vkCmdSetClipPlanesUNDERPASS", "infinity"});
}

TEST(PlanesExtension, IsNotOfferedWhereItCannotWork) {
  for (const Stack& stack : {Stack{.hide = "device_addresses"}, Stack{.emulate = "none"}}) {
    Instance instance(stack);
    EXPECT_FALSE(instance.offers(VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME));
    VkDevice device{};
    EXPECT_EQ(
        instance.createDevice(nullptr, nullptr, {VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME}, &device),
        VK_ERROR_EXTENSION_NOT_PRESENT);
  }
}

TEST(DrawParameters, NeedAFreeAttribute) {
  Bench bench({.hide = "draw_parameters"});
  const std::string count =
      std::to_string(bench.device.instance().limits().maxVertexInputAttributes);
  const Shader crowded = glslShader(Stage::Vertex,
                                    "#extension GL_ARB_shader_draw_parameters : require\n"
                                    "layout(location = 0) in vec4 all[" +
                                        count +
                                        "];\n"
                                        "void main() { gl_Position = all[gl_BaseVertexARB]; }");
  EXPECT_EQ(bench.create({bench.describe({.shaders = {crowded}}).info}), VK_ERROR_UNKNOWN);
  const std::string text =
      expectOneMessage(bench.device.instance(), kError, {"no free vertex attribute"});
  EXPECT_NE(namedShader(text), "");
}

}  // namespace
}  // namespace underpass::test
