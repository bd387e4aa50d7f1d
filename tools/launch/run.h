#pragma once

#include "tools/launch/environment.h"
#include "tools/launch/process.h"

namespace underpass::tools {

struct Launch {
  SettingValues settings;
  Command command;
};

// Puts the layer and these settings into the environment, and compiles edited shaders.
void prepareLaunch(const SettingValues& settings);

// Becomes the application, so its exit status and signals need no passing on.
[[noreturn]] void runUnderLayer(const Launch& launch);

}  // namespace underpass::tools
