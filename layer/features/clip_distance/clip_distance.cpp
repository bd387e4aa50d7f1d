#include "layer/core/device_request.h"
#include "layer/core/implementation.h"
#include "layer/core/offer.h"

namespace underpass::layer {

// Each sample is tested at its own place.
extern const Implementation kClipDistance{
    .request = [](const Offer& offer, DeviceRequest& request) {
      if (offer.driver().has("interpolation_at_samples")) request.enable("sampleRateShading");
    }};

}  // namespace underpass::layer
