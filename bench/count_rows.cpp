// What the layer adds to each frame, as the test driver counts it. A tiler pays most for these.

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>

#include "bench/rows.h"
#include "bench/stage_scenes.h"
#include "tests/support/test_driver/journal.h"

namespace underpass::bench {

void countRows() {
  void* driver = dlopen(TEST_DRIVER_LIBRARY, RTLD_NOW);
  const char* given = std::getenv("VK_LAYER_PATH");
  if (!driver || !given) throw std::runtime_error("the test driver is missing: use scripts/bench");
  test::Journal& journal =
      *reinterpret_cast<test::StartJournal>(dlsym(driver, test::kStartJournalSymbol))();
  const std::string path = given;
  setenv("VK_LAYER_PATH", (path + ":" TEST_DRIVER_FOLDER).c_str(), 1);
  setenv("VK_INSTANCE_LAYERS", "VK_LAYER_UNDERPASS_lowering:VK_LAYER_UNDERPASS_test_driver", 1);

  constexpr const char* kRow = "{:50} {:>10} {:>8} {:>6} {:>6} {:>12}\n";
  fmt::print(kRow, "added to a frame", "dispatches", "barriers", "splits", "stalls",
             "scratch, KiB");
  for (const StageScene& scene : allScenes()) {
    const Frame frame = scene.frame(1);
    Painter painter(scene.emulate, frame);
    journal = {};
    painter.draw();
    fmt::print(kRow, scene.name, journal.dispatches, journal.barriers,
               journal.passes - int(frame.passes), journal.fenceWaits, journal.scratchBytes >> 10);
  }
  unsetenv("VK_INSTANCE_LAYERS");
  setenv("VK_LAYER_PATH", path.c_str(), 1);
}

}  // namespace underpass::bench
