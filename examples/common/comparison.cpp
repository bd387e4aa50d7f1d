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
  uint32_t size;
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
  Image image = comparison.draw(gpu->handle, size, route);
  return {std::move(image), gpu->name, instance.layerNotes()};
}

Drawing drawEmulated(const Comparison& comparison, uint32_t size) {
  // Where the driver lacks the feature, the layer steps in unasked.
  const bool isNative = Instance(Route::kNative).bestGpu(comparison.needs).has_value();
  setenv("VK_UNDERPASS_EMULATE", isNative ? comparison.emulate : "auto", 1);
  setenv("VK_UNDERPASS_LOG", "info", 1);
  // The messenger gets the same lines.
  setenv("VK_UNDERPASS_LOG_FILE", "/dev/null", 0);
  Drawing drawing = draw(comparison, Route::kThroughLayer, size);
  const auto isRewrite = [&](const std::string& note) {
    return note.starts_with(comparison.rewrite);
  };
  if (std::ranges::none_of(drawing.layerNotes, isRewrite)) {
    throw std::runtime_error(fmt::format("the layer rewrote nothing for {}", comparison.feature));
  }
  return drawing;
}

// Returns the percentage of pixels that differ.
double report(const Comparison& comparison, const Drawing& native, const Drawing& emulated) {
  fmt::print("Native {} on {}\nEmulated by Underpass on {}\n", comparison.feature, native.gpuName,
             emulated.gpuName);
  for (const std::string& note : emulated.layerNotes) fmt::print("  {}\n", note);
  if (native.gpuName != emulated.gpuName) {
    fmt::print("The native picture is another driver's, which may round differently.\n");
  }
  const size_t total = native.image.pixels.size();
  const size_t different = countDifferences(native.image, emulated.image, kRoundingSteps);
  const double percent = 100.0 * double(different) / double(total);
  fmt::print("{} of {} pixels differ ({:.3f}%); {} more differ only by rounding (up to {}/255)\n\n",
             different, total, percent,
             countDifferences(native.image, emulated.image, 0) - different, kRoundingSteps);
  return percent;
}

void run(const std::vector<Comparison>& comparisons, const Options& options) {
  std::vector<Drawing> natives;
  natives.reserve(comparisons.size());
  for (const Comparison& each : comparisons) {
    natives.push_back(draw(each, Route::kNative, options.size));
  }
  if (!options.driver.empty()) setenv("VK_DRIVER_FILES", options.driver.c_str(), 1);
  Image upper{0, options.size};
  Image lower = upper;
  double worst = 0;
  for (size_t i = 0; i < comparisons.size(); ++i) {
    const Drawing emulated = drawEmulated(comparisons[i], options.size);
    worst = std::max(worst, report(comparisons[i], natives[i], emulated));
    upper = sideBySide(upper, natives[i].image);
    lower = sideBySide(lower, emulated.image);
  }
  const bool isPair = comparisons.size() == 1;
  writePng(isPair ? sideBySide(upper, lower) : stacked(upper, lower), options.output);
  fmt::print("Wrote {}, with the native {}\n", options.output,
             isPair ? "picture on the left" : "pictures above");
  if (worst > options.maxPercent) throw std::runtime_error("too many pixels differ");
}

}  // namespace

int runComparisons(const std::vector<Comparison>& comparisons, const std::string& subject,
                   const std::string& defaultOutput, int argc, char** argv) try {
  Options options{.output = defaultOutput, .size = comparisons.size() == 1 ? 640U : 400U};
  CLI::App app("Draws " + subject + " natively and through Underpass.");
  app.option_defaults()->always_capture_default();
  app.add_option("-o,--output", options.output, "The PNG file to write");
  app.add_option("--driver", options.driver, "The manifest of the driver to emulate on")
      ->check(CLI::ExistingFile);
  app.add_option("--size", options.size, "Each picture's side in pixels")
      ->check(CLI::Range(16, 4096));
  app.add_option("--max-percent", options.maxPercent, "Fail if more of a picture's pixels differ")
      ->check(CLI::Range(0.0, 100.0));
  CLI11_PARSE(app, argc, argv);
  run(comparisons, options);
  return 0;
} catch (const std::exception& error) {
  std::fflush(stdout);
  std::fprintf(stderr, "%s: %s\n", std::filesystem::path(argv[0]).filename().c_str(), error.what());
  return 1;
}

}  // namespace underpass::examples
