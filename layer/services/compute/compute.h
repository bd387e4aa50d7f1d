#pragma once

#include "layer/core/command_buffer.h"
#include "layer/core/kept_objects.h"
#include "layer/services/memory/memory.h"
#include "passes/prepass/contract.h"

namespace underpass::layer {

using namespace passes::prepass;

struct PipelinePlan;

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

// The push constants of every kernel that a Dispatcher runs.
inline constexpr VkPushConstantRange kLaunchRange{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(Launch)};
VkComputePipelineCreateInfo kernelInfo(const PipelineLayout& layout);
// `info` lacks only its module. `plan` says what an observer is shown. Throws DriverFailure.
ComputePipeline compileKernel(const Device& device, VkComputePipelineCreateInfo info,
                              std::span<const uint32_t> code, VkPipelineCache cache,
                              const std::function<PipelinePlan()>& plan);

// A kernel that is built into the library, with the value of its specialization constant. It is
// compiled when a device first needs it.
struct Helper {
  const char* name;
  std::span<const uint32_t> code;
  uint32_t constant = 0;
};

// Without a layout it has a Launch, and no descriptors. Throws DriverFailure.
const ComputePipeline& pipelineOf(const Device& device, const Helper& helper,
                                  const PipelineLayout* layout = nullptr);

// Work for one kernel.
template <class Job>
struct Batch {
  void add(const Job& job, uint32_t invocations, uint32_t groupSize = kGroupSize) {
    if (invocations == 0) return;
    jobs.push_back(job);
    groups.push_back((invocations - 1) / groupSize + 1);
  }

  std::vector<Job> jobs;
  std::vector<uint32_t> groups;  // For each.
};

// Records the layer's own dispatches, outside a render pass. Jobs share a dispatch where they can.
// It leaves the application's state disturbed.
class Dispatcher {
 public:
  explicit Dispatcher(CommandBuffer& buffer) : buffer(buffer) {}

  template <class Job>
  void run(const ComputePipeline& pipeline, const Batch<Job>& batch) {
    if (batch.jobs.empty()) return;
    dispatch(pipeline, upload(buffer, batch.jobs).address, sizeof(Job), batch.groups);
  }
  template <class Job>
  void run(const Helper& helper, const Batch<Job>& batch) {
    if (!batch.jobs.empty()) run(pipelineOf(buffer.device, helper), batch);
  }
  // What is dispatched after this waits for what was before.
  void nextPhase() { mustWait_ = hasDispatched_; }
  // For a caller that binds and dispatches a kernel by itself.
  void noteOwnDispatch() {
    hasDispatched_ = true;
    bound_ = VK_NULL_HANDLE;
  }
  // For after a barrier of the caller's own. Returns whether it has dispatched since the last.
  bool restart();

  CommandBuffer& buffer;

 private:
  void dispatch(const ComputePipeline& pipeline, Address jobs, size_t jobBytes,
                std::span<const uint32_t> groups);

  VkPipeline bound_ = VK_NULL_HANDLE;
  bool hasDispatched_ = false;
  bool mustWait_ = false;
};

// Runs the work outside the application's predicate, and then gives it back its state.
void runBetweenCommands(CommandBuffer& buffer, const std::function<void(Dispatcher&)>& work);

}  // namespace underpass::layer
