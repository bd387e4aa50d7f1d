#pragma once

#include "layer/core/supplied_formats.h"

// What stands for each BC format in the driver.
namespace underpass::layer::bc {

inline constexpr uint32_t kBlockSide = 4;

enum class Codec : uint8_t { Bc1Opaque, Bc1, Bc2, Bc3, Bc4, Bc5, Bc6h, Bc7 };

// Vulkan's compatibility class: two formats, which may view each other's images.
struct FormatClass {
  VkFormat blockFormat() const {
    return blockBytes == 8 ? VK_FORMAT_R32G32_UINT : VK_FORMAT_R32G32B32A32_UINT;
  }
  // Its decoded format has an alpha component that it lacks itself.
  bool gainsAlpha() const { return codec == Codec::Bc1Opaque || codec == Codec::Bc6h; }

  Codec codec;
  uint32_t blockBytes;
  uint32_t texelBytes;
  std::array<VkFormat, 2> decoded;
  bool hasSigned;  // Then the second decodes to other bytes. Otherwise it is the first's sRGB form.
};

struct Format {
  static std::optional<Format> of(VkFormat format);

  const FormatClass* operator->() const { return formatClass; }
  VkFormat decoded() const { return formatClass->decoded[isSecond]; }
  bool isSigned() const { return formatClass->hasSigned && isSecond; }
  Format sibling() const { return {formatClass, !isSecond}; }
  VkFormat name() const;

  const FormatClass* formatClass;
  bool isSecond;
};

// Whether the layer supplies it, and not the driver.
bool isEmulated(const Offer& offer, VkFormat format);

// The flags and usage of the driver's images, from the application's.
struct Purpose {
  VkImageCreateFlags flags;
  VkImageUsageFlags usage;
};
Purpose purposeOfTexels(Purpose given, bool hasSrgbViews);
Purpose purposeOfBlocks(Purpose given);

extern const SuppliedFormats kFormats;

}  // namespace underpass::layer::bc
