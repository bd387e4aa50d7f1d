#include "layer/core/device_request.h"
#include "layer/core/implementation.h"

namespace underpass::layer {

extern const Implementation kDistances{.request = [](const Offer&, DeviceRequest& request) {
  request.enable("shaderDemoteToHelperInvocation");
}};

}  // namespace underpass::layer
