// The manifest, the sample file and the manual must agree with the layer's own tables.

#include <fstream>
#include <nlohmann/json.hpp>

#include "common/settings/settings.h"
#include "tests/layer/messages.h"

namespace underpass::test {
namespace {

std::string contentsOf(const std::string& path) {
  std::ifstream file(path);
  EXPECT_TRUE(file.good()) << path;
  return {std::istreambuf_iterator<char>(file), {}};
}

TEST(Manifest, HasTheVersionOfTheHeaders) {
  EXPECT_EQ(nlohmann::json::parse(contentsOf(LAYER_MANIFEST)).at("layer").at("api_version"),
            "1." + std::to_string(VK_API_VERSION_MINOR(VK_HEADER_VERSION_COMPLETE)) + "." +
                std::to_string(VK_HEADER_VERSION));
}

TEST(SettingDefinitions, MatchTheManifest) {
  const auto manifest = nlohmann::json::parse(contentsOf(LAYER_MANIFEST));
  const auto& described = manifest.at("layer").at("features").at("settings");
  const std::vector<SettingDefinition> definitions = settingDefinitions();
  ASSERT_EQ(described.size(), definitions.size());
  for (size_t i = 0; i < definitions.size(); ++i) {
    std::string variable = "VK_UNDERPASS_" + std::string(definitions[i].key);
    for (char& letter : variable) letter = static_cast<char>(std::toupper(letter));
    EXPECT_EQ(described[i].at("key").get<std::string>(), definitions[i].key);
    EXPECT_EQ(described[i].at("env").get<std::string>(), variable);
    std::vector<std::string> values;
    for (const auto& flag : described[i].value("flags", nlohmann::json::array())) {
      values.push_back(flag.at("key"));
    }
    EXPECT_EQ(values,
              std::vector<std::string>(definitions[i].values.begin(), definitions[i].values.end()));
  }
}

TEST(SettingDefinitions, MatchTheManual) {
  const std::string manual = contentsOf(SOURCE_FOLDER "/docs/settings.md");
  for (const SettingDefinition& definition : settingDefinitions()) {
    const size_t start = manual.find("\n| `" + std::string(definition.key) + "` |");
    ASSERT_NE(start, std::string::npos) << definition.key;
    const std::string row = manual.substr(start, manual.find('\n', start + 1) - start);
    for (const std::string_view value : definition.values) {
      EXPECT_PRED2(contains, row, "`" + std::string(value) + "`");
    }
  }
}

TEST(SettingDefinitions, MatchTheSampleFile) {
  RawSettings raw;
  addFromFileText(raw, contentsOf(SOURCE_FOLDER "/manifest/vk_layer_settings.txt"), "");
  EXPECT_EQ(raw.byKey.size(), settingDefinitions().size());
  EXPECT_TRUE(parseSettings(raw) == Settings{});
}

}  // namespace
}  // namespace underpass::test
