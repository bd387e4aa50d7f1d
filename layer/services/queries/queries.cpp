#include "layer/services/queries/queries.h"

#include <bit>

#include "common/dump/schema.h"
#include "layer/core/hook.h"
#include "layer/services/queries/spare_queries.h"
#include "layer/services/submissions/waits.h"

namespace underpass::layer {
namespace {

constexpr uint32_t kCopyQueries[] = {
#include "layer/services/queries/copy_queries.comp.inc"
};

constexpr VkQueryResultFlags kInFull =
    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT;

// 0 for the kinds that the layer leaves alone.
uint32_t valuesOf(const VkQueryPoolCreateInfo& info) {
  switch (info.queryType) {
    case VK_QUERY_TYPE_OCCLUSION:
    case VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT: return 1;
    case VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT: return 2;
    case VK_QUERY_TYPE_PIPELINE_STATISTICS: return std::popcount(info.pipelineStatistics);
    default: return 0;
  }
}

bool lacksType(const Offer& offer, VkQueryType type) {
  return (type == VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT &&
          offer.alwaysLowers("transform_feedback")) ||
         (type == VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT &&
          offer.alwaysLowers("primitives_generated_query"));
}

VkResult create(Device& device, const VkQueryPoolCreateInfo* info,
                const VkAllocationCallbacks* allocator, VkQueryPool* created) {
  if (valuesOf(*info) == 0) {
    return device.driver.CreateQueryPool(device.handle, info, allocator, created);
  }
  auto pool = std::make_shared<QueryPool>();
  pool->type = info->queryType;
  pool->values = valuesOf(*info);
  if (pool->type == VK_QUERY_TYPE_PIPELINE_STATISTICS) pool->statistics = info->pipelineStatistics;
  const VkDeviceSize size = pool->bytesOf(info->queryCount);
  pool->ofAdditions = reserveLasting(device, static_cast<size_t>(size), pool->additions);
  std::memset(pool->additions.bytes, 0, static_cast<size_t>(size));
  VkQueryPoolCreateInfo forDriver = *info;
  pool->isStandIn = lacksType(device.offer, pool->type);
  if (pool->isStandIn) forDriver.queryType = VK_QUERY_TYPE_OCCLUSION;
  // The layer makes queries available after their pass. Lavapipe 26.2 still applies that pass's
  // view mask there, and would run past the end of the pool.
  constexpr uint32_t kMostViews = 32;
  forDriver.queryCount += kMostViews - 1;
  require(device.driver.CreateQueryPool(device.handle, &forDriver, allocator, created));
  device.objects.add(*created, std::move(pool));
  return VK_SUCCESS;
}

void resetOnHost(Device& device, VkQueryPool pool, uint32_t first, uint32_t count) {
  device.driver.ResetQueryPool(device.handle, pool, first, count);
  if (const auto known = device.objects.find<QueryPool>(pool)) {
    std::fill_n(known->additions.bytes + known->bytesOf(first), known->bytesOf(count), std::byte{});
  }
}

VkResult addToResults(const Device& device, VkQueryPool pool, uint32_t first, uint32_t count,
                      size_t size, void* data, VkDeviceSize stride, VkQueryResultFlags flags) {
  const auto get = device.driver.GetQueryPoolResults;
  const auto known = device.objects.find<QueryPool>(pool);
  if (!known || count == 0)
    return get(device.handle, pool, first, count, size, data, stride, flags);
  const size_t values = known->values;
  const size_t given = known->driverValues();
  std::vector<uint64_t> results(count * (given + 1));
  const VkResult result = get(device.handle, pool, first, count, results.size() * 8, results.data(),
                              (given + 1) * 8, flags | kInFull);
  const size_t width = flags & VK_QUERY_RESULT_64_BIT ? 8 : 4;
  for (uint32_t query = 0; result >= VK_SUCCESS && query < count; ++query) {
    const uint64_t* own = &results[query * (given + 1)];
    const std::byte* added = known->additions.bytes + known->bytesOf(first + query);
    std::byte* target = static_cast<std::byte*>(data) + query * stride;
    const bool isAvailable = own[given] != 0;
    for (size_t i = 0; i < values && (isAvailable || (flags & VK_QUERY_RESULT_PARTIAL_BIT)); ++i) {
      const uint64_t addition = isAvailable ? recipe::load<uint64_t>(added + 8 * i) : 0;
      recipe::storeUnsigned(target + i * width, width, (i < given ? own[i] : 0) + addition);
    }
    if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) {
      recipe::storeUnsigned(target + values * width, width, own[given]);
    }
  }
  return result;
}

VkResult getResults(Device& device, VkQueryPool pool, uint32_t first, uint32_t count, size_t size,
                    void* data, VkDeviceSize stride, VkQueryResultFlags flags) {
  auto get = [&](VkFlags with) {
    return addToResults(device, pool, first, count, size, data, stride, with);
  };
  if (!(flags & VK_QUERY_RESULT_WAIT_BIT)) return get(flags);
  constexpr VkFlags kEarly = VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_PARTIAL_BIT;
  const VkResult result = pollWhileSubmitting(device, [&] { return get(flags & ~kEarly); });
  return result == VK_NOT_READY ? get(flags) : result;
}

void reset(CommandBuffer& buffer, VkQueryPool pool, uint32_t first, uint32_t count) {
  const DeviceDispatch& driver = buffer.device.driver;
  driver.CmdResetQueryPool(buffer.handle, pool, first, count);
  const auto known = buffer.device.objects.find<QueryPool>(pool);
  if (!known || count == 0) return;
  barrier(buffer, kComputeWork | kTransferWork, kTransferWork);
  driver.CmdFillBuffer(buffer.handle, known->additions.buffer,
                       known->additions.offset + known->bytesOf(first), known->bytesOf(count), 0);
  barrier(buffer, kTransferWork, kComputeWork | kHostReads);
}

void copyResults(CommandBuffer& buffer, VkQueryPool pool, uint32_t first, uint32_t count,
                 VkBuffer target, VkDeviceSize offset, VkDeviceSize stride,
                 VkQueryResultFlags flags) {
  const Device& device = buffer.device;
  const auto copy = device.driver.CmdCopyQueryPoolResults;
  const auto known = device.objects.find<QueryPool>(pool);
  if (!known) return copy(buffer.handle, pool, first, count, target, offset, stride, flags);
  if (count == 0) return;
  const size_t each = 8 * (size_t{known->driverValues()} + 1);
  const BufferPlace results = reserveForCopy(buffer, each * count);
  // Lavapipe 22.3 misplaces the availability of two values, so it is asked for only if in doubt.
  const bool waits = flags & VK_QUERY_RESULT_WAIT_BIT;
  copy(buffer.handle, pool, first, count, results.buffer, results.offset, each,
       waits ? VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_64_BIT : flags | kInFull);
  Batch<QueryCopyJob> batch;
  batch.add({.source = results.address,
             .additions = known->addressOf(first),
             .target = addressOf(device, target) + offset,
             .count = count,
             .stride = static_cast<uint32_t>(stride),
             .values = known->values,
             .sourceValues = known->driverValues(),
             .flags = flags},
            count);
  OpenQueries::of(buffer).pause();
  barrier(buffer, kTransferWork | kComputeWork, kComputeWork);
  runQueryKernels(buffer, [batch](Dispatcher& it) {
    it.run(Helper{"copy_queries", kCopyQueries}, batch);
  });
  barrier(buffer, kComputeWork, kTransferWork | kHostReads);
  OpenQueries::of(buffer).resume();
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  addBufferUsage(device, VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                 VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
  hook<&DeviceDispatch::CreateQueryPool, create>(device);
  hookDestruction<&DeviceDispatch::DestroyQueryPool, QueryPool>(device);
  hook<&DeviceDispatch::ResetQueryPool, resetOnHost>(device);
  hook<&DeviceDispatch::GetQueryPoolResults, getResults>(device);
  hook<&DeviceDispatch::CmdResetQueryPool, reset>(device);
  hook<&DeviceDispatch::CmdCopyQueryPoolResults, copyResults>(device);
}

}  // namespace

extern const Implementation kQueries{.attach = attach};

bool isCountedByKernelsAlone(const Device& device, const ActiveQuery& query) {
  const auto pool = device.objects.find<QueryPool>(query.pool);
  return pool && (pool->isStandIn || (query.stream > 0 && device.offer.uses("vertex_streams")));
}

bool beginsQueryOfKernels(const Device& device, const Command& command) {
  const std::optional<ActiveQuery> begun = queryBegunBy(command);
  return begun && isCountedByKernelsAlone(device, *begun);
}

Address QueryPool::addressOf(uint32_t query, VkQueryPipelineStatisticFlags statistic) const {
  if (!(statistics & statistic)) return 0;
  return addressOf(query) + Address{8} * std::popcount(statistics & (statistic - 1));
}

}  // namespace underpass::layer
