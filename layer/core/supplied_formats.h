#pragma once

#include <functional>

#include "layer/base/log.h"
#include "layer/core/offer.h"

namespace underpass::layer {

// How a feature answers for the formats that it supplies. Queries of Vulkan 1.0 come in the newer
// structs too, and `driver` asks in the form that the application has used.
struct SuppliedFormats {
  using FormatQuery = std::function<void(VkFormat, VkFormatProperties2&)>;
  using ImageQuery =
      std::function<VkResult(const VkPhysicalDeviceImageFormatInfo2&, VkImageFormatProperties2&)>;

  bool (*has)(const Offer& offer, VkFormat format);
  void (*describe)(const FormatQuery& driver, VkFormat format, VkFormatProperties2& answer);
  VkResult (*describeImage)(const ImageQuery& driver, const Log& log,
                            const VkPhysicalDeviceImageFormatInfo2& info,
                            VkImageFormatProperties2& answer);
};

}  // namespace underpass::layer
