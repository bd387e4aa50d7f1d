#include "layer/services/queries/spare_queries.h"

#include "layer/services/submissions/late_work.h"

namespace underpass::layer {
namespace {

constexpr uint32_t kSparesInPool = 64;

// A recording's latest pool of each kind, and how much of it is taken.
using SparePools = std::map<std::pair<VkQueryType, VkFlags>, std::pair<VkQueryPool, uint32_t>>;

bool isIndexed(const ActiveQuery& query) {
  return query.begin->id == cmd::BeginQueryIndexedEXT::kId;
}

const Command& beginOf(CommandBuffer& buffer, const ActiveQuery& it) {
  if (!isIndexed(it)) return buffer.make<cmd::BeginQuery>(it.pool, it.query, it.flags);
  return buffer.make<cmd::BeginQueryIndexedEXT>(it.pool, it.query, it.flags, it.stream);
}

const Command& endOf(CommandBuffer& buffer, const ActiveQuery& it) {
  if (!isIndexed(it)) return buffer.make<cmd::EndQuery>(it.pool, it.query);
  return buffer.make<cmd::EndQueryIndexedEXT>(it.pool, it.query, it.stream);
}

void addSpare(CommandBuffer& buffer, const SpareQuery& it, Additions& additions) {
  const auto pool = buffer.device.objects.find<QueryPool>(it.own.pool);
  const BufferPlace results = reserveForCopy(buffer, pool->bytesOf(it.views));
  buffer.device.driver.CmdCopyQueryPoolResults(
      buffer.handle, it.spare.pool, it.spare.query, it.views, results.buffer, results.offset,
      pool->bytesOf(1), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  VkFlags statistics = pool->statistics;
  for (VkDeviceSize value = 0; value < pool->bytesOf(1); value += 8) {
    const VkFlags statistic = statistics & -statistics;
    statistics -= statistic;
    if (statistic & ~it.counted) continue;
    for (uint32_t view = 0; view < it.views; ++view) {
      additions.addStored(pool->addressOf(it.own.query) + value,
                          results.address + pool->bytesOf(view) + value, true);
    }
  }
}

}  // namespace

SpareQuery SpareQuery::take(CommandBuffer& buffer, const ActiveQuery& query, uint32_t views) {
  const Device& device = buffer.device;
  const auto own = device.objects.find<QueryPool>(query.pool);
  auto& [pool, taken] = buffer.recordingData.get<SparePools>()[{own->type, own->statistics}];
  if (pool == VK_NULL_HANDLE || taken + views > kSparesInPool) {
    const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = own->type,
                                     .queryCount = kSparesInPool,
                                     .pipelineStatistics = own->statistics};
    VkQueryPool made = VK_NULL_HANDLE;
    require(device.driver.CreateQueryPool(device.handle, &info, nullptr, &made));
    buffer.keep(device.destroyer(device.driver.DestroyQueryPool, pool = made));
    taken = 0;
  }
  SpareQuery result{query, query, views};
  result.spare.pool = pool;
  result.spare.query = std::exchange(taken, taken + views);
  device.driver.CmdResetQueryPool(buffer.handle, pool, result.spare.query, views);
  return result;
}

const Command& SpareQuery::begin(CommandBuffer& buffer) const { return beginOf(buffer, spare); }
const Command& SpareQuery::end(CommandBuffer& buffer) const { return endOf(buffer, spare); }

void runQueryKernels(CommandBuffer& buffer, std::function<void(Dispatcher&)> work) {
  if (!mustRecordKernelsLate(buffer)) return runBetweenCommands(buffer, work);
  runBetweenCommands(buffer, [&](Dispatcher&) {
    recordAtSubmission(buffer, [kept = std::move(work)](LateRecording& late) {
      Dispatcher dispatcher(late.buffer());
      kept(dispatcher);
    });
  });
}

void addSpares(Dispatcher& dispatcher, std::span<const SpareQuery> spares) {
  if (spares.empty()) return;
  CommandBuffer& buffer = dispatcher.buffer;
  Additions additions;
  barrier(buffer, kComputeWork | kTransferWork, kTransferWork);
  for (const SpareQuery& spare : spares) addSpare(buffer, spare, additions);
  barrier(buffer, kComputeWork | kTransferWork, kComputeWork);
  additions.record(dispatcher);
}

void completeQuery(CommandBuffer& buffer, const ActiveQuery& query, uint32_t views) {
  barrier(buffer, kComputeWork, kAllWork | kHostReads);
  for (uint32_t i = query.query; i < query.query + views; ++i) {
    buffer.device.driver.CmdBeginQuery(buffer.handle, query.pool, i, query.flags);
    buffer.device.driver.CmdEndQuery(buffer.handle, query.pool, i);
  }
}

void OpenQueries::start(const ActiveQuery& query) {
  if (isCountedByKernelsAlone(buffer_.device, query)) return;
  buffer_.play(running_.emplace_back(SpareQuery::take(buffer_, query, 1)).begin(buffer_));
}

bool OpenQueries::take(const Command& command) {
  if (const std::optional<ActiveQuery> begun = queryBegunBy(command)) {
    if (!buffer_.device.objects.find<QueryPool>(begun->pool)) return false;
    start(open_.emplace_back(*begun));
    return true;
  }
  const std::optional<ActiveQuery> ended = takeEnded(open_, command);
  if (!ended) return false;
  pause();
  runQueryKernels(buffer_,
                  [spares = std::exchange(ended_, {})](Dispatcher& it) { addSpares(it, spares); });
  completeQuery(buffer_, *ended, 1);
  resume();
  return true;
}

void OpenQueries::pause() {
  for (const SpareQuery& spare : std::exchange(running_, {})) {
    buffer_.play(ended_.emplace_back(spare).end(buffer_));
  }
}

void OpenQueries::resume() {
  for (const ActiveQuery& query : open_) start(query);
}

}  // namespace underpass::layer
