#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "common/settings/settings.h"
#include "tests/fuzz/exercise.h"

namespace underpass::test {
namespace {

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(std::string("it is not true that ") + promise);
}

// Whatever was typed, the rest of the layer relies on these.
void check(const Settings& settings) {
  require(settings.clipPlanes.planes.empty() || passes::faultOf(settings.clipPlanes).empty(),
          "the planes can be applied");
  require(passes::faultOf(settings.lowerings).empty(), "the lowerings go together");
  require(std::ranges::all_of(settings.paintColour, [](float x) { return std::isfinite(x); }),
          "the colour is finite");
  for (const std::string& problem : settings.problems) {
    require(problem.size() < 1000, "each message is short");
  }
}

void applyFilters(const Settings& settings, std::string_view name) {
  const ShaderIdentity shaders[] = {{"0123456789abcdef", "vertex", std::string(name)},
                                    {"fedcba9876543210", "fragment", "Sky box"}};
  settings.lowerFilter.selects(shaders);
  settings.clipPlanesFilter.selects(shaders);
  settings.treated[passes::kPaint].selects(shaders);
}

}  // namespace

void exerciseSettings(std::string_view text) {
  RawSettings file;
  addFromFileText(file, text, "the file");
  // The other sources can hold what a line of the file cannot.
  RawSettings variables;
  for (const SettingDefinition& definition : settingDefinitions()) {
    variables.byKey[std::string(definition.key)] = {std::string(text), "a variable"};
  }
  for (const RawSettings* raw : {&file, &variables}) {
    const Settings settings = parseSettings(*raw);
    check(settings);
    applyFilters(settings, text.substr(text.size() / 2));
  }
}

}  // namespace underpass::test
