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
  const BufferPlace staging = reserveForCopy(buffer, room);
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

constexpr BoundBuffer kNothing{.size = 0};
// Beyond that, reading the count first saves more than the second wait costs.
constexpr uint32_t kMostCommandsReadBlindly = 4096;

// A stored command, and what the GPU has said of it.
struct Reading {
  size_t step;
  const StoredCommand& draw;
  const VkConditionalRenderingBeginInfoEXT* predicate;
  uint32_t commands;  // The most indirect ones that it can have.
  bool isSkipped = false;
};

BoundBuffer commandsOf(const Reading& reading) {
  if (reading.commands == 0) return kNothing;
  const IndirectDraws& it = reading.draw.indirect.value();
  const size_t last = it.ofBytes                        ? 4
                      : isIndexed(reading.draw.command) ? sizeof(VkDrawIndexedIndirectCommand)
                                                        : sizeof(VkDrawIndirectCommand);
  return {it.commands.buffer, it.commands.offset,
          (reading.commands - 1) * size_t{it.stride} + last};
}

BoundBuffer countOf(const Reading& reading) {
  const BoundBuffer count = reading.draw.indirect.value_or(IndirectDraws{}).count;
  return count.buffer != VK_NULL_HANDLE ? BoundBuffer{count.buffer, count.offset, 4} : kNothing;
}

// Reads predicates and counts. Returns each one's commands, if they are wanted.
std::vector<Bytes> narrow(Rounds& rounds, std::span<Reading> readings, bool withCommands) {
  std::vector<BoundBuffer> ranges;
  for (const Reading& it : readings) ranges.push_back(withCommands ? commandsOf(it) : kNothing);
  for (const Reading& it : readings) {
    ranges.push_back(it.predicate ? BoundBuffer{it.predicate->buffer, it.predicate->offset, 4}
                                  : kNothing);
    ranges.push_back(countOf(it));
  }
  std::vector<Bytes> results = read(rounds, ranges);
  auto next = results.begin() + std::ssize(readings);
  for (Reading& it : readings) {
    if (const Bytes& value = *next++; it.predicate) {
      const bool isInverted = it.predicate->flags & VK_CONDITIONAL_RENDERING_INVERTED_BIT_EXT;
      it.isSkipped = (wordAt(value, 0) != 0) == isInverted;
    }
    if (const Bytes& value = *next++; !value.empty()) {
      const uint32_t count = wordAt(value, 0);
      it.commands = std::min(it.commands, count - std::min(count, it.draw.assembly.drawIndex));
    }
  }
  return results;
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

uint32_t indexBytesOf(const StoredCommand& draw) {
  return std::popcount(draw.assembly.indexMask) / 8;
}

}  // namespace

std::vector<KnownDraw> readDraws(Rounds& rounds, size_t firstStep, size_t endStep) {
  const Command* inherited = rounds.inherited.predicate;
  std::vector<Reading> readings;
  for (size_t step = firstStep; step < endStep; ++step) {
    const StoredCommand* it = rounds.script.steps[step].stored;
    if (!it) continue;
    readings.push_back(
        {step, *it,
         inherited ? inherited->as<cmd::BeginConditionalRenderingEXT>().pConditionalRenderingBegin
                   : it->predicate,
         it->indirect ? it->indirect->most : 0});
  }
  if (std::ranges::any_of(readings, [](const Reading& it) {
        return it.commands > kMostCommandsReadBlindly && countOf(it).size > 0;
      })) {
    narrow(rounds, readings, false);
  }
  const std::vector<Bytes> commands = narrow(rounds, readings, true);

  std::vector<KnownDraw> draws;
  for (size_t i = 0; i < readings.size(); ++i) {
    const Reading& it = readings[i];
    if (it.isSkipped) continue;
    uint32_t number = 0;
    forEachDirectDraw(it.draw.command, [&](const DirectDraw& one) {
      draws.push_back({it.step, one, number++});
    });
    for (; number < it.commands; ++number) {
      draws.push_back(
          {it.step, commandAt(it.draw, it.draw.indirect.value(), commands[i], number), number});
    }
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
