#include "layer/features/texture_compression_bc/scratch.h"

#include "layer/features/texture_compression_bc/contract.h"
#include "layer/features/texture_compression_bc/partitions.h"

namespace underpass::layer::bc {
namespace {

constexpr size_t kMostSpares = 4;
constexpr auto kDescriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;

}  // namespace

// One recording's own. Lists hand it over without allocating, which a destructor must not do.
struct Scratches::Loan {
  explicit Loan(Scratches& lender) : lender(lender) {
    std::unique_lock lock(lender.mutex_);
    if (!lender.spares_.empty()) {
      lent.splice(lent.end(), lender.spares_, lender.spares_.begin());
      return;
    }
    lock.unlock();
    lent.push_back(lender.make());
  }
  ~Loan() {
    const std::lock_guard lock(lender.mutex_);
    if (lender.spares_.size() < kMostSpares) lender.spares_.splice(lender.spares_.end(), lent);
  }

  Scratches& lender;
  std::list<DecodingScratch> lent;
};

Scratches::Scratches(const Device& device, const VkDeviceCreateInfo& info) : device_(device) {
  for (const auto& it : std::span(info.pQueueCreateInfos, info.queueCreateInfoCount)) {
    queues_[it.queueFamilyIndex] += it.queueCount;
  }
}

const Scratches::Shared& Scratches::shared() const {
  return shared_.get(true, [&] {
    Shared made;
    made.tables =
        GpuBuffer::create(device_, sizeof kPartitions + kOverreadBytes,
                          VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, GpuBuffer::Place::HostCoherent);
    std::memcpy(made.tables->bytes(), kPartitions, sizeof kPartitions);
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, kDescriptorType, 1, VK_SHADER_STAGE_COMPUTE_BIT},
        {1, kDescriptorType, 1, VK_SHADER_STAGE_COMPUTE_BIT}};
    const auto set = makeObject(
        device_, VkDescriptorSetLayoutCreateInfo{kStructureType<VkDescriptorSetLayoutCreateInfo>,
                                                 nullptr, 0, 2, bindings});
    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(DecodeJob)};
    made.layout =
        makeObject(device_, VkPipelineLayoutCreateInfo{kStructureType<VkPipelineLayoutCreateInfo>,
                                                       nullptr, 0, 1, &set->handle, 1, &range});
    return made;
  });
}

// Barriers make the command buffers of one queue take turns. With several queues, nobody knows
// yet which of them will get this one.
const DecodingScratch& Scratches::of(CommandBuffer& buffer) {
  if (queues_.at(buffer.family) > 1) return buffer.recordingData.get<Loan>(*this).lent.front();
  return ofOnlyQueues_.get(buffer.family, [&] { return make(); });
}

DecodingScratch Scratches::make() const {
  const DeviceDispatch& driver = device_.driver;
  DecodingScratch made;
  made.buffer =
      GpuBuffer::create(device_, DecodingScratch::kBytes + kOverreadBytes,
                        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                            VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                        GpuBuffer::Place::Device);
  const VkDescriptorPoolSize size{kDescriptorType, 2};
  const VkDescriptorPoolCreateInfo poolInfo{
      kStructureType<VkDescriptorPoolCreateInfo>, nullptr, 0, 1, 1, &size};
  VkDescriptorPool pool = VK_NULL_HANDLE;
  require(driver.CreateDescriptorPool(device_.handle, &poolInfo, nullptr, &pool));
  made.pool = device_.destroyer(driver.DestroyDescriptorPool, pool);
  const VkDescriptorSetAllocateInfo allocation{kStructureType<VkDescriptorSetAllocateInfo>, nullptr,
                                               pool, 1, &layout().sets[0]->handle};
  require(driver.AllocateDescriptorSets(device_.handle, &allocation, &made.set));
  const VkDescriptorBufferInfo buffers[] = {{made.buffer->handle(), 0, VK_WHOLE_SIZE},
                                            {shared().tables->handle(), 0, VK_WHOLE_SIZE}};
  const VkWriteDescriptorSet write{.sType = kStructureType<VkWriteDescriptorSet>,
                                   .dstSet = made.set,
                                   .descriptorCount = 2,
                                   .descriptorType = kDescriptorType,
                                   .pBufferInfo = buffers};
  driver.UpdateDescriptorSets(device_.handle, 1, &write, 0, nullptr);
  return made;
}

}  // namespace underpass::layer::bc
