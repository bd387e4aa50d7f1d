#pragma once

#include <string>
#include <vector>

#include "tools/launch/environment.h"

namespace underpass::tools {

// Skipping, the workarounds, the lowerings and the features that can be forced on chosen pipelines.
std::vector<std::string> cureNames();

// What bisect tries on shaders: one or more of cureNames(), on top of the user's settings.
class Cure {
 public:
  // Fails if the settings in force would hide its effect, or be changed by it.
  explicit Cure(const std::vector<std::string>& names);

  // The settings that give it to the shaders that `filter` chooses.
  SettingValues appliedTo(const std::string& filter) const;

  bool skips() const { return filters_.contains("skip"); }
  // Otherwise it treats each shader by itself.
  bool takesWholePipelines() const { return skips() || !switches_.empty(); }

 private:
  SettingValues switches_;
  SettingValues filters_;  // What the user has chosen already.
};

}  // namespace underpass::tools
