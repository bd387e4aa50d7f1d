#pragma once

#include "layer/services/descriptors/stage_set_layout.h"

namespace underpass::layer {

// The pipeline layout of a stage that has moved. Its constructors throw DriverFailure.
class StageLayout {
 public:
  // For a kernel. It has only the `used` sets, one for each bit, and these push constants.
  StageLayout(const Device& device, const PipelineLayout& own, VkShaderStageFlags stage,
              uint32_t used, const VkPushConstantRange& constants);
  // For a geometry shader in the vertex stage, which uses the sets `moved`.
  StageLayout(const Device& device, const PipelineLayout& own, uint32_t moved, uint32_t used);

  // Null if the application's own will do.
  const std::shared_ptr<const PipelineLayout>& layout() const { return layout_; }
  void bind(CommandBuffer& buffer, const std::vector<BoundSet>& sets,
            const std::function<void(const Command&)>& emit) const;

 private:
  struct Set {
    uint32_t index;
    std::shared_ptr<StageSetLayout> ofCopy;  // Null if it takes the application's set.
  };

  VkDescriptorSetLayout use(const Device& device, const SetLayout& set, uint32_t index,
                            std::optional<StageMove> move);

  VkPipelineBindPoint point_;
  std::vector<Set> sets_;
  std::shared_ptr<const PipelineLayout> layout_;
};

// Whether the vertex stage's limits have room for the geometry stage's bindings too.
bool canMergeGeometryBindings(const Device& device, const PipelineLayout& layout);

}  // namespace underpass::layer
