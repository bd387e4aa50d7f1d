#include "layer/pipeline/vertex_input.h"

namespace underpass::layer {

FedVertexInput::FedVertexInput(const VkPipelineVertexInputStateCreateInfo& original,
                               const passes::DrawInputs& inputs, uint32_t maxBindings)
    : info_(original),
      chain_(original.pNext),
      bindings_(original.pVertexBindingDescriptions,
                original.pVertexBindingDescriptions + original.vertexBindingDescriptionCount),
      attributes_(original.pVertexAttributeDescriptions,
                  original.pVertexAttributeDescriptions + original.vertexAttributeDescriptionCount),
      taken_(addFeedAttributes(bindings_, attributes_, inputs, maxBindings)) {
  dropDivisorsOfTaken();
  info_.pNext = chain_.head();
  info_.vertexBindingDescriptionCount = static_cast<uint32_t>(bindings_.size());
  info_.pVertexBindingDescriptions = bindings_.data();
  info_.vertexAttributeDescriptionCount = static_cast<uint32_t>(attributes_.size());
  info_.pVertexAttributeDescriptions = attributes_.data();
}

// A divisor needs a binding at instance rate, which ours are not.
void FedVertexInput::dropDivisorsOfTaken() {
  constexpr auto kType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT;
  auto* state = chain_.edit<VkPipelineVertexInputDivisorStateCreateInfoEXT>(kType);
  if (!state) return;
  for (uint32_t i = 0; i < state->vertexBindingDivisorCount; ++i) {
    const VkVertexInputBindingDivisorDescriptionEXT& divisor = state->pVertexBindingDivisors[i];
    const auto binding =
        std::ranges::find(bindings_, divisor.binding, &VkVertexInputBindingDescription::binding);
    if (binding != bindings_.end() && binding->inputRate == VK_VERTEX_INPUT_RATE_INSTANCE) {
      divisors_.push_back(divisor);
    }
  }
  state->vertexBindingDivisorCount = static_cast<uint32_t>(divisors_.size());
  state->pVertexBindingDivisors = divisors_.data();
  if (divisors_.empty()) chain_.remove(kType);
}

}  // namespace underpass::layer
