// Frames with emulated stages.

#include <fmt/format.h>

#include "bench/rows.h"
#include "bench/stage_scenes.h"

namespace underpass::bench {
namespace {

void rowsOf(std::string_view emulate) {
  const auto drawOf = [](const Side& side) {
    return vkGetDeviceProcAddr(side.device.handle(), "vkCmdDrawIndexed");
  };
  // Or every row would compare the native stage with itself.
  if (const Side native, layered(kGeometry); drawOf(native) == drawOf(layered)) {
    throw std::runtime_error("the layer does not emulate stages");
  }
  for (const StageScene& scene : stageScenes()) {
    if (scene.emulate == emulate) compareFrame(scene.name, scene.emulate, scene.frame(1));
  }
}

}  // namespace

void geometryRows() { rowsOf(kGeometry); }
void tessellationRows() { rowsOf(kTessellation); }

void featureRows() {
  for (const StageScene& scene : featureScenes())
    compareFrame(scene.name, scene.emulate, scene.frame(1));
}

void growthRows() {
  for (const StageScene& scene : allScenes()) {
    if (!scene.grows) continue;
    Painter painters[] = {{scene.emulate, scene.frame(1)}, {scene.emulate, scene.frame(10)}};
    double bytes[2]{};
    for (size_t i = 0; i < 2; ++i) {
      Painter(scene.emulate, leastFrame(scene.emulate)).draw();  // Loads the compiler.
      bytes[i] = peakBytes([&] { painters[i].draw(); });
    }
    const std::vector<double> seconds =
        bestSeconds({[&] { painters[0].draw(); }, [&] { painters[1].draw(); }});
    fmt::print("{:50} at ten times: {:4.1f}x the time; peak {:5.1f} MB, then {:5.1f} MB\n",
               scene.name, seconds[1] / seconds[0], bytes[0] / 1e6, bytes[1] / 1e6);
  }
}

}  // namespace underpass::bench
