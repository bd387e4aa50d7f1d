#include <CLI/CLI.hpp>

#include <cstdio>

#include "tools/info.h"
#include "tools/opt.h"

namespace underpass::tools {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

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
  CLI::App app("Underpass rewrites shaders to give Vulkan drivers what they lack.", "underpass");
  app.set_version_flag("--version", UNDERPASS_VERSION);
  app.require_subcommand(1);
  OptOptions opt;
  addOpt(app, opt);
  InfoOptions info;
  addInfo(app, info);
  try {
    app.parse(argc, argv);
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
