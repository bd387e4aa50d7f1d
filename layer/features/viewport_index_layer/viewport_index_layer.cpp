#include "layer/core/device_request.h"
#include "layer/core/implementation.h"
#include "layer/core/offer.h"

namespace underpass::layer {
namespace {

// Shaders of SPIR-V 1.5 can have Layer from a driver that lacks the extension.
void request(const Offer& offer, DeviceRequest& request) {
  const DriverFacts& driver = offer.driver();
  request.set("shaderOutputLayer",
              driver.has("shaderOutputLayer") &&
                  !driver.has(VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME));
}

}  // namespace

extern const Implementation kViewportIndexLayer{.request = request};

}  // namespace underpass::layer
