#pragma once

#include <map>
#include <mutex>

#include "layer/services/compute/compute.h"
#include "layer/services/memory/gpu_buffer.h"

namespace underpass::layer {

// The memory in which a render pass's kernels work. Every pass on a queue uses the same, in turn.
struct Heap {
  // Left unused at the top, for drivers that load a little past what a shader reads.
  static constexpr uint32_t kSlackWords = 1024;
  uint32_t usableWords() const { return words - kSlackWords; }

  uint32_t words;
  std::unique_ptr<GpuBuffer> memory;
  std::unique_ptr<GpuBuffer> report;
  bool wasFull = false;
  bool metLargeDraw = false;
};

class Heaps {
 public:
  explicit Heaps(const Device& device);
  ~Heaps();

  // With room for that many words if that can be. One that is outgrown lives on in the command
  // buffers that hold it.
  std::shared_ptr<const Heap> take(uint32_t family, uint64_t words);
  // Logs the draws that were dropped, and makes the next heap larger. It waits for nothing.
  void report();

 private:
  void growTo(uint64_t words);

  const Device& device_;
  std::mutex mutex_;
  const uint32_t firstWords_;
  uint32_t words_;  // Of the next heap.
  uint32_t mostWords_;
  std::map<uint32_t, std::shared_ptr<Heap>> current_;
  std::vector<std::weak_ptr<Heap>> all_;
};

}  // namespace underpass::layer
