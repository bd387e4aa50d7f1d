#include "layer/features/vertex_attribute_divisor/zero_divisor.h"

#include "layer/services/prepass/emulated_stages.h"

namespace underpass::layer {
namespace {

struct LargestDivisor {
  uint32_t value;
};

// Empty if none has a divisor of 0.
template <class Binding>
std::vector<Binding> withoutZeros(const Device& device, std::span<const Binding> given) {
  if (std::ranges::all_of(given, &Binding::divisor)) return {};
  std::vector own(given.begin(), given.end());
  for (Binding& it : own) {
    if (it.divisor == 0) it.divisor = device.service<LargestDivisor>().value;
  }
  return own;
}

bool setInput(const CommandBuffer& buffer, const Command& command) {
  cmd::SetVertexInputEXT own = command.as<cmd::SetVertexInputEXT>();
  const std::vector bindings = withoutZeros(
      buffer.device, std::span(own.pVertexBindingDescriptions, own.vertexBindingDescriptionCount));
  if (bindings.empty()) return false;
  own.pVertexBindingDescriptions = bindings.data();
  buffer.play(own);
  return true;
}

void edit(PipelineBuild& build) {
  using Divisors = VkPipelineVertexInputDivisorStateCreateInfo;
  GraphicsState& state = build.state;
  const auto* given = find<Divisors>(state.info().pVertexInputState);
  if (!given) return;
  const std::vector divisors = withoutZeros(
      build.device, std::span(given->pVertexBindingDivisors, given->vertexBindingDivisorCount));
  if (divisors.empty()) return;
  state.copier->edit<Divisors>(state.edit(&GraphicsState::Info::pVertexInputState).pNext)
      ->pVertexBindingDivisors = state.copier->copy(divisors).data();
}

bool hasZero(const VertexInput& input) {
  return std::ranges::any_of(input.bindings, [](const auto& it) { return it.divisor == 0; });
}

// With more instances than that divisor, the driver would go on to the next element.
bool mayAdvance(const Draw& draw) {
  if (!draw.state.vertexInput || !hasZero(*draw.state.vertexInput)) return false;
  uint32_t instances = UINT32_MAX;
  forEachDirectDraw(*draw.command, [&](const DirectDraw& it) { instances = it.instances; });
  return instances > draw.buffer.device.service<LargestDivisor>().value;
}

void vary(const GraphicsState& state, const PipelinePlan& plan, Program& program) {
  if (!plan.lowered.prepass && (!state.fixed.vertexInput || hasZero(*state.fixed.vertexInput))) {
    program.rules.push_back({mayAdvance, fetchVertices});
  }
}

}  // namespace

void emulateZeroDivisor(Device& device) {
  const uint32_t largest = device.offer.driver().valueOf("maxVertexAttribDivisor");
  device.services.get<LargestDivisor>(LargestDivisor{largest});
  device.withhold(cmd::SetVertexInputEXT::kId, setInput);
  addPipelineStep(device, {.vary = largest < UINT32_MAX ? vary : nullptr, .edit = edit});
}

}  // namespace underpass::layer
