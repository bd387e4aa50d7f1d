#include "layer/services/prepass/phases.h"

namespace underpass::layer {
namespace {

constexpr uint32_t kPlanRunsCode[] = {
#include "layer/services/prepass/kernels/plan_runs.comp.inc"
};
constexpr uint32_t kPlanRestartsCode[] = {
#include "layer/services/prepass/kernels/plan_restarts.comp.inc"
};
constexpr uint32_t kAssembleCode[] = {
#include "layer/services/prepass/kernels/assemble.comp.inc"
};
constexpr uint32_t kCountPatchesCode[] = {
#include "layer/services/prepass/kernels/count_patches.comp.inc"
};
constexpr uint32_t kPlanPatchesCode[] = {
#include "layer/services/prepass/kernels/plan_patches.comp.inc"
};
constexpr uint32_t kTessellateCode[] = {
#include "layer/services/prepass/kernels/tessellate.comp.inc"
};
constexpr uint32_t kPlanEmitsCode[] = {
#include "layer/services/prepass/kernels/plan_emits.comp.inc"
};
constexpr uint32_t kCloseUpCode[] = {
#include "layer/services/prepass/kernels/close_up.comp.inc"
};
constexpr uint32_t kCountClippedCode[] = {
#include "layer/services/prepass/kernels/count_clipped.comp.inc"
};
constexpr uint32_t kPlanClippedCode[] = {
#include "layer/services/prepass/kernels/plan_clipped.comp.inc"
};
constexpr uint32_t kClipCode[] = {
#include "layer/services/prepass/kernels/clip.comp.inc"
};
constexpr uint32_t kTallyCode[] = {
#include "layer/services/prepass/kernels/tally.comp.inc"
};
constexpr uint32_t kCaptureCode[] = {
#include "layer/services/prepass/kernels/capture.comp.inc"
};

// The application's barriers chain to ours through these, on both sides.
constexpr Scope kFirstStages{VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT |
                                 VK_PIPELINE_STAGE_VERTEX_INPUT_BIT |
                                 VK_PIPELINE_STAGE_VERTEX_SHADER_BIT,
                             VK_ACCESS_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_INDEX_READ_BIT |
                                 VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT | VK_ACCESS_SHADER_READ_BIT};
constexpr Scope kNextPhase =
    kComputeWork | Scope{VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, VK_ACCESS_INDIRECT_COMMAND_READ_BIT};

constexpr size_t kJobsInChunk = kMostBytesInUpload / sizeof(Job);
constexpr size_t kTalliesInDispatch = 2048;  // See kMaxScanned.

using Filter = bool (*)(const Job&);

bool any(const Job&) { return true; }
bool restarts(const Job& job) { return job.flags & kRestarts; }
bool runsOn(const Job& job) { return !restarts(job); }
bool tessellates(const Job& job) { return job.program.flags & kTessellates; }
bool emits(const Job& job) { return job.program.flags & kEmits; }
bool countsEmits(const Job& job) { return emits(job) && !(job.program.flags & kHasProvenCount); }
bool clips(const Job& job) { return job.program.flags & kClips; }
bool captures(const Job& job) { return job.captureCount > 0; }

class Phases {
 public:
  Phases(ComputeSection& section, const Heap& heap, PassWork& work)
      : buffer_(section.buffer),
        driver_(buffer_.device.driver),
        section_(section),
        heap_(heap),
        work_(work) {}

  void record(Scope awaited) {
    const Scope outside = kFirstStages | work_.otherReaders;
    barrier(buffer_, outside | awaited, kTransferWork | kComputeWork);
    driver_.CmdFillBuffer(buffer_.handle, heap_.memory->handle(), 0,
                          VkDeviceSize{4} * work_.reservedWords(), 0);
    barrier(buffer_, kTransferWork, kNextPhase | kFirstStages);
    std::pair<size_t, size_t> from;
    for (const std::pair<size_t, size_t>& to : work_.waits) {
      recordBatch(std::exchange(from, to), to);
      freeTopOfHeap();
    }
    recordBatch(from, {work_.jobs.size(), work_.tallies.size()});
    barrier(buffer_, kComputeWork, outside | kHostReads);
  }

