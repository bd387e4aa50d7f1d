// The driver does not see what kernels capture or generate, and counts each layer's samples apart
// where it cannot draw them together. The layer keeps the rest, and adds it to every result.

#include "layer/stages/pass/compute_section.h"
#include "layer/stages/record/command_buffer.h"

namespace underpass::layer::stages {
namespace {

constexpr VkQueryResultFlags kInFull =
    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT;

VkResult create(Stages& stages, VkDevice handle, const VkQueryPoolCreateInfo* info,
                const VkAllocationCallbacks* allocator, VkQueryPool* created) {
  const VkQueryType type = info->queryType;
  std::shared_ptr<QueryPool> pool;
  if (type == VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT ||
      type == VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT ||
      (type == VK_QUERY_TYPE_OCCLUSION && !stages.device.target.writesLayers)) {
    const VkDeviceSize size = info->queryCount * (QueryPool::kBytesEach + QueryPool::kResultBytes);
    pool = std::make_shared<QueryPool>(QueryPool{
        type, info->queryCount,
        GpuBuffer::create(stages.device, size, kKernelUsage, GpuBuffer::Place::HostCoherent)});
    std::memset(pool->additions->bytes(), 0, static_cast<size_t>(size));
  }
  if (pool && type != VK_QUERY_TYPE_OCCLUSION) {
    require(stages.driver.CreateQueryPool(handle, info, nullptr, &pool->spares));
    pool->ofSpares = stages.destroyer(stages.driver.DestroyQueryPool, pool->spares);
  }
  require(stages.driver.CreateQueryPool(handle, info, allocator, created));
  if (pool) stages.queryPools.add(*created, std::move(pool));
  return VK_SUCCESS;
}

void resetOnHost(Stages& stages, VkDevice handle, VkQueryPool pool, uint32_t first,
                 uint32_t count) {
  stages.driver.ResetQueryPool(handle, pool, first, count);
  if (const auto known = stages.queryPools.find(pool)) {
    std::memset(known->additions->bytes() + first * QueryPool::kBytesEach, 0,
                count * QueryPool::kBytesEach);
  }
}

VkResult getResults(Stages& stages, VkDevice handle, VkQueryPool pool, uint32_t first,
                    uint32_t count, size_t size, void* data, VkDeviceSize stride,
                    VkQueryResultFlags flags) {
  const auto get = stages.driver.GetQueryPoolResults;
  const auto known = stages.queryPools.find(pool);
  if (!known || count == 0) return get(handle, pool, first, count, size, data, stride, flags);
  const size_t values = known->values();
  std::vector<uint64_t> results(count * (values + 1));
  const VkResult result = get(handle, pool, first, count, results.size() * 8, results.data(),
                              (values + 1) * 8, flags | kInFull);
  const size_t width = flags & VK_QUERY_RESULT_64_BIT ? 8 : 4;
  for (size_t query = 0; result >= VK_SUCCESS && query < count; ++query) {
    const uint64_t* own = &results[query * (values + 1)];
    const std::byte* added = known->additions->bytes() + (first + query) * QueryPool::kBytesEach;
    std::byte* target = static_cast<std::byte*>(data) + query * stride;
    const bool isAvailable = own[values] != 0;
    for (size_t i = 0; i < values && (isAvailable || (flags & VK_QUERY_RESULT_PARTIAL_BIT)); ++i) {
      const uint64_t addition = isAvailable ? recipe::load<uint64_t>(added + 8 * i) : 0;
      recipe::storeUnsigned(target + i * width, width, own[i] + addition);
    }
    if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) {
      recipe::storeUnsigned(target + values * width, width, own[values]);
    }
  }
  return result;
}

void reset(CommandBuffer& buffer, VkQueryPool pool, uint32_t first, uint32_t count) {
  const DeviceDispatch& driver = buffer.stages().driver;
  driver.CmdResetQueryPool(buffer.handle(), pool, first, count);
  const auto known = buffer.stages().queryPools.find(pool);
  if (!known || count == 0) return;
  buffer.barrier(kComputeWork | kTransferWork, kTransferWork);
  driver.CmdFillBuffer(buffer.handle(), known->additions->handle(), first * QueryPool::kBytesEach,
                       count * QueryPool::kBytesEach, 0);
  buffer.barrier(kTransferWork, kComputeWork | kHostReads);
}

void copyResults(CommandBuffer& buffer, VkQueryPool pool, uint32_t first, uint32_t count,
                 VkBuffer target, VkDeviceSize offset, VkDeviceSize stride,
                 VkQueryResultFlags flags) {
  Stages& stages = buffer.stages();
  const auto copy = stages.driver.CmdCopyQueryPoolResults;
  const auto known = stages.queryPools.find(pool);
  if (!known) return copy(buffer.handle(), pool, first, count, target, offset, stride, flags);
  if (count == 0) return;
  const VkDeviceSize results = known->resultOffsetOf(first);
  // Lavapipe 22.3 misplaces the availability of two values, so it is asked for only if in doubt.
  const bool waits = flags & VK_QUERY_RESULT_WAIT_BIT;
  copy(buffer.handle(), pool, first, count, known->additions->handle(), results,
       QueryPool::kResultBytes,
       waits ? VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_64_BIT : flags | kInFull);
  ComputeSection section(buffer);
  section.copyQueries({.source = known->additions->address() + results,
                       .additions = known->addressOf(first),
                       .target = stages.device.addressOf(target) + offset,
                       .stride = static_cast<uint32_t>(stride),
                       .values = known->values(),
                       .flags = flags},
                      count);
  section.finish();
}

}  // namespace

void followQueries(DeviceDispatch& table) {
  table.CreateQueryPool = Below<create>::call;
  table.DestroyQueryPool = Below<
      destroyObject<&Stages::queryPools, &DeviceDispatch::DestroyQueryPool, VkQueryPool>>::call;
  table.ResetQueryPool = Below<resetOnHost>::call;
  table.GetQueryPoolResults = Below<getResults>::call;
  table.CmdResetQueryPool = Recorded<reset>::call;
  table.CmdCopyQueryPoolResults = Recorded<copyResults>::call;
}

}  // namespace underpass::layer::stages
