// What recording costs on a device whose passes are held.

#include <deque>

#include "bench/rows.h"
#include "bench/shaders.h"
#include "bench/stage_scenes.h"

namespace underpass::bench {
namespace {

using namespace examples;

// Each material has its own pipeline, layout, descriptor set and buffers.
class Recording {
 public:
  Recording(const char* emulate, const MeshPipeline::Program& program, uint32_t materials)
      : side_(emulate), target_(side_.device, {64, 64}, VK_SAMPLE_COUNT_1_BIT) {
    while (materials_.size() < materials) {
      materials_.emplace_back(side_.device, target_, program, grid(1, 1), bytesOf(Scene()));
    }
  }

  // Each draw has its own push constants, and every tenth changes the material.
  void record(uint32_t passes, uint32_t drawsInPass) {
    constexpr uint32_t kDrawsPerMaterial = 10;
    size_t binds = 0;
    side_.device.record([&](VkCommandBuffer commands) {
      for (uint32_t pass = 0; pass < passes; ++pass) {
        target_.recordPass(commands, {}, [&](VkCommandBuffer) {
          const MeshPipeline* material = nullptr;
          for (uint32_t i = 0; i < drawsInPass; ++i) {
            if (i % kDrawsPerMaterial == 0) {
              material = &materials_[binds++ % materials_.size()];
              material->bind(commands);
            }
            material->draw(commands, {0, 6}, bytesOf(kIdentity));
          }
        });
      }
    });
  }

 private:
  Side side_;
  Target target_;
  std::deque<MeshPipeline> materials_;
};

void row(const char* name, const MeshPipeline::Program& program, uint32_t materials,
         uint32_t passes, uint32_t drawsInPass) {
  Recording native(nullptr, program, materials);
  Recording layered(kGeometry, program, materials);
  compare(
      name, [&] { native.record(passes, drawsInPass); },
      [&] { layered.record(passes, drawsInPass); });
}

}  // namespace

void recordingRows() {
  const auto ordinary = MeshPipeline::program(kPlainVertex, kTintedFragment);
  const auto fused = MeshPipeline::program(kPlainVertex, kCopyGeometry, kTintedFragment);
  row("recording 10,000 ordinary draws", ordinary, 2, 1, 10'000);
  row("recording 1,000 passes of one, with 1,000 layouts", ordinary, 1000, 1000, 1);
  row("recording 10,000 geometry draws", fused, 2, 1, 10'000);
  row("recording 1,000 passes of one, with 1,000 layouts (geometry)", fused, 1000, 1000, 1);
}

}  // namespace underpass::bench
