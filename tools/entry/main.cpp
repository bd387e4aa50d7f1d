#include <CLI/CLI.hpp>

#include <cstdio>

#include "common/text.h"
#include "tools/info.h"
#include "tools/inspect/arguments.h"
#include "tools/launch/arguments.h"
#include "tools/opt.h"
#include "tools/out_of_memory.h"
#include "tools/replay/arguments.h"
#include "tools/selftest/arguments.h"

namespace underpass::tools {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

std::string tidied(const std::string& text) { return lowerCase(trim(text)); }

void addLowerings(CLI::App& opt, LowerOptions& options) {
  opt.option_defaults()->group("Lowerings");
  opt.add_option("--lower", options.lowerings, "Run these lowerings")
      ->type_name("NAME,...")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(tidied)
      ->check(CLI::IsMember(loweringNames()));
  opt.add_option("--entry", options.entry, "Keep and lower only this entry point")
      ->type_name("[STAGE:]NAME");
  CLI::Option* planes = opt.add_option("--clip-planes", options.planes, "Add up to 8 clip planes")
                            ->type_name("A,B,C,D,...")
                            ->multi_option_policy(CLI::MultiOptionPolicy::Join);
  opt.add_option("--clip-mask", options.mask, "The planes to enable, or the distances to test")
      ->type_name("MASK");
  CLI::Option* vertex = opt.add_option("--clip-vertex", options.clipVertex,
                                       "The output that planes apply to, in place of Position")
                            ->type_name("LOCATION|NAME")
                            ->needs(planes);
  opt.add_flag("--keep-clip-vertex", options.keepClipVertex, "A later stage reads that output")
      ->needs(vertex);
  opt.add_flag("--append-planes", options.appendPlanes,
               "Put the planes after the shader's own clip distances")
      ->needs(planes);
  opt.add_option("--patch-vertices", options.patchVertices,
                 "The size of the patches that the shader receives")
      ->type_name("N|dynamic")
      ->transform(tidied);
  opt.add_option("--location", options.location, "The first of the two packed varyings")
      ->capture_default_str();
  opt.add_option("--samples", options.samples, "The sample count that distances are tested for")
      ->capture_default_str()
      ->check(CLI::IsMember({1, 2, 4, 8, 16}));
}

void addOpt(CLI::App& app, OptOptions& options) {
  CLI::App* opt = app.add_subcommand(
      "opt", "Take a SPIR-V module through the IR. With no pass named, nothing changes.");
  opt->add_option("input", options.input, "A SPIR-V file, or - for standard input")->required();
  opt->add_option("-o,--output", options.output, "Where to write SPIR-V; - is standard output");
  opt->add_option("--specialize", options.specialization, "Set specialization constants' values")
      ->type_name("ID=VALUE,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  opt->add_flag("--simplify", options.simplify,
                "Fix specialization constants, promote variables, fold and remove dead code");
  opt->add_flag("--validate", options.validate, "Check the result with SPIRV-Tools");
  opt->add_flag("--print", options.print, "Print the resulting IR");
  addLowerings(*opt, options.lower);
  opt->callback([&options] {
    if (options.output.empty() && !options.print && !options.validate) {
      throw CLI::RequiredError("One of --output, --print and --validate");
    }
    runOpt(options);
  });
}

void addInfo(CLI::App& app, InfoOptions& options) {
  CLI::App* info = app.add_subcommand(
      "info", "Describe a module's entry points, and count what its geometry shaders emit.");
  info->add_option("input", options.input, "A SPIR-V file, or - for standard input")->required();
  info->add_option("--specialize", options.specialization, "Set specialization constants' values")
      ->type_name("ID=VALUE,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  info->add_flag("--json", options.json, "Print JSON");
  info->callback([&options] { runInfo(options); });
}

int run(int argc, char** argv) {
  exitWhenOutOfMemory(argc > 1 && std::string_view(argv[1]) == "diff" ? kDiffTrouble : kFailed);
  CLI::App app("Underpass rewrites shaders to give Vulkan drivers what they lack.", "underpass");
  app.set_version_flag("--version", UNDERPASS_VERSION);
  app.require_subcommand(1);
  addLaunchCommands(app, {argv, argv + argc});
  addSelftestCommand(app);
  addInspectCommands(app);
  addReplayCommand(app);
  OptOptions opt;
  addOpt(app, opt);
  InfoOptions info;
  addInfo(app, info);
  try {
    std::vector<std::string> words = withFlagValuesJoined(app, {argv, argv + argc});
    std::ranges::reverse(words);  // As CLI11 takes them.
    app.parse(words);
  } catch (const CLI::RuntimeError& ending) {
    return ending.get_exit_code();  // A command's own exit status.
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsage;
  }
  return 0;
}

}  // namespace
}  // namespace underpass::tools

int main(int argc, char** argv) {
  try {
    return underpass::tools::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "underpass: %s\n", error.what());
    return underpass::tools::kFailed;
  }
}
