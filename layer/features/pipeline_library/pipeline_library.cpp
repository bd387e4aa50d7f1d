#include "layer/core/device_request.h"
#include "layer/core/implementation.h"

namespace underpass::layer {
namespace {

// Where the emulation is forced, the driver's libraries still need it.
void request(const Offer&, DeviceRequest& request) {
  request.enable(VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME);
}

}  // namespace

extern const Implementation kPipelineLibrary{.request = request};

}  // namespace underpass::layer
