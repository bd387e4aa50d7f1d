// The driver does not see what kernels count. The layer keeps that, and adds it to every result.

#include "layer/services/queries/queries.h"

#include "common/dump/schema.h"
#include "layer/core/hook.h"
#include "layer/services/memory/memory.h"

namespace underpass::layer {
namespace {

constexpr uint32_t kCopyQueries[] = {
#include "layer/services/queries/copy_queries.comp.inc"
};

constexpr VkQueryResultFlags kInFull =
    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT;

// After a transfer has written the source, and with its barriers.
void copyQueries(ComputeSection& section, const QueryCopy& copy, uint32_t count) {
  CommandBuffer& buffer = section.buffer;
  barrier(buffer, kTransferWork | kComputeWork, kComputeWork);
  section.bind(kCopyQueries, {.data = upload(buffer, &copy, sizeof copy).address, .count = count});
  buffer.device.driver.CmdDispatch(buffer.handle, (count + kGroupSize - 1) / kGroupSize, 1, 1);
  barrier(buffer, kComputeWork, kTransferWork | kHostReads);
}

VkResult create(Device& device, const VkQueryPoolCreateInfo* info,
                const VkAllocationCallbacks* allocator, VkQueryPool* created) {
  if (!device.service<Queries>().types.contains(info->queryType)) {
    return device.driver.CreateQueryPool(device.handle, info, allocator, created);
  }
  auto pool = std::make_shared<QueryPool>();
  pool->type = info->queryType;
  pool->count = info->queryCount;
  const VkDeviceSize size = pool->resultOffsetOf(pool->count);
  pool->additions = GpuBuffer::create(device, size, kKernelUsage, GpuBuffer::Place::HostCoherent);
  std::memset(pool->additions->bytes(), 0, static_cast<size_t>(size));
  if (pool->type != VK_QUERY_TYPE_OCCLUSION) {
    require(device.driver.CreateQueryPool(device.handle, info, nullptr, &pool->spares));
    pool->ofSpares = device.destroyer(device.driver.DestroyQueryPool, pool->spares);
  }
  require(device.driver.CreateQueryPool(device.handle, info, allocator, created));
  device.objects.add(*created, std::move(pool));
  return VK_SUCCESS;
}

void resetOnHost(Device& device, VkQueryPool pool, uint32_t first, uint32_t count) {
  device.driver.ResetQueryPool(device.handle, pool, first, count);
  if (const auto known = device.objects.find<QueryPool>(pool)) {
    std::memset(known->additions->bytes() + first * QueryPool::kBytesEach, 0,
                count * QueryPool::kBytesEach);
  }
}

VkResult getResults(Device& device, VkQueryPool pool, uint32_t first, uint32_t count, size_t size,
                    void* data, VkDeviceSize stride, VkQueryResultFlags flags) {
  const auto get = device.driver.GetQueryPoolResults;
  const auto known = device.objects.find<QueryPool>(pool);
  if (!known || count == 0)
    return get(device.handle, pool, first, count, size, data, stride, flags);
  const size_t values = known->values();
  std::vector<uint64_t> results(count * (values + 1));
  const VkResult result = get(device.handle, pool, first, count, results.size() * 8, results.data(),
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
  const DeviceDispatch& driver = buffer.device.driver;
  driver.CmdResetQueryPool(buffer.handle, pool, first, count);
  const auto known = buffer.device.objects.find<QueryPool>(pool);
  if (!known || count == 0) return;
  barrier(buffer, kComputeWork | kTransferWork, kTransferWork);
  driver.CmdFillBuffer(buffer.handle, known->additions->handle(), first * QueryPool::kBytesEach,
                       count * QueryPool::kBytesEach, 0);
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
  const VkDeviceSize results = known->resultOffsetOf(first);
  // Lavapipe 22.3 misplaces the availability of two values, so it is asked for only if in doubt.
  const bool waits = flags & VK_QUERY_RESULT_WAIT_BIT;
  copy(buffer.handle, pool, first, count, known->additions->handle(), results,
       QueryPool::kResultBytes,
       waits ? VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_64_BIT : flags | kInFull);
  ComputeSection section(buffer);
  copyQueries(section,
              {.source = known->additions->address() + results,
               .additions = known->addressOf(first),
               .target = layer::addressOf(device, target) + offset,
               .stride = static_cast<uint32_t>(stride),
               .values = known->values(),
               .flags = flags},
              count);
  section.finish();
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  device.services.get<Queries>();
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

void SpareQueries::addTo(const QueryPool& own, uint32_t query, ComputeSection& section) const {
  CommandBuffer& buffer = section.buffer;
  const VkDeviceSize stride = VkDeviceSize{8} * own.values();
  barrier(buffer, kComputeWork | kTransferWork, kTransferWork);
  buffer.device.driver.CmdCopyQueryPoolResults(buffer.handle, pool, first, count, results.handle(),
                                               offset, stride,
                                               VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  for (VkDeviceSize value = 0; value < stride; value += 8) {
    copyQueries(
        section,
        {.source = results.address() + offset + value, .additions = own.addressOf(query) + value},
        count);
  }
}

}  // namespace underpass::layer
