// Creating and destroying pipelines, their modules included.

#include <cstdio>

#include "bench/rows.h"
#include "bench/shaders.h"
#include "bench/side.h"

namespace underpass::bench {
namespace {

using namespace examples;

class Compiler {
 public:
  explicit Compiler(const char* emulate)
      : side_(emulate), target_(side_.device, {64, 64}, VK_SAMPLE_COUNT_1_BIT) {
    Mesh mesh;
    mesh.addSphere(1);
    layout_ = MeshPipeline(side_.device, target_, MeshPipeline::program(kTinyVertex, kFlatFragment),
                           mesh, bytesOf(Scene()))
                  .layout();
  }

  void cycle(Code vertex, Code fragment) const {
    VkPipeline pipeline =
        createPipeline(side_.device, target_, MeshPipeline::program(vertex, fragment), layout_);
    vkDestroyPipeline(side_.device.handle(), pipeline, nullptr);
  }

 private:
  Side side_;
  Target target_;
  VkPipelineLayout layout_;
};

}  // namespace

void pipelineRows() {
  const Compiler native(nullptr);
  const Compiler layered(kDistances);
  const auto row = [&](const char* name, Code vertex, bool isShared) {
    const auto cycle = [&](const Compiler& compiler) {
      compiler.cycle(isShared ? vertex : neverSeen(vertex), neverSeen(kLitFragment));
    };
    compare(
        name, [&] { cycle(native); }, [&] { cycle(layered); });
  };
  row("a pipeline that needs nothing", kSkinnedVertex, false);
  row("a rewritten pipeline, all shaders new", kClippedVertex, false);
  row("a rewritten pipeline, vertex shader shared", kClippedVertex, true);
}

void cycleRows() {
  constexpr int kCycles = 100'000;
  constexpr int kTrialCycles = 1000;
  constexpr double kMostBytesKept = 20e6;
  const Compiler native(nullptr);
  const double before = residentBytes();
  for (int i = 0; i < kTrialCycles; ++i)
    native.cycle(neverSeen(kTinyVertex), neverSeen(kFlatFragment));
  if (const double kept = residentBytes() - before; kept > kMostBytesKept) {
    std::printf("no cycles: the bare driver keeps %.0f kB of each pipeline; use a newer one\n",
                kept / kTrialCycles / 1e3);
    return;
  }
  const Compiler layered(kDistances);
  for (int done = 1; done <= kCycles; ++done) {
    layered.cycle(neverSeen(kTinyVertex), neverSeen(kFlatFragment));
    if (done == 1 || done % (kCycles / 10) == 0) {
      std::printf("after %6d rewritten pipelines: %.1f MB resident\n", done, residentBytes() / 1e6);
    }
  }
}

}  // namespace underpass::bench
