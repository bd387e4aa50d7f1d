// Asks for the memory of all the parts of an image, and binds each to its share.

#include "layer/core/hook.h"
#include "layer/features/texture_compression_bc/compressed_image.h"
#include "layer/features/texture_compression_bc/hooks.h"

namespace underpass::layer::bc {
namespace {

void answer(const VkMemoryRequirements& needs, VkMemoryRequirements2& out) {
  out.memoryRequirements = needs;
  if (auto* dedicated = find<VkMemoryDedicatedRequirements>(out.pNext)) {
    dedicated->prefersDedicatedAllocation = dedicated->requiresDedicatedAllocation = VK_FALSE;
  }
}

void getRequirements(Device& device, VkImage handle, VkMemoryRequirements* out) {
  const auto image = CompressedImage::of(device, handle);
  if (!image) return device.driver.GetImageMemoryRequirements(device.handle, handle, out);
  *out = image->requirements;
}

void getRequirements2(Device& device, const VkImageMemoryRequirementsInfo2* info,
                      VkMemoryRequirements2* out) {
  const auto image = CompressedImage::of(device, info->image);
  if (!image) return device.driver.GetImageMemoryRequirements2(device.handle, info, out);
  answer(image->requirements, *out);
}

void predictRequirements(Device& device, const VkDeviceImageMemoryRequirements* query,
                         VkMemoryRequirements2* out) {
  const auto ask = device.driver.GetDeviceImageMemoryRequirements;
  const std::optional<Format> format = emulatedFormat(device, query->pCreateInfo->format);
  if (!format) return ask(device.handle, query, out);
  auto needsOf = [&](const Parts::Part& part) {
    const VkDeviceImageMemoryRequirements own{query->sType, nullptr, &part.info};
    VkMemoryRequirements2 needs{out->sType};
    ask(device.handle, &own, &needs);
    return needs.memoryRequirements;
  };
  const VkImageCreateInfo& info = *query->pCreateInfo;
  answer(reportedNeeds(info, Parts(device.log, info, *format).arrange(needsOf)), *out);
}

void predictSparseRequirements(Device& device, const VkDeviceImageMemoryRequirements* query,
                               uint32_t* count, VkSparseImageMemoryRequirements2* out) {
  if (emulatedFormat(device, query->pCreateInfo->format)) {
    *count = 0;
    return;
  }
  device.driver.GetDeviceImageSparseMemoryRequirements(device.handle, query, count, out);
}

void predictLayout(Device& device, const VkDeviceImageSubresourceInfo* given,
                   VkSubresourceLayout2* out) {
  VkDeviceImageSubresourceInfo query = *given;
  std::optional<Parts> parts;
  if (const std::optional<Format> format = emulatedFormat(device, query.pCreateInfo->format)) {
    query.pCreateInfo = &parts.emplace(device.log, *query.pCreateInfo, *format).all[0].info;
  }
  device.driver.GetDeviceImageSubresourceLayout(device.handle, &query, out);
}

VkResult bind(Device& device, VkImage handle, VkDeviceMemory memory, VkDeviceSize offset) {
  const auto image = CompressedImage::of(device, handle);
  if (!image) return device.driver.BindImageMemory(device.handle, handle, memory, offset);
  if (!image->isStorable) image->bind(memory, offset);
  return VK_SUCCESS;
}

VkResult bind2(Device& device, uint32_t count, const VkBindImageMemoryInfo* infos) {
  VkResult result = VK_SUCCESS;
  std::vector<VkBindImageMemoryInfo> others;
  for (const VkBindImageMemoryInfo& it : std::span(infos, count)) {
    if (!hasStandIn(device, it.image)) {
      others.push_back(it);
      continue;
    }
    const VkResult own =
        shielded([&] { return bind(device, it.image, it.memory, it.memoryOffset); });
    if (const auto* status = find<VkBindMemoryStatus>(it.pNext)) *status->pResult = own;
    if (own != VK_SUCCESS) result = own;
  }
  if (others.empty()) return result;
  require(device.driver.BindImageMemory2(device.handle, static_cast<uint32_t>(others.size()),
                                         others.data()));
  return result;
}

}  // namespace

void hookMemory(Device& device) {
  using Table = DeviceDispatch;
  hook<&Table::GetImageMemoryRequirements, getRequirements>(device);
  hook<&Table::GetImageMemoryRequirements2, getRequirements2>(device);
  hook<&Table::GetDeviceImageMemoryRequirements, predictRequirements>(device);
  hook<&Table::GetDeviceImageSparseMemoryRequirements, predictSparseRequirements>(device);
  hook<&Table::GetDeviceImageSubresourceLayout, predictLayout>(device);
  hook<&Table::BindImageMemory, bind>(device);
  hook<&Table::BindImageMemory2, bind2>(device);
}

}  // namespace underpass::layer::bc
