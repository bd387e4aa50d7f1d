#include "layer/core/device_request.h"
#include "layer/core/implementation.h"

namespace underpass::layer {
namespace {

void request(const Offer&, DeviceRequest& request) {
  request.enable("shaderDemoteToHelperInvocation");
}

}  // namespace

extern const Implementation kDistances{.request = request};

}  // namespace underpass::layer
