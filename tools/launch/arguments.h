#pragma once

#include <CLI/CLI.hpp>

#include <span>

#include "common/settings/paths.h"
#include "common/settings/settings.h"
#include "common/text.h"
#include "tools/launch/bisect.h"
#include "tools/launch/cure.h"
#include "tools/launch/doctor.h"
#include "tools/launch/run.h"
#include "tools/printable.h"

// Only main.cpp includes this, since CLI11 is slow to compile.
namespace underpass::tools {

using CommandLine = std::span<char* const>;

inline void addLaunchOptions(CLI::App& command) {
  const std::string about = "The program and its arguments, after --";
  command.add_option("command", about)->required()->expected(1, -1)->allow_extra_args();
  command.positionals_at_end();
  for (const SettingDefinition& setting : settingDefinitions()) {
    const std::string name = optionOf(setting.key);
    const std::string summary = std::string(setting.summary) +
                                (setting.values.empty() ? "" : ": ") + joinList(setting.values);
    CLI::Option* option = setting.isFlag
                              ? command.add_flag(name, summary)
                              : command.add_option(name, summary)
                                    ->type_name(namesPath(setting.key) ? "PATH" : "VALUE");
    option->group("The layer's settings");
    if (takesList(setting.key)) option->take_all();
  }
}

// CLI11 takes a flag's value only after "=". In `--dump-ir true -- app`, `true` is no program.
inline std::vector<std::string> withFlagValuesJoined(const CLI::App& app, CommandLine line) {
  std::vector<std::string> words(line.begin() + 1, line.end());
  if (words.empty() || (words[0] != "run" && words[0] != "bisect")) return words;
  const CLI::App& command = *app.get_subcommand(words[0]);
  for (auto word = words.begin() + 1;
       words.end() - word > 2 && word->starts_with('-') && *word != "--"; ++word) {
    const CLI::Option* option = command.get_option_no_throw(*word);
    if (!option) continue;
    if (option->get_items_expected_max() > 0) {
      ++word;
    } else if (truthOf(word[1]) && std::find(word, words.end(), "--") != words.end()) {
      *word += "=" + word[1];
      word = words.erase(word + 1) - 1;
    }
  }
  return words;
}

inline Launch parsedLaunch(const CLI::App& command, CommandLine line) {
  Launch launch;
  for (const SettingDefinition& setting : settingDefinitions()) {
    const CLI::results_t& values = command.get_option(optionOf(setting.key))->results();
    if (!values.empty()) {
      launch.settings[std::string(setting.key)] =
          takesList(setting.key) ? joinRepeated(setting.key, values) : values.back();
    }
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
void onLaunch(CLI::App& command, CommandLine line, const Action& action) {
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
      "An option that takes a list may be repeated.\n"
      "The exit status is the application's; 127 if it is not found, 126 if it cannot start.\n\n"
      "Example: underpass run --dump-dir dump --paint fragment -- vkcube");
  onLaunch(*run, line, [](const Launch& launch) -> int { runUnderLayer(launch); });
}

inline void addDoctor(CLI::App& app) {
  CLI::App* doctor = app.add_subcommand(
      "doctor", "Show what DXVK and Zink get on each GPU, and what the layer would emulate.");
  const CLI::Option* json = doctor->add_flag("--json")->description("Print JSON");
  doctor->footer(
      "It takes the settings from the environment and the settings file, as the layer does.\n"
      "The exit status is 1 if the layer does not load or a setting is wrong.");
  doctor->callback([json] { throw CLI::RuntimeError(runDoctor(json->count() > 0) ? 0 : 1); });
}

inline void addBisect(CLI::App& app, CommandLine line) {
  const auto options = std::make_shared<BisectOptions>();
  CLI::App* bisect = app.add_subcommand(
      "bisect", "Find the one shader whose skipping, workaround or lowering makes a bad run good.");
  bisect->add_option("--try", options->cures, "What to try on shaders; skip by default")
      ->type_name("CURE,...")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(cureNames()).description(""));
  CLI::Option* test =
      bisect
          ->add_option("--test", options->test, "A shell command that judges runs that exit with 0")
          ->type_name("COMMAND");
  bisect->add_flag("--ask", options->ask, "Ask whether each run was good")->excludes(test);
  bisect
      ->add_option("--timeout", options->timeout,
                   "Kill a run that takes longer, and count it as bad")
      ->type_name("SECONDS")
      ->check(CLI::Range(1, 86400));
  bisect->add_option("--dump", options->dump, "Take the shaders from this dump, and save a run")
      ->transform(expandHome)
      ->type_name("FOLDER");
  bisect->add_flag("--json", options->json, "Print the result as JSON");
  std::string cures;
  for (const std::string& name : cureNames()) cures += "\n  " + name;
  bisect->footer(
      "A run is good if it exits with 0, cannot be judged with 125, and is bad with any other\n"
      "status or a signal. If the first run exits with 0 on a terminal, you are asked instead.\n"
      "The exit status is 0 if a shader is found, and otherwise 1.\n\n"
      "Cures:" +
      cures +
      "\n\nExamples:\n"
      "  underpass bisect -- ./crashing-game\n"
      "  underpass bisect --try zero_variables --ask -- ./game\n"
      "  underpass bisect --try drop_relaxed_precision --test 'cmp out.png good.png' -- ./render");
  onLaunch(*bisect, line,
           [options](const Launch& launch) { return runBisect(launch, *options) ? 0 : 1; });
}

inline void addLaunchCommands(CLI::App& app, CommandLine line) {
  addRun(app, line);
  addDoctor(app);
  addBisect(app, line);
}

}  // namespace underpass::tools
