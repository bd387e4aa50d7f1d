#pragma once

#include "layer/core/command_buffer.h"
#include "layer/core/kept_objects.h"
#include "passes/prepass/contract.h"

namespace underpass::layer {

using namespace passes::prepass;

// What any buffer of the layer's needs, if a kernel touches it.
inline constexpr VkBufferUsageFlags kKernelUsage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                                   VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                                   VK_BUFFER_USAGE_TRANSFER_DST_BIT;

// One side of a memory barrier.
struct Scope {
  VkPipelineStageFlags stages;
  VkAccessFlags access;

  constexpr Scope operator|(Scope other) const {
    return {stages | other.stages, access | other.access};
  }
};

inline constexpr Scope kComputeWork{
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
    VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_UNIFORM_READ_BIT};
inline constexpr Scope kTransferWork{VK_PIPELINE_STAGE_TRANSFER_BIT,
                                     VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};
inline constexpr Scope kHostReads{VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT};
inline constexpr Scope kAllWork{VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};

void barrier(const CommandBuffer& buffer, Scope before, Scope after);

struct ComputePipeline {
  VkPipeline handle = VK_NULL_HANDLE;
  std::shared_ptr<const PipelineLayout> layout;
  Cleanup destruction;
};

// These two throw DriverFailure. Every kernel has a Launch as its push constants.
std::shared_ptr<const PipelineLayout> makeKernelLayout(const Device& device,
                                                       std::span<const VkDescriptorSetLayout> sets);
VkComputePipelineCreateInfo kernelInfo(const PipelineLayout& layout);
// `info` lacks only its module.
ComputePipeline compileKernel(const Device& device, VkComputePipelineCreateInfo info,
                              std::span<const uint32_t> code, VkPipelineCache cache);

// A kernel that is built into the library. It is compiled when a device first needs it.
using Helper = std::span<const uint32_t>;

// The layer's own dispatches, outside a render pass. They ignore the application's predicate, and
// `finish` gives it back its state.
class ComputeSection {
 public:
  // Takes note of the state as it is now.
  explicit ComputeSection(CommandBuffer& buffer);

  void bind(const ComputePipeline& pipeline, const Launch& launch);
  void bind(Helper helper, const Launch& launch);
  void finish();

  CommandBuffer& buffer;

 private:
  const Command* predicate_;
  std::vector<const Command*> disturbed_;
  VkPipeline bound_ = VK_NULL_HANDLE;
};

}  // namespace underpass::layer
