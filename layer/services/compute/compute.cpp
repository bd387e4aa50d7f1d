#include "layer/services/compute/compute.h"

#include "layer/core/device_request.h"
#include "layer/core/hook.h"
#include "layer/services/images/images.h"
#include "layer/services/pipelines/pipelines.h"

namespace underpass::layer {
namespace {

using Helpers = OnceMap<std::pair<const uint32_t*, uint32_t>, ComputePipeline>;

constexpr size_t kMostRows = 65535;       // The least maxComputeWorkGroupCount.
constexpr uint64_t kMostIdleGroups = 64;  // Beyond as many as do work.

VkResult allocate(Device& device, const VkMemoryAllocateInfo* given,
                  const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  Copier copier(device.log);
  VkMemoryAllocateInfo info = *given;
  const auto* dedicated = find<VkMemoryDedicatedAllocateInfo>(info.pNext);
  if (dedicated && hasStandIn(device, dedicated->image)) {
    copier.remove<VkMemoryDedicatedAllocateInfo>(info.pNext);  // Several images share it.
  }
  const bool mayHoldBuffers = !dedicated || dedicated->image == VK_NULL_HANDLE;
  if (mayHoldBuffers && device.offer.uses("device_addresses")) {
    copier.editOrAdd<VkMemoryAllocateFlagsInfo>(info.pNext).flags |=
        VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
  }
  const auto lock = lockAllocations(device);
  return device.driver.AllocateMemory(device.handle, &info, allocator, memory);
}

PipelinePlan planOf(const Helper& helper) {
  passes::LoweredShader kernel{.stage = spv::ExecutionModelGLCompute,
                               .code = {helper.code.begin(), helper.code.end()}};
  return {.lowered = {.shaders = {std::move(kernel)}},
          .notes = {std::string("the layer's own kernel: ") + helper.name}};
}

// The helpers' atomics have device scope.
void request(const Offer&, DeviceRequest& request) {
  if (request.has("vulkanMemoryModel")) request.set("vulkanMemoryModelDeviceScope", true);
}

// A user whose kernels reach the application's buffers also uses device_addresses, and says which
// usages need one.
void attach(Device& device, const VkDeviceCreateInfo&) {
  device.services.get<Helpers>();
  hook<&DeviceDispatch::AllocateMemory, allocate>(device);
  recordDescriptorCommands(device);
  recordCommands(device, [](const CommandKind& kind) { return kind.keyOf != nullptr; });
  recordCommands(device, {{cmd::BeginConditionalRenderingEXT::kId,
                           cmd::EndConditionalRenderingEXT::kId, cmd::ExecuteCommands::kId}});
}

}  // namespace

extern const Implementation kCompute{.request = request, .attach = attach};

void barrier(const CommandBuffer& buffer, Scope before, Scope after) {
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, before.access,
                               after.access};
  buffer.device.driver.CmdPipelineBarrier(buffer.handle, before.stages, after.stages, 0, 1, &memory,
                                          0, nullptr, 0, nullptr);
}

VkComputePipelineCreateInfo kernelInfo(const PipelineLayout& layout) {
  return {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
          .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                    .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                    .pName = "main"},
          .layout = layout.handle};
}

ComputePipeline compileKernel(const Device& device, VkComputePipelineCreateInfo info,
                              std::span<const uint32_t> code, VkPipelineCache cache,
                              const std::function<PipelinePlan()>& plan) {
  const Pipelines* pipelines = device.services.find<Pipelines>();
  const auto observation =
      pipelines && pipelines->observer ? pipelines->observe(plan(), info) : nullptr;
  const DeviceDispatch& driver = device.driver;
  const VkShaderModuleCreateInfo module{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = code.size_bytes(),
                                        .pCode = code.data()};
  VkPipeline made = VK_NULL_HANDLE;
  VkResult result = driver.CreateShaderModule(device.handle, &module, nullptr, &info.stage.module);
  if (result == VK_SUCCESS) {
    result = driver.CreateComputePipelines(device.handle, cache, 1, &info, nullptr, &made);
    driver.DestroyShaderModule(device.handle, info.stage.module, nullptr);
  }
  ComputePipeline kernel{made, device.objects.find<PipelineLayout>(info.layout)};
  if (result == VK_SUCCESS) kernel.destruction = device.destroyer(driver.DestroyPipeline, made);
  if (observation) observation->setResult(result);
  require(result);
  return kernel;
}

const ComputePipeline& pipelineOf(const Device& device, const Helper& helper,
                                  const PipelineLayout* layout) {
  return device.service<Helpers>().get({helper.code.data(), helper.constant}, [&] {
    const auto usual =
        layout ? nullptr
               : makeObject(device, {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                     .pushConstantRangeCount = 1,
                                     .pPushConstantRanges = &kLaunchRange});
    const VkSpecializationMapEntry entry{0, 0, sizeof helper.constant};
    const VkSpecializationInfo constants{1, &entry, entry.size, &helper.constant};
    VkComputePipelineCreateInfo info = kernelInfo(layout ? *layout : *usual);
    info.stage.pSpecializationInfo = &constants;
    return compileKernel(device, info, helper.code, VK_NULL_HANDLE, [&] { return planOf(helper); });
  });
}

void Dispatcher::dispatch(const ComputePipeline& pipeline, Address jobs, size_t jobBytes,
                          std::span<const uint32_t> groups) {
  const DeviceDispatch& driver = buffer.device.driver;
  if (std::exchange(mustWait_, false)) barrier(buffer, kComputeWork, kComputeWork);
  hasDispatched_ = true;
  if (std::exchange(bound_, pipeline.handle) != pipeline.handle) {
    driver.CmdBindPipeline(buffer.handle, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
  }
  while (!groups.empty()) {
    // A dispatch is as wide as its largest job.
    uint32_t rows = 0, width = 0;
    for (uint64_t busy = 0; rows < std::min(groups.size(), kMostRows); ++rows) {
      const uint32_t wider = std::max(width, groups[rows]);
      busy += groups[rows];
      if (uint64_t{wider} * (rows + 1) > 2 * busy + kMostIdleGroups) break;
      width = wider;
    }
    const Launch launch{std::exchange(jobs, jobs + rows * jobBytes)};
    driver.CmdPushConstants(buffer.handle, pipeline.layout->handle, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                            sizeof launch, &launch);
    driver.CmdDispatch(buffer.handle, width, rows, 1);
    groups = groups.subspan(rows);
  }
}

bool Dispatcher::restart() {
  bound_ = VK_NULL_HANDLE;
  mustWait_ = false;
  return std::exchange(hasDispatched_, false);
}

void runBetweenCommands(CommandBuffer& buffer, const std::function<void(Dispatcher&)>& work) {
  const Command* predicate = buffer.state().predicate;
  if (predicate) buffer.device.driver.CmdEndConditionalRenderingEXT(buffer.handle);
  Dispatcher dispatcher(buffer);
  work(dispatcher);
  if (dispatcher.restart()) buffer.restoreComputeState();
  if (predicate) buffer.play(*predicate);
}

}  // namespace underpass::layer
