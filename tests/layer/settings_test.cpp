// Settings from the environment, from vk_layer_settings.txt and from the application.

#include "common/settings/settings.h"

#include "tests/layer/messages.h"
#include "tests/support/device.h"
#include "tests/support/process.h"

namespace underpass::test {
namespace {

// Over a driver with neither feature, what is offered shows which settings were read.
std::string offered(const Instance& instance) {
  const VkPhysicalDeviceFeatures features = instance.features();
  if (features.shaderClipDistance) return features.shaderCullDistance ? "both" : "clip";
  return features.shaderCullDistance ? "cull" : "neither";
}

// Validation is left out, because it reads the same settings files and has its own opinion of them.
Stack unvalidated() { return {.validation = false}; }

std::string offered(const void* chain = nullptr) {
  Instance instance(unvalidated(), {.chain = chain});
  expectNoComplaint(instance);
  return offered(instance);
}

// VK_EXT_layer_settings with one list of strings.
class ApplicationSetting {
 public:
  ApplicationSetting(const char* key, std::vector<const char*> values,
                     const char* layer = "VK_LAYER_UNDERPASS_lowering")
      : values_(std::move(values)),
        setting_{layer, key, VK_LAYER_SETTING_TYPE_STRING_EXT,
                 static_cast<uint32_t>(values_.size()), values_.data()} {}

  const void* chain() const { return &info_; }

