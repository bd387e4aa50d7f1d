#include "bench/side.h"

#include <malloc.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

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
Device openLavapipe(const Instance& instance) {
  const std::optional<Gpu> gpu = instance.bestGpu();
  if (!gpu || !gpu->name.starts_with("llvmpipe")) {
    throw std::runtime_error("lavapipe must be the only driver: use scripts/bench");
  }
  VkPhysicalDeviceFeatures features;
  vkGetPhysicalDeviceFeatures(gpu->handle, &features);
  features.robustBufferAccess = VK_FALSE;
  return {gpu->handle, features};
}

struct Painter {
  Painter(const char* emulate, const Frame& frame)
      : side(emulate),
        target(side.device, {1280, 720}, frame.samples),
        pipeline(side.device, target, frame.program, frame.mesh, frame.uniforms),
        draws(frame.draws),
        indicesPerDraw(uint32_t(frame.mesh.indices.size()) / draws) {}

  void draw() {
    target.draw({}, [&](VkCommandBuffer commands) {
      pipeline.bind(commands);
      for (uint32_t i = 0; i < draws; ++i) {
        pipeline.draw(commands, {i * indicesPerDraw, indicesPerDraw}, bytesOf(kIdentity));
      }
    });
  }

  Side side;
  Target target;
  MeshPipeline pipeline;
  uint32_t draws;
  uint32_t indicesPerDraw;
};

}  // namespace

Side::Side(const char* emulate) : instance(routeFor(emulate)), device(openLavapipe(instance)) {}

void compare(const std::string& name, const Work& native, const Work& layered) {
  const std::vector<double> seconds = bestSeconds({native, layered});
  std::printf("%-58s native %7.3f ms, layer %7.3f ms: %.3fx\n", name.c_str(), seconds[0] * 1e3,
              seconds[1] * 1e3, seconds[1] / seconds[0]);
}

void compareFrame(const std::string& name, const char* emulate, const Frame& frame) {
  Painter native(nullptr, frame);
  Painter layered(emulate, frame);
  // The driver compiles at the first draw.
  native.draw();
  layered.draw();
  const Image expected = native.target.read();
  const size_t total = expected.pixels.size();
  const size_t empty = std::ranges::count(expected.pixels, Image::Pixel{});
  constexpr int kRoundingSteps = 2;
  if (empty == total ||
      countDifferences(expected, layered.target.read(), kRoundingSteps) > total / 5000) {
    throw std::runtime_error(name + ": the pictures differ, or are empty");
  }
  compare(
      name + " (" + std::to_string((100 * empty + total / 2) / total) + "% empty)",
      [&] { native.draw(); }, [&] { layered.draw(); });
}

Cost costOfFrame(const char* emulate, const Frame& frame) {
  Painter painter(emulate, frame);
  const uint32_t all = std::exchange(painter.indicesPerDraw, frame.program.patchSize);
  painter.draw();
  malloc_trim(0);
  const double before = residentBytes();
  painter.indicesPerDraw = all;
  painter.draw();
  malloc_trim(0);
  const double bytes = residentBytes() - before;
  return {bestSeconds({[&] { painter.draw(); }})[0], bytes};
}

}  // namespace underpass::bench
