#pragma once

#include <string>
#include <string_view>

// Paths as people type them where no shell helps.
namespace underpass {

bool namesPath(std::string_view key);

// Replaces a first component of ~, $HOME or ${HOME}, if HOME is set.
std::string expandHome(std::string_view path);

// Why a value cannot be the path that was meant. Empty if it can.
std::string faultOfPath(std::string_view path);

}  // namespace underpass