 private:
  std::vector<const char*> values_;
  VkLayerSettingEXT setting_;
  VkLayerSettingsCreateInfoEXT info_{VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, nullptr, 1,
                                     &setting_};
};

constexpr const char* kFile = "vk_layer_settings.txt";

TEST(Environment, SetsWhatIsEmulated) {
  struct Row {
    const char *name, *value, *expected;
  };
  for (const Row& row : {Row{"VK_UNDERPASS_EMULATE", "auto", "both"},
                         {"VK_UNDERPASS_EMULATE", "none", "neither"},
                         {"VK_UNDERPASS_EMULATE", "clip_distance", "both"},
                         {"VK_UNDERPASS_LOWERING_EMULATE", "none", "neither"},
                         {"VK_UNDERPASS_DISABLE", "clip_distance", "cull"},
                         {"VK_UNDERPASS_LOWERING_DISABLE", "cull_distance", "clip"},
                         {"VK_UNDERPASS_DISABLE", "clip_distance,cull_distance", "neither"},
                         {"VK_UNDERPASS_DISABLE", " Cull_Distance , CLIP_DISTANCE ", "neither"}}) {
    const ScopedVariable variable(row.name, row.value);
    EXPECT_EQ(offered(), row.expected) << row.name << "=" << row.value;
  }
}

TEST(Environment, DisableLeavesANativeFeatureOn) {
  const ScopedVariable disable("VK_UNDERPASS_DISABLE", "clip_distance,cull_distance");
  EXPECT_EQ(offered(Instance({.hide = "cull_distance"})), "clip");
}

TEST(Environment, EachInstanceKeepsItsOwnSettings) {
  const auto with = [](const char* disabled) {
    const ScopedVariable disable("VK_UNDERPASS_DISABLE", disabled);
    return std::make_unique<Device>();
  };
  auto first = with("clip_distance");
  const auto second = with("cull_distance");
  const auto third = with("");
  EXPECT_EQ(offered(first->instance()), "cull");
  first.reset();
  EXPECT_EQ(offered(second->instance()), "clip");
  EXPECT_EQ(offered(third->instance()), "both");
}

TEST(SettingsFile, IsTheFirstFound) {
  TemporaryFolder working;
  working.enter();
  working.write(kFile, "underpass_lowering.disable = clip_distance\n");
  EXPECT_EQ(offered(), "cull");

  const TemporaryFolder named;
  const std::string file = named.write(kFile, "underpass_lowering.disable = cull_distance\n");
  for (const std::string& path : {file, named.path()}) {
    const ScopedVariable variable("VK_LAYER_SETTINGS_PATH", path);
    EXPECT_EQ(offered(), "clip") << path;
  }

  const TemporaryFolder data;
  data.write(std::string("vulkan/settings.d/") + kFile, "underpass_lowering.log = error\n");
  const ScopedVariable variable("VK_LAYER_SETTINGS_PATH", file);
  const ScopedVariable home("XDG_DATA_HOME", data.path());
  EXPECT_EQ(offered(), "both");
}

TEST(SettingsFile, MayBeUntidy) {
  const TemporaryFolder folder;
  const ScopedVariable variable("VK_LAYER_SETTINGS_PATH", folder.path());
  for (const char* text : {
           "underpass_lowering.disable=clip_distance",
           "\xEF\xBB\xBFunderpass_lowering.disable = clip_distance\n",
           "\r\nunderpass_lowering.disable = clip_distance\r\n\r\n",
           " \tunderpass_lowering.disable \t= \tclip_distance \t\n",
           "underpass_lowering.disable\u00A0=\u00A0clip_distance,\u00A0clip_distance\u00A0\n",
           "Underpass_Lowering.DISABLE = Clip_Distance\n",
           "# underpass_lowering.emulate = none\nunderpass_lowering.disable = clip_distance # "
           "why\n",
           "underpass_lowering.disable = cull_distance\nunderpass_lowering.disable = "
           "clip_distance\n",
           "other_layer.emulate = none\nunderpass_lowering.disable = clip_distance\n",
       }) {
    folder.write(kFile, text);
    EXPECT_EQ(offered(), "cull") << text;
  }
}

Settings fromLine(const std::string& line) {
  RawSettings raw;
  addFromFileText(raw, "underpass_lowering." + line + "\r\n", "the file");
  return parseSettings(raw);
}

const std::map<std::string, std::string Settings::*> kPaths = {
    {"dump_dir", &Settings::dumpFolder},
    {"replace_dir", &Settings::replaceFolder},
    {"log_file", &Settings::logFile}};

TEST(SettingsFile, TakesPathsAsPeopleTypeThem) {
  const ScopedVariable home("HOME", "/home/a b");
  const std::map<std::string, std::string> meanings = {
      {R"("/a/C# game/dump")", "/a/C# game/dump"},
      {R"('/a/C# game/x=1'  # it's "mine")", "/a/C# game/x=1"},
      {R"("/a/it's #1"#why)", "/a/it's #1"},
      {R"("/a/b" # not "/a/c")", "/a/b"},
      {R"("/a/say "hi"/#2")", R"(/a/say "hi"/#2)"},
      {R"(" /a/b ")", " /a/b "},
      {"/a/my game/x=1 # or /b", "/a/my game/x=1"},
      {"/a/o'neil # it's his", "/a/o'neil"},
      {"\u00A0'/a/b\u00A0#1'\u00A0# why", "/a/b\u00A0#1"},
      {R"("" # none)", ""},
      {"~", "/home/a b"},
      {"~/dump", "/home/a b/dump"},
      {R"("~/C# game")", "/home/a b/C# game"},
      {"$HOME/dump", "/home/a b/dump"},
      {"${HOME}/dump", "/home/a b/dump"},
      {"~dump", "~dump"},
      {"./~/a~", "./~/a~"}};
  for (const auto& [key, path] : kPaths) {
    for (const auto& [typed, meant] : meanings) {
      const Settings settings = fromLine(std::string(key).append(" = ").append(typed));
      EXPECT_EQ(settings.*path, meant) << key << " = " << typed;
      EXPECT_EQ(settings.problems, std::vector<std::string>()) << typed;
    }
  }
}

TEST(SettingsFile, SaysWhatIsWrongWithAPath) {
  const ScopedVariable home("HOME", "");
  struct Row {
    const char *typed, *meant, *message;
  };
  for (const auto& [key, path] : kPaths) {
    for (const Row& row : {Row{"\"/a/b", "", "quote"},
                           {"'/a/b\"", "", "quote"},
                           {"\u201C/a/b\u201D", "", "quote"},
                           {"~/dump", "", "HOME"},
                           {"~root/dump", "", "home folder"},
                           {"/a/b#why", "/a/b", "in quotes"},
                           {"/a/C# game", "/a/C", "in quotes"},
                           {"/a/C# game/dump", "/a/C", "in quotes"}}) {
      const Settings settings = fromLine(key + " = " + row.typed);
      EXPECT_EQ(settings.*path, row.meant) << row.typed;
      ASSERT_EQ(settings.problems.size(), 1U) << row.typed;
      EXPECT_PRED2(contains, settings.problems[0], "the file line 1");
      EXPECT_PRED2(contains, settings.problems[0], row.message);
    }
  }
}

TEST(SettingsFile, TakesANameWithAHashInQuotes) {
  const ShaderIdentity shader[] = {{"0123456789abcdef", "vertex", "Sky #2"}};
  for (const char* typed : {"\"name:sky #2\"", "name:'sky #2', compute # why"}) {
    EXPECT_TRUE(fromLine(std::string("lower_filter = ") + typed).lowerFilter.selects(shader))
        << typed;
  }
}

TEST(Paths, StartAtHomeFromEverySource) {
  const TemporaryFolder home;
  const ScopedVariable homeVariable("HOME", home.path());
  const ScopedVariable bad("VK_UNDERPASS_EMULATE", "clipping");
  const auto expectLogIn = [&](const std::string& name, const void* chain = nullptr) {
    const Instance instance(unvalidated(), {.chain = chain});
    EXPECT_PRED2(contains, home.read(name), "clipping") << name;
  };
  expectLogIn("a #1", ApplicationSetting("log_file", {"~/a #1"}).chain());
  expectLogIn("a #2", ApplicationSetting("log_file", {"\"~/a #2\""}).chain());
  home.write(kFile, "underpass_lowering.log_file = \"~/b #1\"\n");
  const ScopedVariable file("VK_LAYER_SETTINGS_PATH", std::string("~/") + kFile);
  expectLogIn("b #1");
  const ScopedVariable variable("VK_UNDERPASS_LOG_FILE", "'~/c #1'");
  expectLogIn("c #1");
}

TEST(ApplicationSettings, TakeListsInEitherForm) {
  EXPECT_EQ(offered(ApplicationSetting("disable", {"clip_distance", "cull_distance"}).chain()),
            "neither");
  EXPECT_EQ(offered(ApplicationSetting("disable", {"clip_distance,cull_distance"}).chain()),
            "neither");
}

TEST(ApplicationSettings, ForOtherLayersAreIgnored) {
  EXPECT_EQ(offered(ApplicationSetting("emulate", {"none"}, "VK_LAYER_OTHER_layer").chain()),
            "both");
}

TEST(Precedence, IsEnvironmentThenFileThenApplication) {
  const ApplicationSetting application("disable", {"clip_distance", "cull_distance"});
  const TemporaryFolder folder;
  const ScopedVariable path("VK_LAYER_SETTINGS_PATH", folder.path());
  folder.write(kFile, "underpass_lowering.log = warning\n");
  EXPECT_EQ(offered(application.chain()), "neither") << "each key is looked up by itself";

  folder.write(kFile, "underpass_lowering.disable = clip_distance\n");
  EXPECT_EQ(offered(application.chain()), "cull");

  const ScopedVariable variable("VK_UNDERPASS_DISABLE", "cull_distance");
  EXPECT_EQ(offered(application.chain()), "clip");
}

TEST(BadSetting, IsIgnoredWithTheValidValuesListed) {
  const auto expectRefused = [](const char* name, const char* value,
                                std::initializer_list<const char*> parts) {
    const ScopedVariable variable(name, value);
    Instance instance;
    expectOneMessage(instance, kError, parts);
    EXPECT_EQ(offered(instance), "both");
  };
  expectRefused("VK_UNDERPASS_EMULATE", "clipping",
                {"clipping", "auto", "none", "clip_distance", "cull_distance"});
  expectRefused("VK_UNDERPASS_DISABLE", "everything",
                {"everything", "clip_distance", "cull_distance"});
  expectRefused("VK_UNDERPASS_LOG", "loud", {"loud", "error", "warning", "info", "debug"});
}

TEST(Log, GoesToStandardError) {
  const ScopedVariable bad("VK_UNDERPASS_EMULATE", "clipping");
  testing::internal::CaptureStderr();
  const Instance instance;
  EXPECT_PRED2(contains, testing::internal::GetCapturedStderr(), "underpass: error: ");
}

TEST(Log, GoesToTheFileInstead) {
  const TemporaryFolder folder;
  const ScopedVariable file("VK_UNDERPASS_LOG_FILE", folder.path() + "/My Log.txt");
  const ScopedVariable bad("VK_UNDERPASS_EMULATE", "clipping");
  testing::internal::CaptureStderr();
  Instance instance;
  EXPECT_FALSE(contains(testing::internal::GetCapturedStderr(), "underpass:"));
  const std::string text = expectOneMessage(instance, kError, {"clipping"});
  EXPECT_PRED2(contains, folder.read("My Log.txt"), "underpass: error: " + text + "\n");
}

TEST(Log, AFileThatCannotBeOpenedIsReported) {
  const TemporaryFolder folder;
  const ScopedVariable file("VK_UNDERPASS_LOG_FILE", folder.path() + "/missing/log.txt");
  testing::internal::CaptureStderr();
  const Instance instance;
  EXPECT_PRED2(contains, testing::internal::GetCapturedStderr(), "missing/log.txt");
  EXPECT_EQ(offered(instance), "both");
}

TEST(Log, IsSilentUnlessAskedForMore) {
  const auto logOf = [](const char* level) {
    const TemporaryFolder folder;
    const ScopedVariable file("VK_UNDERPASS_LOG_FILE", folder.path() + "/log.txt");
    const ScopedVariable log("VK_UNDERPASS_LOG", level);
    // This driver has nothing that is newer than any build, which would be worth a warning.
    const Device device({.play = "arm-g57-r49"});
    return folder.read("log.txt");
  };
  EXPECT_EQ(logOf(""), "");
  EXPECT_PRED2(contains, logOf("info"), "underpass: info: ");
}

}  // namespace
}  // namespace underpass::test
