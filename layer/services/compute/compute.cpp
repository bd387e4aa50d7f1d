#include "layer/services/compute/compute.h"

#include "layer/core/device_request.h"
#include "layer/core/hook.h"
#include "layer/services/memory/memory.h"

namespace underpass::layer {
namespace {

using Helpers = OnceMap<const uint32_t*, ComputePipeline>;

// Push constants count, whatever their stage.
bool setsComputeState(const Command* command) {
  auto isCompute = [](const auto* bind) {
    return bind && bind->pipelineBindPoint == VK_PIPELINE_BIND_POINT_COMPUTE;
  };
  return command->id == cmd::PushConstants::kId || isCompute(command->tryAs<cmd::BindPipeline>()) ||
         isCompute(command->tryAs<cmd::BindDescriptorSets>()) ||
         isCompute(command->tryAs<cmd::PushDescriptorSet>());
}

VkResult allocate(Device& device, const VkMemoryAllocateInfo* given,
                  const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  Copier copier(device.log);
  VkMemoryAllocateInfo info = *given;
  const auto* dedicated = find<VkMemoryDedicatedAllocateInfo>(info.pNext);
  if (!dedicated || dedicated->image == VK_NULL_HANDLE) {
    copier.editOrAdd<VkMemoryAllocateFlagsInfo>(info.pNext).flags |=
        VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
  }
  return device.driver.AllocateMemory(device.handle, &info, allocator, memory);
}

// The helpers' atomics have device scope.
void request(const Offer&, DeviceRequest& request) {
  if (request.has("vulkanMemoryModel")) request.set("vulkanMemoryModelDeviceScope", true);
}

// Kernels reach the application's buffers by address. Each user says which usages need one.
void attach(Device& device, const VkDeviceCreateInfo&) {
  device.services.get<Helpers>();
  hook<&DeviceDispatch::AllocateMemory, allocate>(device);
  recordDescriptorCommands(device);
  recordCommands(device, {{cmd::BindPipeline::kId, cmd::BeginConditionalRenderingEXT::kId,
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

std::shared_ptr<const PipelineLayout> makeKernelLayout(
    const Device& device, std::span<const VkDescriptorSetLayout> sets) {
  const VkPushConstantRange launch{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(Launch)};
  return makeObject(device, {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                             .setLayoutCount = static_cast<uint32_t>(sets.size()),
                             .pSetLayouts = sets.data(),
                             .pushConstantRangeCount = 1,
                             .pPushConstantRanges = &launch});
}

VkComputePipelineCreateInfo kernelInfo(const PipelineLayout& layout) {
  return {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
          .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                    .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                    .pName = "main"},
          .layout = layout.handle};
}

ComputePipeline compileKernel(const Device& device, VkComputePipelineCreateInfo info,
                              std::span<const uint32_t> code, VkPipelineCache cache) {
  const DeviceDispatch& driver = device.driver;
  const VkShaderModuleCreateInfo module{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = code.size_bytes(),
                                        .pCode = code.data()};
  require(driver.CreateShaderModule(device.handle, &module, nullptr, &info.stage.module));
  const Cleanup ofModule = device.destroyer(driver.DestroyShaderModule, info.stage.module);
  VkPipeline made = VK_NULL_HANDLE;
  require(driver.CreateComputePipelines(device.handle, cache, 1, &info, nullptr, &made));
  return {made, device.objects.find<PipelineLayout>(info.layout),
          device.destroyer(driver.DestroyPipeline, made)};
}

ComputeSection::ComputeSection(CommandBuffer& buffer)
    : buffer(buffer), predicate_(buffer.state().predicate), disturbed_(buffer.state().commands()) {
  std::erase_if(disturbed_, std::not_fn(setsComputeState));
}

void ComputeSection::bind(const ComputePipeline& pipeline, const Launch& launch) {
  const DeviceDispatch& driver = buffer.device.driver;
  if (bound_ == VK_NULL_HANDLE && predicate_) driver.CmdEndConditionalRenderingEXT(buffer.handle);
  if (std::exchange(bound_, pipeline.handle) != pipeline.handle) {
    driver.CmdBindPipeline(buffer.handle, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
  }
  driver.CmdPushConstants(buffer.handle, pipeline.layout->handle, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                          sizeof launch, &launch);
}

void ComputeSection::bind(Helper helper, const Launch& launch) {
  const Device& device = buffer.device;
  auto compile = [&] {
    const auto layout = makeKernelLayout(device, {});
    return compileKernel(device, kernelInfo(*layout), helper, VK_NULL_HANDLE);
  };
  bind(device.service<Helpers>().get(helper.data(), compile), launch);
}

void ComputeSection::finish() {
  if (std::exchange(bound_, VK_NULL_HANDLE) == VK_NULL_HANDLE) return;
  for (const Command* command : disturbed_) buffer.play(*command);
  if (predicate_) buffer.play(*predicate_);
}

}  // namespace underpass::layer
