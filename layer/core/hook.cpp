#include "layer/core/hook.h"

namespace underpass::layer {

VkResult resultOfException() noexcept {
  try {
    throw;
  } catch (const DriverFailure& failure) {
    return failure.result;
  } catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "underpass: error: internal error: %s\n", error.what());
    return VK_ERROR_UNKNOWN;
  } catch (...) {
    std::fputs("underpass: error: internal error: an unexpected exception\n", stderr);
    return VK_ERROR_UNKNOWN;
  }
}

}  // namespace underpass::layer
