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
  if (!driver) throw std::runtime_error("the test driver is missing: use scripts/bench");
  test::Journal& journal =
      *reinterpret_cast<test::StartJournal>(dlsym(driver, test::kStartJournalSymbol))();
  const PlayedDriver counting;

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
}

}  // namespace underpass::bench
