#pragma once

#include <CLI/CLI.hpp>

#include "common/settings/paths.h"
#include "common/text.h"
#include "tools/inspect/diff.h"
#include "tools/inspect/report.h"
#include "tools/inspect/show.h"
#include "tools/inspect/start_edit.h"
#include "tools/printable.h"

// Only main.cpp includes this, since CLI11 is slow to compile.
namespace underpass::tools {

inline constexpr int kDiffTrouble = 2;  // An exit status, since 1 says that shaders differ.

namespace inspect_arguments {

// The layer's own variables for a folder, in its order.
inline std::string fromEnvironment(const std::string& key) {
  for (const char* prefix : {"VK_UNDERPASS_LOWERING_", "VK_UNDERPASS_"}) {
    const char* value = std::getenv((prefix + key).c_str());
    if (value && !trim(value).empty()) return expandHome(unquote(value));
  }
  return {};
}

inline void addDump(CLI::App& command, std::string& dump) {
  dump = fromEnvironment("DUMP_DIR");
  command
      .add_option("-d,--dump,--dump-dir", dump,
                  "The dump that hashes are looked up in (default: $VK_UNDERPASS_DUMP_DIR)")
      ->transform(expandHome)
      ->type_name("DIR");
}

inline void addLanguage(CLI::App& command, const std::vector<std::string>& names,
                        const std::function<void(Language)>& choose) {
  auto chooseByName = [choose](const std::string& name) {
    choose(name == "glsl" ? Language::Glsl : name == "asm" ? Language::Assembly : Language::Ir);
  };
  command.add_option_function<std::string>("--as", chooseByName, "The language (default: glsl)")
      ->type_name("LANGUAGE")
      ->transform(CLI::IsMember(names, CLI::ignore_case));
}

// Failures quote dumps and shaders, so their messages are made printable.
inline void runPrintably(const std::function<void()>& work, int failureStatus = 1) {
  try {
    work();
  } catch (const std::exception& error) {
    tell(error.what());
    throw CLI::RuntimeError(failureStatus);
  }
}

inline void addShow(CLI::App& app) {
  const auto options = std::make_shared<ShowOptions>();
  CLI::App* show =
      app.add_subcommand("show", "Print a shader, or list a dump's pipelines and shaders.");
  show->add_option("what", options->target,
                   "A dump, a SPIR-V file, or the start of a shader's hash or a pipeline's id");
  addDump(*show, options->dump);
  addLanguage(*show, {"glsl", "asm", "ir"}, [options](Language as) { options->language = as; });
  show->add_flag("--json", options->json, "Print a dump or a pipeline as JSON");
  show->footer(
      "Examples:\n"
      "  underpass show dump\n"
      "  underpass show 3fa9 --dump dump --as asm");
  show->callback([options] {
    if (options->target.empty() && options->dump.empty()) {
      throw CLI::RequiredError("A dump, a file or a hash");
    }
    runPrintably([&] { runShow(*options); });
  });
}

inline void addDiff(CLI::App& app) {
  const auto options = std::make_shared<DiffOptions>();
  CLI::App* diff =
      app.add_subcommand("diff", "Compare two shaders, or one with what the driver got for it.");
  diff->add_option("first", options->first,
                   "A SPIR-V file, or the start of a shader's hash or a pipeline's id")
      ->required();
  diff->add_option("second", options->second, "A file or hash (default: what the driver got)");
  addDump(*diff, options->dump);
  addLanguage(*diff, {"glsl", "asm", "ir"}, [options](Language as) { options->language = as; });
  diff->add_option("-U,--unified", options->context, "Lines of context (default: 3)")
      ->type_name("N");
  diff->footer("The exit status is 0 if they are the same, 1 if they differ and 2 on trouble.");
  diff->callback([options] {
    bool differs = false;
    runPrintably([&] { differs = runDiff(*options); }, kDiffTrouble);
    if (differs) throw CLI::RuntimeError(1);
  });
}

inline void addEdit(CLI::App& app) {
  const auto options = std::make_shared<EditOptions>();
  CLI::App* edit = app.add_subcommand(
      "edit", "Put a dumped shader into the replace folder as text, and print its path.");
  edit->add_option("hash", options->shader, "The start of the shader's hash")->required();
  addDump(*edit, options->dump);
  options->replaceFolder = fromEnvironment("REPLACE_DIR");
  edit->add_option("--replace-dir", options->replaceFolder,
                   "The replace folder (default: $VK_UNDERPASS_REPLACE_DIR)")
      ->transform(expandHome)
      ->type_name("DIR");
  addLanguage(*edit, {"glsl", "asm"}, [options](Language as) { options->language = as; });
  edit->add_flag("-f,--force", options->force, "Discard an earlier edit of this shader");
  edit->footer(
      "Example:\n"
      "  $EDITOR \"$(underpass edit 3fa9 --dump dump --replace-dir edits)\"\n"
      "  underpass run --replace-dir edits -- APPLICATION\n"
      "Delete the file to go back to the original.");
  edit->callback([options] {
    if (options->dump.empty()) throw CLI::RequiredError("--dump");
    if (options->replaceFolder.empty()) throw CLI::RequiredError("--replace-dir");
    runPrintably([&] { runEdit(*options); });
  });
}

inline void addReport(CLI::App& app) {
  const auto options = std::make_shared<ReportOptions>();
  CLI::App* report = app.add_subcommand(
      "report", "Write one HTML page of a dump's pipelines, and their shaders before and after.");
  options->dump = fromEnvironment("DUMP_DIR");
  report->add_option("dump", options->dump, "The dump (default: $VK_UNDERPASS_DUMP_DIR)");
  report->add_option("-o,--output", options->output, "The page; - is standard output")
      ->type_name("FILE")
      ->capture_default_str();
  report->callback([options] {
    if (options->dump.empty()) throw CLI::RequiredError("A dump");
    runPrintably([&] { runReport(*options); });
  });
}

}  // namespace inspect_arguments

inline void addInspectCommands(CLI::App& app) {
  inspect_arguments::addShow(app);
  inspect_arguments::addDiff(app);
  inspect_arguments::addEdit(app);
  inspect_arguments::addReport(app);
}

}  // namespace underpass::tools
