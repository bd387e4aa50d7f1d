#include "layer/core/device_request.h"
#include "layer/core/implementation.h"
#include "layer/core/offer.h"

namespace underpass::layer {
namespace {

// Each sample is tested at its own place.
void request(const Offer& offer, DeviceRequest& request) {
  if (offer.driver().has("interpolation_at_samples")) request.enable("sampleRateShading");
}

}  // namespace

extern const Implementation kClipDistance{.request = request};

}  // namespace underpass::layer