 private:
  void recordBatch(std::pair<size_t, size_t> from, std::pair<size_t, size_t> to) {
    jobs_ = std::span(work_.jobs).subspan(from.first, to.first - from.first);
    uploadJobs();
    mustWait_ = false;
    plan(kPlanRunsCode, runsOn);
    mustWait_ = false;
    plan(kPlanRestartsCode, restarts);
    mustWait_ = true;
    dispatchEach(kAssembleCode, kAssemblyGrid, any);
    runShaders(spv::ExecutionModelVertex, kVertexGrid);
    runShaders(spv::ExecutionModelTessellationControl, kControlGrid);
    dispatchEach(kCountPatchesCode, kPatchGrid, tessellates);
    plan(kPlanPatchesCode, tessellates);
    dispatchEach(kTessellateCode, kTessellatorGrid, tessellates);
    runShaders(spv::ExecutionModelTessellationEvaluation, kEvaluationGrid);
    runShaders(spv::ExecutionModelGeometry, kGeometryGrid);
    plan(kPlanEmitsCode, countsEmits);
    dispatchEach(kCloseUpCode, kGeometryGrid, countsEmits);
    dispatchEach(kCountClippedCode, kClipGrid, clips);
    plan(kPlanClippedCode, clips);
    dispatchEach(kClipCode, kClipGrid, clips);
    tally(from.second, to.second);
    dispatchEach(kCaptureCode, kCaptureGrid, captures);
  }

  // The next batch's control shaders get all that the bottom has left.
  void freeTopOfHeap() const {
    constexpr VkDeviceSize kWord = 4;
    VkBuffer heap = heap_.memory->handle();
    barrier(buffer_, kComputeWork, kTransferWork);
    const VkBufferCopy counter{kWord * kTakenAtBottom, kWord * kTakenInAll, kWord};
    driver_.CmdCopyBuffer(buffer_.handle, heap, heap, 1, &counter);
    driver_.CmdFillBuffer(buffer_.handle, heap, kWord * kTakenAtTop, kWord, 0);
    barrier(buffer_, kComputeWork | kTransferWork, kNextPhase);
  }

  std::span<PassJob> chunkAt(size_t first) const {
    return jobs_.subspan(first, std::min(kJobsInChunk, jobs_.size() - first));
  }

  void uploadJobs() {
    for (size_t first = 0; first < jobs_.size(); first += kJobsInChunk) {
      std::vector<Job> jobs;
      for (PassJob& pass : chunkAt(first)) {
        pass.job.report = heap_.report->address();
        pass.job.heapWords = heap_.usableWords();
        pass.job.reservedWords = work_.reservedWords();
        jobs.push_back(pass.job);
      }
      Address address = upload(buffer_, jobs.data(), jobs.size() * sizeof(Job)).address;
      for (PassJob& pass : chunkAt(first)) {
        pass.launch.heap = heap_.memory->address();
        pass.launch.data = std::exchange(address, address + sizeof(Job));
      }
    }
  }

  // Before each dispatch. The first of a phase waits for the phases before it.
  void enterPhase(bool& hasEntered) {
    if (!std::exchange(hasEntered, true) && std::exchange(mustWait_, true)) {
      barrier(buffer_, kComputeWork, kNextPhase);
    }
  }

  void dispatch(const PassJob& pass, uint grid) const {
    driver_.CmdDispatchIndirect(
        buffer_.handle, heap_.memory->handle(),
        VkDeviceSize{4} * pass.job.state + offsetof(State, grids) + grid * sizeof(Grid));
  }

