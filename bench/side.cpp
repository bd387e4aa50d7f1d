#include "bench/side.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "bench/shaders.h"

namespace underpass::bench {
namespace {

using namespace examples;

Route routeFor(const char* emulate) {
  if (!emulate) return Route::kNative;
  setenv("VK_UNDERPASS_EMULATE", emulate, 1);
  return Route::kThroughLayer;
}

// Processor time says nothing of a real GPU's work.
Device openSoftware(const Instance& instance) {
  const std::optional<Gpu> gpu = instance.bestGpu();
  if (!gpu || !(gpu->name.starts_with("llvmpipe") || gpu->name.starts_with("SwiftShader"))) {
    throw std::runtime_error("lavapipe must be the only driver: use scripts/bench");
  }
  VkPhysicalDeviceFeatures features;
  vkGetPhysicalDeviceFeatures(gpu->handle, &features);
  features.robustBufferAccess = VK_FALSE;
  return {gpu->handle, features};
}

}  // namespace

Side::Side(const char* emulate) : instance(routeFor(emulate)), device(openSoftware(instance)) {}

void printRow(const std::string& name, double baselineSeconds, double layeredSeconds) {
  std::printf("%-62s baseline %8.3f ms, layer %8.3f ms: %.3fx\n", name.c_str(),
              baselineSeconds * 1e3, layeredSeconds * 1e3, layeredSeconds / baselineSeconds);
}

void compare(const std::string& name, const Work& baseline, const Work& layered) {
  const std::vector<double> seconds = bestSeconds({baseline, layered});
  printRow(name, seconds[0], seconds[1]);
}

Painter::Painter(const char* emulate, const Frame& frame)
    : indicesPerDraw(uint32_t(frame.mesh.indices.size()) / frame.draws),
      side_(emulate),
      target_(side_.device, frame.extent, frame.samples),
      pipeline_(side_.device, target_, frame.program, frame.mesh, frame.uniforms),
      draws_(frame.draws),
      passes_(frame.passes) {}

void Painter::draw() {
  side_.device.run([&](VkCommandBuffer commands) {
    for (uint32_t pass = 0, next = 0; pass < passes_; ++pass) {
      target_.recordPass(commands, {}, [&](VkCommandBuffer) {
        pipeline_.bind(commands);
        for (uint32_t i = 0; i < draws_ / passes_; ++i) {
          pipeline_.draw(commands, {next++ * indicesPerDraw, indicesPerDraw}, bytesOf(kIdentity));
        }
      });
    }
  });
}

void compareFrame(const std::string& name, Painter& baseline, Painter& layered) {
  // The driver compiles at the first draw.
  baseline.draw();
  layered.draw();
  const Image expected = baseline.read();
  const size_t total = expected.pixels.size();
  const size_t empty = std::ranges::count(expected.pixels, Image::Pixel{});
  constexpr int kRoundingSteps = 2;
  if (empty == total || countDifferences(expected, layered.read(), kRoundingSteps) > total / 5000) {
    throw std::runtime_error(name + ": the pictures differ, or are empty");
  }
  compare(
      name + " (" + std::to_string((100 * empty + total / 2) / total) + "% empty)",
      [&] { baseline.draw(); }, [&] { layered.draw(); });
}

void compareFrame(const std::string& name, const char* emulate, const Frame& frame) {
  Painter native(nullptr, frame);
  Painter layered(emulate, frame);
  compareFrame(name, native, layered);
}

}  // namespace underpass::bench
