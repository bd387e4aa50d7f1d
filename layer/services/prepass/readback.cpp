#include "layer/services/prepass/readback.h"

#include <bit>

namespace underpass::layer {
namespace {

constexpr size_t kMostBytesInTrip = 4 << 20;

using Bytes = std::vector<std::byte>;

// Each buffer's `size` says how much is wanted.
std::vector<Bytes> read(Rounds& rounds, std::span<const BoundBuffer> ranges) {
  std::vector<Bytes> results(ranges.size());
  size_t total = 0;
  for (const BoundBuffer& range : ranges) total += range.size;
  if (total == 0) return results;
  rounds.openCompute();
  CommandBuffer& buffer = rounds.buffer;
  const size_t room = std::min(total, kMostBytesInTrip);
  const BufferPlace staging = reserveUpload(buffer, room);
  std::vector<std::pair<Bytes*, size_t>> copied;
  size_t used = 0;
  auto collect = [&] {
    rounds.waitForGpu();
    const std::byte* next = staging.bytes;
    for (const auto& [result, size] : std::exchange(copied, {})) {
      result->insert(result->end(), next, next + size);
      next += size;
    }
    used = 0;
  };
  for (size_t i = 0; i < ranges.size(); ++i) {
    for (size_t done = 0; done < ranges[i].size;) {
      if (used == room) collect();
      const size_t size = std::min<size_t>(ranges[i].size - done, room - used);
      const VkBufferCopy region{ranges[i].offset + done, staging.offset + used, size};
      buffer.device.driver.CmdCopyBuffer(buffer.handle, ranges[i].buffer, staging.buffer, 1,
                                         &region);
      copied.emplace_back(&results[i], size);
      done += size;
      used += size;
    }
  }
  collect();
  return results;
}

uint32_t wordAt(const Bytes& bytes, size_t offset) {
  uint32_t word = 0;
  std::memcpy(&word, &bytes[offset], sizeof word);
  return word;
}

// Its predicate, its count and its commands, each of which may be empty.
constexpr size_t kRangesOfDraw = 3;

void addRanges(const StoredCommand& draw, std::vector<BoundBuffer>& ranges) {
  const auto* predicate = draw.predicate;
  ranges.push_back(predicate ? BoundBuffer{predicate->buffer, predicate->offset, 4}
                             : BoundBuffer{.size = 0});
  const IndirectDraws it = draw.indirect.value_or(IndirectDraws{});
  ranges.emplace_back(it.count).size = it.count.buffer != VK_NULL_HANDLE ? 4 : 0;
  const size_t last = it.ofBytes                ? 4
                      : isIndexed(draw.command) ? sizeof(VkDrawIndexedIndirectCommand)
                                                : sizeof(VkDrawIndirectCommand);
  ranges.emplace_back(it.commands).size =
      it.most == 0 ? 0 : (it.most - 1) * size_t{it.stride} + last;
}

DirectDraw commandAt(const StoredCommand& draw, const IndirectDraws& it, const Bytes& commands,
                     uint32_t number) {
  auto word = [&](size_t i) { return wordAt(commands, number * size_t{it.stride} + 4 * i); };
  if (it.ofBytes) {
    const uint32_t bytes = word(0) - std::min(word(0), it.ofBytes->counterOffset);
    return {bytes / it.stride, it.ofBytes->instanceCount, 0, 0, it.ofBytes->firstInstance};
  }
  if (!isIndexed(draw.command))
    return {word(0), word(1), 0, static_cast<int32_t>(word(2)), word(3)};
  return {word(0), word(1), word(2), static_cast<int32_t>(word(3)), word(4)};
}

void addDraws(size_t step, const StoredCommand& draw, std::span<const Bytes> results,
              std::vector<KnownDraw>& draws) {
  if (draw.predicate) {
    const bool isInverted = draw.predicate->flags & VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT;
    if ((wordAt(results[0], 0) != 0) == isInverted) return;
  }
  uint32_t number = 0;
  forEachDirectDraw(draw.command, [&](const DirectDraw& it) {
    draws.push_back({step, it, number++});
  });
  if (!draw.indirect) return;
  const uint32_t count = results[1].empty() ? UINT32_MAX : wordAt(results[1], 0);
  for (; number < draw.indirect->most && draw.assembly.drawIndex + number < count; ++number) {
    draws.push_back({step, commandAt(draw, *draw.indirect, results[2], number), number});
  }
}

uint32_t indexBytesOf(const StoredCommand& draw) {
  return std::popcount(draw.assembly.indexMask) / 8;
}

}  // namespace

std::vector<KnownDraw> readDraws(Rounds& rounds, size_t firstStep, size_t endStep) {
  const std::span steps = rounds.script.steps;
  std::vector<BoundBuffer> ranges;
  for (const Step& step : steps.subspan(firstStep, endStep - firstStep)) {
    if (step.stored) addRanges(*step.stored, ranges);
  }
  const std::vector<Bytes> all = read(rounds, ranges);
  std::span results = all;
  std::vector<KnownDraw> draws;
  for (size_t step = firstStep; step < endStep; ++step) {
    if (!steps[step].stored) continue;
    addDraws(step, *steps[step].stored, results, draws);
    results = results.subspan(kRangesOfDraw);
  }
  return draws;
}

std::vector<std::vector<uint32_t>> readIndices(Rounds& rounds, std::span<const KnownDraw> draws) {
  auto commandOf = [&](size_t i) -> auto& { return *rounds.script.steps[draws[i].step].stored; };
  std::vector<BoundBuffer> ranges;
  for (size_t total = 0; ranges.size() < draws.size() && total < kMostBytesInTrip;) {
    const StoredCommand& command = commandOf(ranges.size());
    const DirectDraw& draw = draws[ranges.size()].draw;
    BoundBuffer& range = ranges.emplace_back(command.restartingIndices.value_or(BoundBuffer{}));
    const uint32_t held = command.restartingIndices && draw.instances > 0
                              ? command.assembly.indexCount - command.assembly.firstIndex
                              : 0;
    const VkDeviceSize size = indexBytesOf(command);
    range.offset += size * draw.firstIndex;
    total += range.size = size * std::min(draw.count, held - std::min(held, draw.firstIndex));
  }
  const std::vector<Bytes> results = read(rounds, ranges);
  std::vector<std::vector<uint32_t>> all(results.size());
  for (size_t i = 0; i < results.size(); ++i) {
    if (!commandOf(i).restartingIndices || draws[i].draw.instances == 0) continue;
    all[i].resize(draws[i].draw.count);  // Those past the buffer's end are 0.
    const size_t size = indexBytesOf(commandOf(i));
    for (size_t k = 0; k < results[i].size() / size; ++k) {
      std::memcpy(&all[i][k], &results[i][k * size], size);
    }
  }
  return all;
}

}  // namespace underpass::layer
