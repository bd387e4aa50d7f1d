#include "layer/core/device_request.h"
#include "layer/core/implementation.h"
#include "layer/core/offer.h"

namespace underpass::layer {
namespace {

void request(const Offer& offer, DeviceRequest& request) {
  if (offer.driver().usableVersion < VK_API_VERSION_1_1) {
    request.enable(VK_KHR_DEVICE_GROUP_EXTENSION_NAME);
  }
  request.enable("bufferDeviceAddress");
}

}  // namespace

extern const Implementation kDeviceAddresses{.request = request};

}  // namespace underpass::layer
