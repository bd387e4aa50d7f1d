#include "layer/services/prepass/rounds.h"

namespace underpass::layer {
namespace {

// The application's barriers chain to ours through these, on both sides.
constexpr Scope kFirstStages{VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT |
                                 VK_PIPELINE_STAGE_VERTEX_INPUT_BIT |
                                 VK_PIPELINE_STAGE_VERTEX_SHADER_BIT,
                             VK_ACCESS_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_INDEX_READ_BIT |
                                 VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT | VK_ACCESS_SHADER_READ_BIT};

constexpr size_t kMostUploadedBytes = 16 << 20;

}  // namespace

Rounds::Rounds(CommandBuffer& buffer, const Script& script, LateRecording* late)
    : buffer(buffer),
      script(script),
      inherited(late ? late->inherited : Inherited{}),
      late_(late),
      inheritedQueries_(countingAmong(buffer.device, inherited.queries)),
      player_(dispatcher, script, inherited) {
  if (late) player_.note(PartPlayer::Lost::All);
}

Scope Rounds::outside() const {
  constexpr Scope kPredicates{VK_PIPELINE_STAGE_CONDITIONAL_RENDERING_BIT_EXT};
  return kFirstStages | script.otherReaders | (inherited.predicate ? kPredicates : Scope{});
}

void Rounds::openCompute() {
  if (std::exchange(isInCompute_, true)) return;
  constexpr Scope kDescriptorReads{0, VK_ACCESS_MEMORY_READ_BIT};
  barrier(buffer, outside() | script.awaited, kComputeWork | kTransferWork | kDescriptorReads);
}

void Rounds::enterCompute(size_t step) {
  if (!rasters.empty()) {
    if (DrawObserver* observer = script.steps[step].stored->observer) observer->tookRound();
    playUpTo(step);
  }
  openCompute();
}

void Rounds::playUpTo(size_t step) {
  captures.addMarksBefore(step);
  if (!captures.isEmpty()) openCompute();
  captures.record(dispatcher, additions);
  additions.record(dispatcher);
  if (dispatcher.restart()) player_.note(PartPlayer::Lost::OfCompute);
  if (std::exchange(isInCompute_, false)) barrier(buffer, kComputeWork, outside() | kHostReads);
  player_.play(step, std::exchange(rasters, {}));
}

void Rounds::waitForGpu() {
  barrier(buffer, kComputeWork | kTransferWork, kComputeWork | kTransferWork | kHostReads);
  late_->wait();
  dispatcher.restart();
  player_.note(PartPlayer::Lost::All);
}

void Rounds::recycleUploads(size_t step) {
  if (!late_ || uploadedBytes(buffer) < kMostUploadedBytes) return;
  playUpTo(step);
  waitForGpu();
  releaseUploads(buffer);
}

void Rounds::finish() {
  playUpTo(script.steps.size());
  if (!late_) player_.restoreState();
  saver.finish();
}

void Rounds::ShaderJobs::add(const StoredCommand& draw, const StageJob& job, uint32_t invocations,
                             uint32_t groupSize) {
  const StoredCommand* last = batches.empty() ? nullptr : batches.back().first;
  if (!last || &last->stages != &draw.stages || last->sets != draw.sets) {
    batches.emplace_back(&draw, Batch<StageJob>{});
  }
  batches.back().second.add(job, invocations, groupSize);
}

// Each group has one draw, so a value that is the same throughout a draw is uniform in it too.
void Rounds::runShader(spv::ExecutionModel stage, ShaderJobs& jobs) {
  dispatcher.nextPhase();
  for (const auto& [draw, batch] : std::exchange(jobs.batches, {})) {
    const CompiledKernel& kernel = *draw->stages.kernels.at(stage);
    kernel.layout.bind(buffer, *draw->sets, [&](const Command& it) { buffer.play(it); });
    dispatcher.run(kernel.pipeline, batch);
  }
}

std::vector<CountingQuery> Rounds::queriesOf(const StoredCommand& draw) const {
  std::vector<CountingQuery> all = draw.queries;
  all.insert(all.end(), inheritedQueries_.begin(), inheritedQueries_.end());
  return all;
}

void Rounds::addStatistic(const StoredCommand& draw, VkQueryPipelineStatisticFlags which,
                          uint64_t count) {
  for (const CountingQuery& it : queriesOf(draw)) {
    additions.add(it.pool->addressOf(it.query, which), count * draw.viewsOfRun);
  }
}

}  // namespace underpass::layer
