#pragma once

#include "layer/services/memory/memory.h"
#include "layer/services/prepass/kernels.h"

namespace underpass::layer {

struct PassJob {
  Job job;
  Launch launch;
  const Kernels* kernels;
  std::shared_ptr<const std::vector<BoundSet>> sets;
};

// All that runs in compute before one render pass.
struct PassWork {
  std::vector<PassJob> jobs;
  std::vector<Tally> tallies;
  // Where they wait for all earlier ones to finish: the numbers of the next job and the next tally.
  std::vector<std::pair<size_t, size_t>> waits;
  uint64_t expectedWords = 0;  // What the direct draws are sure to ask of the heap.
  Scope otherReaders{};        // The stages whose work the kernels do besides the shaders'.

  uint32_t reservedWords() const {
    return static_cast<uint32_t>(kHeapHeaderWords + jobs.size() * sizeof(State) / 4);
  }
};

// Describes draws to the kernels. Throws ir::Error for one that cannot run.
class JobBuilder {
 public:
  JobBuilder(CommandBuffer& buffer, PassWork& work)
      : buffer_(buffer),
        device_(buffer.device),
        state_(buffer.state()),
        bound_(state_.bound),
        work_(work) {}

  void addDraw(const Draw& draw, const Kernels& kernels);

  // For the command that begins or ends transform feedback.
  template <class Mark>
  void markCapture(uint kind, const Mark& it) {
    Tally& tally = work_.tallies.emplace_back(Tally{.kind = kind});
    for (uint32_t i = 0; it.pCounterBuffers && i < it.counterBufferCount; ++i) {
      if (it.firstCounterBuffer + i >= kCaptureBuffers) break;
      tally.counters[it.firstCounterBuffer + i] = addressOf(
          it.pCounterBuffers[i], it.pCounterBufferOffsets ? it.pCounterBufferOffsets[i] : 0);
    }
    noteCapture(kind == kBeginCapture);
  }

 private:
  void noteCapture(bool isActive);
  Address addressOf(VkBuffer buffer, VkDeviceSize offset) const;
  uint32_t bytesIn(const BoundBuffer& bound) const;
  template <class T>
  Address addressOf(const std::vector<T>& table, LastUpload& last) {
    return last.placeOf(buffer_, std::as_bytes(std::span(table))).address;
  }
  void describeIndices(Job& job, bool restarts) const;
  Attribute describeAttribute(const Draw& draw, const FetchedAttribute& wanted) const;
  void describeCaptures(PassJob& job);
  void addCommands(const Command& draw, PassJob job);
  void addDirect(PassJob job, std::span<const VkDrawIndexedIndirectCommand> draws);
  void addIndirect(PassJob job, Address commands, uint32_t count, uint32_t stride);
  void add(PassJob job);

  CommandBuffer& buffer_;
  const Device& device_;
  const BoundState& state_;
  const BoundState::Bound& bound_;
  PassWork& work_;
  bool isCapturing_ = false;
  Tally tally_{};  // For the draw that is being added.
  LastUpload attributes_, constants_, captures_, blends_;
};

}  // namespace underpass::layer
