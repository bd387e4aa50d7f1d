#pragma once

#include <CLI/CLI.hpp>

#include "common/settings/paths.h"
#include "tools/printable.h"
#include "tools/selftest/selftest.h"

// Only main.cpp includes this, since CLI11 is slow to compile.
namespace underpass::tools {

inline void addSelftestCommand(CLI::App& app) {
  const auto options = std::make_shared<SelftestOptions>();
  CLI::App* selftest = app.add_subcommand(
      "selftest", "Draw each emulated feature on this GPU, and check it against a reference.");
  selftest->add_option("-o,--output", options->page, "Write a page to attach to a bug report")
      ->transform(expandHome)
      ->type_name("FILE");
  selftest
      ->add_option("--gpu", options->gpu,
                   "Use this GPU, from 0 (default: the first that is hardware)")
      ->type_name("N");
  selftest->add_option("--only", options->features, "Draw only these features")
      ->type_name("FEATURE,...")
      ->delimiter(',')
      ->transform(CLI::IsMember(selftestFeatures(), CLI::ignore_case).description(""));
  selftest->add_option("--timeout", options->timeout, "How long one picture may take")
      ->type_name("SECONDS")
      ->capture_default_str()
      ->check(CLI::Range(1, 86400));
  selftest->footer(
      "A feature that the driver has is drawn with its emulation forced.\n"
      "The exit status is 1 if a picture differs or cannot be drawn.");
  selftest->callback([options] { throw CLI::RuntimeError(runSelftest(*options) ? 0 : 1); });
}

}  // namespace underpass::tools
