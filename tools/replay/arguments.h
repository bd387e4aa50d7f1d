#pragma once

#include <CLI/CLI.hpp>

#include "tools/replay/replay.h"

// Only main.cpp includes this, since CLI11 is slow to compile.
namespace underpass::tools {

inline void addReplayCommand(CLI::App& app) {
  const auto options = std::make_shared<ReplayOptions>();
  CLI::App* replay = app.add_subcommand(
      "replay", "Create a dumped pipeline on the driver again, without the application.");
  replay->footer(
      "Exits with 0 if the driver creates the pipeline. If the driver crashes, so does this.");
  replay->add_option("dump", options->dump, "A dump folder")->required();
  CLI::Option* pipeline = replay->add_option(
      "pipeline", options->pipeline,
      "The start of its id, or of a shader's hash. By default, the one that was left compiling");
  CLI::Option* all = replay->add_flag("--all", options->all, "Replay every pipeline");
  all->excludes(pipeline);
  CLI::Option* gpu =
      replay->add_option("--gpu", options->gpu, "Use this GPU, from 0, and not the dump's own")
          ->type_name("N");
  CLI::Option* drop = replay->add_flag("--drop-missing", options->dropMissing,
                                       "Go on without extensions and features that the GPU lacks");
  CLI::Option* keep = replay->add_flag("--keep-layer", options->keepLayer,
                                       "Leave Underpass's layer on, if the environment enables it");
  replay
      ->add_option("--export", options->exportFolder,
                   "Write a dump of just this pipeline, and do not replay it")
      ->type_name("DIR")
      ->excludes(all, gpu, drop, keep);
  replay->callback([options] { runReplay(*options); });
}

}  // namespace underpass::tools
