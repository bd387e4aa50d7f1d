#include "layer/core/device_request.h"
#include "layer/core/implementation.h"
#include "layer/features/vertex_attribute_divisor/zero_divisor.h"
#include "layer/services/prepass/emulated_stages.h"

namespace underpass::layer {
namespace {

// Only the GPU knows an indirect draw's first instance.
bool isBeyondDriver(const Draw& draw) {
  return draw.state.vertexInput && draw.state.vertexInput->divides() &&
         firstInstanceOf(*draw.command) != 0U;
}

// An emulated draw fetches attributes by itself.
void vary(const GraphicsState& state, const PipelinePlan& plan, Program& program) {
  const std::optional<VertexInput>& input = state.fixed.vertexInput;
  if (!plan.lowered.prepass && (!input || input->divides())) {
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
  if (!device.offer.driver().has("vertexAttributeInstanceRateZeroDivisor"))
    emulateZeroDivisor(device);
}

}  // namespace

extern const Implementation kVertexAttributeDivisor{.request = request, .attach = attach};

}  // namespace underpass::layer