  // A group for each job. Those that do not need the phase return at once.
  void plan(Helper kernel, Filter needs) {
    bool hasEntered = false;
    for (size_t first = 0; first < jobs_.size(); first += kJobsInChunk) {
      const std::span chunk = chunkAt(first);
      if (std::ranges::none_of(chunk, needs, &PassJob::job)) continue;
      enterPhase(hasEntered);
      section_.bind(kernel, chunk[0].launch);
      driver_.CmdDispatch(buffer_.handle, static_cast<uint32_t>(chunk.size()), 1, 1);
    }
  }

  void dispatchEach(Helper kernel, uint grid, Filter needs) {
    bool hasEntered = false;
    for (const PassJob& pass : jobs_) {
      if (!needs(pass.job)) continue;
      enterPhase(hasEntered);
      section_.bind(kernel, pass.launch);
      dispatch(pass, grid);
    }
  }

  void runShaders(spv::ExecutionModel stage, uint grid) {
    bool hasEntered = false;
    const PassJob* last = nullptr;
    for (const PassJob& pass : jobs_) {
      const Kernels::Kernel& kernel = pass.kernels->byStage.at(stage);
      if (kernel.pipeline.handle == VK_NULL_HANDLE) continue;
      enterPhase(hasEntered);
      if (!last || last->kernels != pass.kernels || last->sets != pass.sets)
        bindSets(*pass.sets, kernel);
      last = &pass;
      section_.bind(kernel.pipeline, pass.launch);
      dispatch(pass, grid);
    }
  }

  void bindSets(const std::vector<BoundSet>& sets, const Kernels::Kernel& kernel) const {
    constexpr auto kPoint = VK_PIPELINE_BIND_POINT_COMPUTE;
    for (const auto& [index, ofCopy] : kernel.sets) {
      if (index >= sets.size()) break;
      const BoundSet& bound = sets[index];
      if (bound.set != VK_NULL_HANDLE) {
        VkDescriptorSet set = ofCopy ? copyOfSet(buffer_, bound.set, *ofCopy) : bound.set;
        const std::vector<uint32_t> offsets =
            ofCopy ? ofCopy->selectOffsets(bound.offsets)
                   : std::vector(bound.offsets.begin(), bound.offsets.end());
        driver_.CmdBindDescriptorSets(buffer_.handle, kPoint, kernel.pipeline.layout->handle, index,
                                      1, &set, static_cast<uint32_t>(offsets.size()),
                                      offsets.data());
      }
      std::vector<VkWriteDescriptorSet> writes;
      for (const cmd::PushDescriptorSet* push : bound.pushes) {
        for (const VkWriteDescriptorSet& write :
             std::span(push->pDescriptorWrites, push->descriptorWriteCount)) {
          if (!ofCopy || ofCopy->has(write.dstBinding)) writes.push_back(write);
        }
      }
      if (writes.empty()) continue;
      driver_.CmdPushDescriptorSet(buffer_.handle, kPoint, kernel.pipeline.layout->handle, index,
                                   static_cast<uint32_t>(writes.size()), writes.data());
    }
  }

  void tally(size_t from, size_t to) {
    for (size_t first = from; first < to; first += kTalliesInDispatch) {
      Address next = 0;
      for (size_t i = std::min(first + kTalliesInDispatch, to); i-- > first;) {
        work_.tallies[i].next = next;
        next = upload(buffer_, &work_.tallies[i], sizeof(Tally)).address;
      }
      barrier(buffer_, kComputeWork, kComputeWork);
      section_.bind(kTallyCode,
                    {.heap = heap_.memory->address(), .data = next, .count = first > 0});
      driver_.CmdDispatch(buffer_.handle, 1, 1, 1);
    }
  }

  CommandBuffer& buffer_;
  const DeviceDispatch& driver_;
  ComputeSection& section_;
  const Heap& heap_;
  PassWork& work_;
  std::span<PassJob> jobs_;  // Of this batch.
  bool mustWait_ = false;
};

}  // namespace

void recordPhases(ComputeSection& section, const Heap& heap, PassWork& work, Scope awaited) {
  Phases(section, heap, work).record(awaited);
  section.finish();
}

}  // namespace underpass::layer
