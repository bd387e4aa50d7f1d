#include "layer/core/device_request.h"
#include "layer/core/implementation.h"
#include "layer/services/prepass/emulated_stages.h"

namespace underpass::layer {
namespace {

bool divides(const VertexInput& input) {
  return std::ranges::any_of(input.bindings, [](const auto& it) { return it.divisor != 1; });
}

// Only the GPU knows an indirect draw's first instance.
bool isBeyondDriver(const Draw& draw) {
  if (!divides(draw.state.vertexInput.value_or(VertexInput{}))) return false;
  bool isDirect = false;
  bool skipsInstances = false;
  forEachDirectDraw(*draw.command, [&](const DirectDraw& it) {
    isDirect = true;
    skipsInstances |= it.firstInstance != 0;
  });
  return !isDirect || skipsInstances;
}

// An emulated draw fetches attributes by itself.
void vary(const GraphicsState& state, const PipelinePlan& plan, Program& program) {
  const std::optional<VertexInput>& input = state.fixed.vertexInput;
  if (!plan.lowered.prepass && (!input || divides(*input))) {
    program.rules.push_back({isBeyondDriver, fetchVertices});
  }
}

// The EXT form had no feature to enable at first. With it, a driver that has both may get that
// form.
void request(const Offer&, DeviceRequest& request) {
  request.enable("vertexAttributeInstanceRateDivisor");
  request.disable(VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME);
  request.enable(VK_KHR_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME);
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  if (!device.offer.driver().has("supportsNonZeroFirstInstance")) {
    addPipelineStep(device, {.vary = vary});
  }
}

}  // namespace

extern const Implementation kVertexAttributeDivisor{.request = request, .attach = attach};

}  // namespace underpass::layer
