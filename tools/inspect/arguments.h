#pragma once

#include <CLI/CLI.hpp>

// Only main.cpp includes this, since CLI11 is slow to compile.
namespace underpass::tools {

inline void addInspectCommands(CLI::App& /*app*/) {}

}  // namespace underpass::tools
