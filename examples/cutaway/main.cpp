// Draws a cut-away planet natively and through the layer, and compares the two pictures.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>

#include "examples/common/instance.h"
#include "examples/cutaway/planet.h"

namespace underpass::examples {
namespace {

// Native clipping makes new vertices, which moves interpolated colours by a rounding step or two.
constexpr int kRoundingSteps = 2;

struct Options {
  std::string output = "demo.png";
  uint32_t size = 640;
  double maxPercent = 100;
};

struct Drawing {
  Image image;
  std::string gpuName;
  std::vector<std::string> layerNotes;
};

Drawing draw(Route route, uint32_t size) {
  const Instance instance(route);
  const std::optional<Gpu> gpu = instance.bestGpu();
  if (!gpu) throw std::runtime_error("no device has clip and cull distances: install lavapipe");
  Image image = drawPlanet(gpu->handle, size);
  return {std::move(image), gpu->name, instance.layerNotes()};
}

void run(const Options& options) {
  const Drawing native = draw(Route::kNative, options.size);
  fmt::print("Left:  native clipping on {}\n", native.gpuName);

  setenv("VK_UNDERPASS_EMULATE", "clip_distance,cull_distance", 1);
  setenv("VK_UNDERPASS_LOG", "info", 1);
  // The messenger gets the same lines.
  setenv("VK_UNDERPASS_LOG_FILE", "/dev/null", 0);
  const Drawing emulated = draw(Route::kThroughLayer, options.size);
  fmt::print("Right: emulated by Underpass on {}\n", emulated.gpuName);
  for (const std::string& note : emulated.layerNotes) fmt::print("  {}\n", note);
  if (native.gpuName != emulated.gpuName) {
    fmt::print("{} cannot clip and cull by itself, so the left picture is another driver's.\n",
               emulated.gpuName);
  }

  const size_t total = native.image.pixels.size();
  const size_t different = countDifferences(native.image, emulated.image, kRoundingSteps);
  const double percent = 100.0 * double(different) / double(total);
  fmt::print("{} of {} pixels differ ({:.3f}%); {} more differ only by rounding (up to {}/255)\n",
             different, total, percent,
             countDifferences(native.image, emulated.image, 0) - different, kRoundingSteps);
  writePng(sideBySide(native.image, emulated.image), options.output);
  fmt::print("Wrote {}\n", options.output);

  const auto isRewrite = [](const std::string& note) { return note.starts_with("rewrote"); };
  if (std::ranges::none_of(emulated.layerNotes, isRewrite)) {
    throw std::runtime_error("the layer rewrote nothing");
  }
  if (percent > options.maxPercent) throw std::runtime_error("too many pixels differ");
}

}  // namespace
}  // namespace underpass::examples

int main(int argc, char** argv) try {
  underpass::examples::Options options;
  CLI::App app("Draws a cut-away planet natively (left) and through Underpass (right).");
  app.option_defaults()->always_capture_default();
  app.add_option("-o,--output", options.output, "The PNG file to write");
  app.add_option("--size", options.size, "Each picture's side in pixels")
      ->check(CLI::Range(16, 4096));
  app.add_option("--max-percent", options.maxPercent, "Fail if more of the pixels differ")
      ->check(CLI::Range(0.0, 100.0));
  CLI11_PARSE(app, argc, argv);
  underpass::examples::run(options);
  return 0;
} catch (const std::exception& error) {
  std::fflush(stdout);
  std::fprintf(stderr, "cutaway: %s\n", error.what());
  return 1;
}
