#include "layer/stages/pass/compute_section.h"

namespace underpass::layer::stages {

ComputeSection::ComputeSection(CommandBuffer& buffer)
    : buffer_(buffer),
      predicate_(buffer.shadow().predicate),
      disturbed_(buffer.shadow().bound.log.select(setsComputeState)) {}

void ComputeSection::bind(VkPipeline pipeline, VkPipelineLayout layout, const Launch& launch) {
  const DeviceDispatch& driver = buffer_.stages().driver;
  if (bound_ == VK_NULL_HANDLE && predicate_)
    driver.CmdEndConditionalRenderingEXT(buffer_.handle());
  if (std::exchange(bound_, pipeline) != pipeline) {
    driver.CmdBindPipeline(buffer_.handle(), VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  }
  driver.CmdPushConstants(buffer_.handle(), layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof launch,
                          &launch);
}

void ComputeSection::bind(Fixed kernel, const Launch& launch) {
  FixedKernels& kernels = buffer_.stages().kernels;
  bind(kernels.pipeline(kernel), kernels.layout(), launch);
}

void ComputeSection::copyQueries(const QueryCopy& copy, uint32_t count) {
  buffer_.barrier(kTransferWork | kComputeWork, kComputeWork);
  bind(Fixed::CopyQueries, {.data = buffer_.upload(&copy, sizeof copy).address, .count = count});
  buffer_.stages().driver.CmdDispatch(buffer_.handle(), (count + kGroupSize - 1) / kGroupSize, 1,
                                      1);
  buffer_.barrier(kComputeWork, kTransferWork | kHostReads);
}

void ComputeSection::finish() {
  if (std::exchange(bound_, VK_NULL_HANDLE) == VK_NULL_HANDLE) return;
  for (const Command* command : disturbed_) buffer_.play(*command);
  if (predicate_) buffer_.play(*predicate_);
}

}  // namespace underpass::layer::stages
