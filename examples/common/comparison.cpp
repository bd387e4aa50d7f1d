#include "examples/common/comparison.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <filesystem>

namespace underpass::examples {
namespace {

// Native clipping makes new vertices, which moves interpolated colours by a rounding step or two.
constexpr int kRoundingSteps = 2;

struct Options {
  std::string output;
  std::string driver;
  uint32_t size = 640;
  double maxPercent = 100;
};

struct Drawing {
  Image image;
  std::string gpuName;
  std::vector<std::string> layerNotes;
};

Drawing draw(const Comparison& comparison, Route route, uint32_t size) {
  const Instance instance(route);
  const std::optional<Gpu> gpu = instance.bestGpu(comparison.needs);
  if (!gpu) {
    throw std::runtime_error(fmt::format(
        "no device has {}{}", comparison.feature,
        route == Route::kNative ? ": install lavapipe" : " under the layer: ask underpass doctor"));
  }
  Image image = comparison.draw(gpu->handle, size);
  return {std::move(image), gpu->name, instance.layerNotes()};
}

void run(const Comparison& comparison, const Options& options) {
  const Drawing native = draw(comparison, Route::kNative, options.size);
  fmt::print("Left:  native {} on {}\n", comparison.feature, native.gpuName);

  if (!options.driver.empty()) setenv("VK_DRIVER_FILES", options.driver.c_str(), 1);
  // Where the driver lacks the feature, the layer steps in unasked.
  if (Instance(Route::kNative).bestGpu(comparison.needs)) {
    setenv("VK_UNDERPASS_EMULATE", comparison.emulate, 1);
  }
  setenv("VK_UNDERPASS_LOG", "info", 1);
  // The messenger gets the same lines.
  setenv("VK_UNDERPASS_LOG_FILE", "/dev/null", 0);
  const Drawing emulated = draw(comparison, Route::kThroughLayer, options.size);
  fmt::print("Right: emulated by Underpass on {}\n", emulated.gpuName);
  for (const std::string& note : emulated.layerNotes) fmt::print("  {}\n", note);
  if (native.gpuName != emulated.gpuName) {
    fmt::print("The left picture is another driver's, which may round differently.\n");
  }

  const size_t total = native.image.pixels.size();
  const size_t different = countDifferences(native.image, emulated.image, kRoundingSteps);
  const double percent = 100.0 * double(different) / double(total);
  fmt::print("{} of {} pixels differ ({:.3f}%); {} more differ only by rounding (up to {}/255)\n",
             different, total, percent,
             countDifferences(native.image, emulated.image, 0) - different, kRoundingSteps);
  writePng(sideBySide(native.image, emulated.image), options.output);
  fmt::print("Wrote {}\n", options.output);

  const auto isRewrite = [&](const std::string& note) {
    return note.starts_with(comparison.rewrite);
  };
  if (std::ranges::none_of(emulated.layerNotes, isRewrite)) {
    throw std::runtime_error("the layer rewrote nothing");
  }
  if (percent > options.maxPercent) throw std::runtime_error("too many pixels differ");
}

}  // namespace

int runComparison(const Comparison& comparison, int argc, char** argv) try {
  Options options{.output = comparison.output};
  CLI::App app("Draws " + comparison.subject + " natively (left) and through Underpass (right).");
  app.option_defaults()->always_capture_default();
  app.add_option("-o,--output", options.output, "The PNG file to write");
  app.add_option("--driver", options.driver, "The manifest of the right picture's driver")
      ->check(CLI::ExistingFile);
  app.add_option("--size", options.size, "Each picture's side in pixels")
      ->check(CLI::Range(16, 4096));
  app.add_option("--max-percent", options.maxPercent, "Fail if more of the pixels differ")
      ->check(CLI::Range(0.0, 100.0));
  CLI11_PARSE(app, argc, argv);
  run(comparison, options);
  return 0;
} catch (const std::exception& error) {
  std::fflush(stdout);
  std::fprintf(stderr, "%s: %s\n", std::filesystem::path(argv[0]).filename().c_str(), error.what());
  return 1;
}

}  // namespace underpass::examples
