#include "layer/services/prepass/run_script.h"

#include "layer/services/prepass/readback.h"
#include "layer/services/prepass/vertex_level.h"

namespace underpass::layer {
namespace {

constexpr uint32_t kRewrite[] = {
#include "layer/services/prepass/kernels/rewrite.comp.inc"
};
constexpr uint32_t kGate[] = {
#include "layer/services/prepass/kernels/gate.comp.inc"
};

constexpr double kMostHeapsInRecording = 16;

}  // namespace

void runScript(CommandBuffer& buffer, const Script& script, Heap& heap, LateRecording* late) {
  Rounds rounds(buffer, script, late);
  VertexLevel vertices(rounds, heap);
  for (size_t i = 0; i < script.stretches.size(); ++i) {
    const Stretch& stretch = script.stretches[i];
    const bool isLast = i + 1 == script.stretches.size();
    const size_t end = isLast ? script.steps.size() : script.stretches[i + 1].firstStep;
    if (!stretch.rewrites.jobs.empty() || !stretch.gates.jobs.empty()) rounds.openCompute();
    rounds.dispatcher.run(Helper{"rewrite", kRewrite}, stretch.rewrites);
    rounds.dispatcher.run(Helper{"gate", kGate}, stretch.gates);

    const std::vector<KnownDraw> draws = readDraws(rounds, stretch.firstStep, end);
    for (std::span left = draws; !left.empty();) {
      for (const std::vector<uint32_t>& indices : readIndices(rounds, left)) {
        rounds.saver.open(*script.steps[left[0].step].stored);
        vertices.add(left[0].step, left[0].draw, left[0].number, indices);
        left = left.subspan(1);
      }
    }
    vertices.flush();
    if (!isLast) rounds.playUpTo(end);
  }
  rounds.finish();
}

bool isVeryLong(const Script& script, const Heap& heap) {
  double bytes = 0;
  for (const StoredCommand& command : script.stored) {
    forEachDirectDraw(command.command, [&](const DirectDraw& it) {
      const uint64_t primitives = command.topology.primitivesIn(it.count);
      bytes += static_cast<double>(it.instances) *
               static_cast<double>(bytesForVertices(command.plan(), it.count, primitives) +
                                   primitives * bytesForPrimitive(command.plan()));
    });
  }
  return bytes > kMostHeapsInRecording * static_cast<double>(heap.budget());
}

}  // namespace underpass::layer
