#include "layer/core/device_request.h"
#include "layer/core/implementation.h"
#include "layer/core/sampler_step.h"
#include "layer/features/texture_compression_bc/hooks.h"
#include "layer/features/texture_compression_bc/view_writes.h"

namespace underpass::layer {
namespace {

using namespace bc;

struct Following {
  Cleanup end;
};

std::shared_ptr<StandIn> makeStandIn(const Device& device, const VkImageCreateInfo& info,
                                     Image& record) {
  const std::optional<Format> format = emulatedFormat(device, info.format);
  if (!format) return nullptr;
  const std::string note = "decodes images of VkFormat " + std::to_string(info.format);
  if (device.isFirstWarning(note)) device.log.info(note);
  auto image = std::make_shared<CompressedImage>(device, info, *format);
  if (image->isStorable) {
    record.privateData<Following>().end = device.service<WritableViews>().follow(image);
  }
  return image;
}

// A custom border colour names the format, and may name the swizzle, of the views that it is for.
void editSampler(const Device& device, Copier& copier, VkSamplerCreateInfo& info) {
  using Border = VkSamplerCustomBorderColorCreateInfoEXT;
  const auto* border = find<Border>(info.pNext);
  const auto format = border ? emulatedFormat(device, border->format) : std::nullopt;
  if (!format) return;
  copier.edit<Border>(info.pNext)->format = format->decoded();
  auto* mapping = copier.edit<VkSamplerBorderColorComponentMappingCreateInfoEXT>(info.pNext);
  if (mapping && (*format)->gainsAlpha()) mapping->components = withoutAlpha(mapping->components);
}

// Without these, some borders are undefined under the swizzle that hides a decoded alpha.
void request(const Offer& offer, DeviceRequest& request) {
  if (!offer.driver().has("borderColorSwizzle")) return;
  request.enable(VK_EXT_CUSTOM_BORDER_COLOR_EXTENSION_NAME);  // Their extension depends on it.
  request.enable("borderColorSwizzle");
  request.enable("borderColorSwizzleFromImage");
}

void attach(Device& device, const VkDeviceCreateInfo& info) {
  auto& emulated = device.services.get<EmulatedFormats>().all;
  for (int i = VK_FORMAT_BC1_RGB_UNORM_BLOCK; i <= VK_FORMAT_BC7_SRGB_BLOCK; ++i) {
    const auto format = static_cast<VkFormat>(i);
    if (isEmulated(device.offer, format)) emulated.insert(format);
  }
  device.services.get<WritableViews>(enables(info, "synchronization2"));
  device.services.get<ImageStep>().makeStandIn = makeStandIn;
  keepImages(device);
  if (enables(info, "customBorderColors")) {
    device.services.get<SamplerStep>().edit = editSampler;
    keepSamplers(device);
  }
  attachDecoding(device, info);
  hookMemory(device);
  hookCopies(device);
  hookBarriers(device);
  hookRenderPasses(device);
}

}  // namespace

extern const Implementation kTextureCompressionBc{
    .request = request, .attach = attach, .formats = &kFormats};

}  // namespace underpass::layer
