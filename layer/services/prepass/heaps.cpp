#include "layer/services/prepass/heaps.h"

#include <atomic>

#include "layer/core/hook.h"

namespace underpass::layer {
namespace {

constexpr uint32_t kWordsPerMebibyte = 1 << 18;

std::string mebibytes(uint32_t words) { return std::to_string(words / kWordsPerMebibyte) + " MiB"; }

std::shared_ptr<Heap> makeHeap(const Device& device, uint32_t words) {
  auto heap = std::make_shared<Heap>(Heap{words});
  heap->memory = GpuBuffer::create(
      device, VkDeviceSize{4} * words,
      kKernelUsage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
          VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT,
      GpuBuffer::Place::Device);
  heap->report =
      GpuBuffer::create(device, sizeof(Report), kKernelUsage, GpuBuffer::Place::HostCoherent);
  std::memset(heap->report->bytes(), 0, sizeof(Report));
  return heap;
}

}  // namespace

Heaps::Heaps(const Device& device)
    : device_(device),
      firstWords_(device.settings.scratchMebibytes * kWordsPerMebibyte),
      words_(firstWords_),
      mostWords_(Settings::kMostScratchMebibytes * kWordsPerMebibyte) {}

Heaps::~Heaps() {
  shielded([&] { report(); });
}

void Heaps::growTo(uint64_t words) {
  while (words_ < std::min<uint64_t>(words, mostWords_)) words_ = std::min(2 * words_, mostWords_);
}

std::shared_ptr<const Heap> Heaps::take(uint32_t family, uint64_t words) {
  report();
  std::unique_lock lock(mutex_);
  growTo(words + Heap::kSlackWords);
  while (!current_[family] || current_[family]->words < words_) {
    const uint32_t wanted = words_;
    lock.unlock();
    std::shared_ptr<Heap> heap;
    try {
      heap = makeHeap(device_, wanted);
    } catch (const DriverFailure&) {
      if (wanted == firstWords_) throw;
    }
    lock.lock();
    if (!heap) {
      // A smaller heap still serves the draws that fit.
      words_ = mostWords_ = std::clamp(wanted / 2, firstWords_, mostWords_);
    } else if (!current_[family] || current_[family]->words < wanted) {
      all_.push_back(current_[family] = heap);
    }
  }
  return current_[family];
}

void Heaps::report() {
  std::vector<std::string> errors;
  std::unique_lock lock(mutex_);
  std::erase_if(all_, [](const std::weak_ptr<Heap>& heap) { return heap.expired(); });
  for (const std::weak_ptr<Heap>& known : all_) {
    const std::shared_ptr<Heap> heap = known.lock();
    if (!heap) continue;
    Report& seen = *reinterpret_cast<Report*>(heap->report->bytes());
    const uint64_t missing = uint64_t{1024} * std::atomic_ref(seen.missingPages).load();
    if (missing > 0 && !std::exchange(heap->wasFull, true)) {
      growTo(heap->words + missing);
      errors.push_back("a draw was dropped: its render pass needs more than " +
                       mebibytes(heap->words) + " of scratch memory" +
                       (words_ > heap->words ? ". Later recordings get " + mebibytes(words_) +
                                                   "; set scratch_mib to have that from the start"
                                             : ", the most that scratch_mib and the driver allow"));
    }
    if (std::atomic_ref(seen.isTooLarge).load() && !std::exchange(heap->metLargeDraw, true)) {
      errors.push_back("a draw was dropped: one that runs in compute can have " +
                       std::to_string(kMaxVertices) + " vertices in a stage, " +
                       std::to_string(kMaxPatches) + " patches, and " +
                       std::to_string(kMaxScanned) + " indices with restart or " +
                       "primitives whose output must be counted");
    }
  }
  lock.unlock();
  for (const std::string& error : errors) device_.log.error(error);
}

}  // namespace underpass::layer
