#pragma once

#include <list>

#include "layer/services/compute/compute.h"

namespace underpass::layer::bc {

// The buffer in which blocks become texels, a round at a time. The decoders reach it through a
// descriptor, since v3dv cannot always run a command buffer again whose shaders use addresses.
struct DecodingScratch {
  static constexpr uint32_t kBytes = 2 << 20;

  std::unique_ptr<GpuBuffer> buffer;
  VkDescriptorSet set = VK_NULL_HANDLE;
  Cleanup pool;
};

// A device's supply of them. Safe to use from any thread. It makes nothing until it is asked, and
// then throws DriverFailure.
class Scratches {
 public:
  Scratches(const Device& device, const VkDeviceCreateInfo& info);

  const PipelineLayout& layout() const { return *shared().layout; }
  // No other command buffer can use it at the same time. One with SIMULTANEOUS_USE shares it with
  // itself, if it runs on two queues at once.
  const DecodingScratch& of(CommandBuffer& buffer);

 private:
  struct Loan;
  struct Shared {
    std::shared_ptr<const PipelineLayout> layout;
    std::unique_ptr<GpuBuffer> tables;
  };

  const Shared& shared() const;
  DecodingScratch make() const;

  const Device& device_;
  std::map<uint32_t, uint32_t> queues_;  // Their number, by family.
  OnceMap<bool, Shared> shared_;
  OnceMap<uint32_t, DecodingScratch> ofOnlyQueues_;  // By family.
  std::mutex mutex_;
  std::list<DecodingScratch> spares_;
};

}  // namespace underpass::layer::bc
