#pragma once

#include "layer/stages/record/command_buffer.h"

namespace underpass::layer::stages {

// The layer's own dispatches, outside a render pass. They ignore the application's predicate, and
// `finish` gives it back its state.
class ComputeSection {
 public:
  // Takes note of the state as it is now.
  explicit ComputeSection(CommandBuffer& buffer);

  void bind(VkPipeline pipeline, VkPipelineLayout layout, const Launch& launch);
  void bind(Fixed kernel, const Launch& launch);
  // After a transfer has written the source, and with its barriers.
  void copyQueries(const QueryCopy& copy, uint32_t count);
  void finish();

 private:
  CommandBuffer& buffer_;
  const Command* predicate_;
  std::vector<const Command*> disturbed_;
  VkPipeline bound_ = VK_NULL_HANDLE;
};

}  // namespace underpass::layer::stages
