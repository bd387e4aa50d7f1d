#include "layer/services/descriptors/stand_ins.h"

namespace underpass::layer {

StandIns::StandIns(const Device& device) {
  const DeviceDispatch& driver = device.driver;
  constexpr VkFormat kFormat = VK_FORMAT_R8G8B8A8_UNORM;
  constexpr VkFlags kUsage =
      VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
      VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
      VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT;
  zeros_ = GpuBuffer::create(device, kBytes, kUsage, GpuBuffer::Place::HostCoherent);
  std::memset(zeros_->bytes(), 0, kBytes);
  const VkBufferViewCreateInfo texels{
      kStructureType<VkBufferViewCreateInfo>, nullptr, 0, zeros(), kFormat, 0, VK_WHOLE_SIZE};
  require(driver.CreateBufferView(device.handle, &texels, nullptr, &texels_));
  ofTexels_ = device.destroyer(driver.DestroyBufferView, texels_);

  const VkImageCreateInfo info{.sType = kStructureType<VkImageCreateInfo>,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = kFormat,
                               .extent = {1, 1, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT};
  VkImageViewCreateInfo view{.sType = kStructureType<VkImageViewCreateInfo>,
                             .viewType = VK_IMAGE_VIEW_TYPE_2D,
                             .format = kFormat,
                             .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
  require(driver.CreateImage(device.handle, &info, nullptr, &view.image));
  ofImage_ = device.destroyer(driver.DestroyImage, image_ = view.image);
  ofMemory_ = allocateFor(device, view.image);
  require(driver.CreateImageView(device.handle, &view, nullptr, &view_));
  ofView_ = device.destroyer(driver.DestroyImageView, view_);
}

void StandIns::replace(VkDescriptorBufferInfo& it) const {
  if (it.buffer == VK_NULL_HANDLE) it = {zeros(), 0, kBytes};
}

void StandIns::replace(VkDescriptorImageInfo& it) const {
  if (it.imageView == VK_NULL_HANDLE) it = {it.sampler, view_, VK_IMAGE_LAYOUT_GENERAL};
}

void StandIns::replace(VkBufferView& it) const {
  if (it == VK_NULL_HANDLE) it = texels_;
}

}  // namespace underpass::layer
