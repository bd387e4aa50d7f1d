// Prints the highest feature level at which a Direct3D 11 device can be created.

#include <cstdio>

#include "tests/clients/device.h"

int main() {
  const underpass::clients::Device device = underpass::clients::createDevice();
  if (!device.handle) {
    std::puts("feature level none");
    return 0;
  }
  std::printf("feature level %d_%d\n", device.level >> 12, (device.level >> 8) & 0xf);
  device.context->Release();
  device.handle->Release();
}
