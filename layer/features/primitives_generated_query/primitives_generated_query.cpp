// While such a query is active, the pre-pass makes every draw and counts its primitives.

#include "layer/core/device_request.h"
#include "layer/core/implementation.h"
#include "layer/services/prepass/emulated_stages.h"

namespace underpass::layer {
namespace {

bool isQueried(const Draw& draw) {
  return draw.buffer.recordingData.get<SweptPass>().countsPrimitives;
}

void vary(const GraphicsState&, const PipelinePlan& plan, Program& program) {
  if (!plan.lowered.prepass) program.rules.push_back({isQueried, fetchVertices});
}

void advertise(const Offer& offer, void* answer) {
  if (auto* it = find<VkPhysicalDevicePrimitivesGeneratedQueryFeaturesEXT>(answer)) {
    it->primitivesGeneratedQueryWithNonZeroStreams = offer.holds("geometry_streams");
  }
}

void request(const Offer&, DeviceRequest& request) {
  request.remove<VkPhysicalDevicePrimitivesGeneratedQueryFeaturesEXT>();
}

void attach(Device& device, const VkDeviceCreateInfo&) { addPipelineStep(device, {.vary = vary}); }

}  // namespace

extern const Implementation kPrimitivesGeneratedQuery{advertise, request, attach};

}  // namespace underpass::layer
