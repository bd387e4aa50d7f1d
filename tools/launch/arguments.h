#pragma once

#include <CLI/CLI.hpp>

#include <span>

#include "layer/settings/settings.h"
#include "layer/settings/text.h"
#include "tools/inspect/printable.h"
#include "tools/launch/run.h"


// Only main.cpp includes this, since CLI11 is slow to compile.
namespace underpass::tools {

using CommandLine = std::span<char* const>;

inline void addLaunchOptions(CLI::App& command) {
  const std::string about = "The program and its arguments, after --";
  command.add_option("command", about)->required()->expected(1, -1)->allow_extra_args();
  command.positionals_at_end();
  for (const layer::SettingDefinition& setting : layer::settingDefinitions()) {
    const std::string name = optionOf(setting.key);
    const std::string summary = std::string(setting.summary) +
                                (setting.values.empty() ? "" : ": ") +
                                layer::joinList(setting.values);
    CLI::Option* option = setting.isFlag ? command.add_flag(name, summary)
                                         : command.add_option(name, summary)
                                               ->type_name(namesPath(setting.key) ? "PATH" : "VALUE");
    option->group("The layer's settings");
  }
}

inline Launch parsedLaunch(const CLI::App& command, CommandLine line) {
  Launch launch;
  for (const layer::SettingDefinition& setting : layer::settingDefinitions()) {
    const CLI::results_t& values = command.get_option(optionOf(setting.key))->results();
    if (!values.empty()) launch.settings[std::string(setting.key)] = values.back();
  }
  if (const std::vector<std::string> problems = problemsWith(launch.settings); !problems.empty()) {
    throw CLI::ValidationError(printableName(problems[0]));
  }
  // From the line itself, since CLI11 takes an argument such as [a,b] apart.
  const CommandLine words =
      line.last(std::ranges::count(command.parse_order(), command.get_option("command")));
  launch.command.assign(words.begin(), words.end());
  return launch;
}

// `action` returns the exit status.
template <class Action>
void onLaunch(CLI::App& command, CommandLine line, Action action) {
  addLaunchOptions(command);
  command.callback([&command, line, action] {
    try {
      throw CLI::RuntimeError(action(parsedLaunch(command, line)));
    } catch (const CannotStart& failure) {
      tell(failure.what());
      throw CLI::RuntimeError(failure.status);
    }
  });
}

inline void addRun(CLI::App& app, CommandLine line) {
  CLI::App* run = app.add_subcommand("run", "Run an application under the layer.");
  run->footer(
      "A filter is a list of: all, the start of a hash, HASH..HASH, a stage, name:PATTERN.\n"
      "The exit status is the application's; 127 if it is not found, 126 if it cannot start.\n\n"
      "Example: underpass run --dump-dir dump --paint fragment -- vkcube");
  onLaunch(*run, line, [](const Launch& launch) -> int { runUnderLayer(launch); });
}

inline void addLaunchCommands(CLI::App& app, CommandLine line) { addRun(app, line); }

}  // namespace underpass::tools
