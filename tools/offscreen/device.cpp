#include "tools/offscreen/device.h"

#include <cstring>

namespace underpass::offscreen {
namespace {

uint32_t graphicsFamily(VkPhysicalDevice gpu) {
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(gpu, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(gpu, &count, families.data());
  for (uint32_t i = 0; i < count; ++i) {
    if (families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT) return i;
  }
  throw std::runtime_error("the device has no graphics queue");
}

}  // namespace

Device::Device(VkPhysicalDevice gpu, const VkPhysicalDeviceFeatures& features,
               const std::vector<const char*>& extensions, const void* next)
    : gpu_(gpu) {
  const uint32_t family = graphicsFamily(gpu);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = next,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = uint32_t(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data(),
                                .pEnabledFeatures = &features};
  check(vkCreateDevice(gpu, &info, nullptr, &device_), "create a device");
  vkGetDeviceQueue(device_, family, 0, &queue_);

  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                     .queueFamilyIndex = family};
  const VkCommandBufferAllocateInfo commands{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = create(vkCreateCommandPool, vkDestroyCommandPool, pool),
      .commandBufferCount = 1};
  check(vkAllocateCommandBuffers(device_, &commands, &commands_), "allocate a command buffer");
}

Device::~Device() {
  for (; !cleanups_.empty(); cleanups_.pop_back()) cleanups_.back()();
  vkDestroyDevice(device_, nullptr);
}

VkDeviceMemory Device::allocate(const VkMemoryRequirements& needs,
                                VkMemoryPropertyFlags properties) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(gpu_, &memory);
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((needs.memoryTypeBits >> type & 1) &&
        (memory.memoryTypes[type].propertyFlags & properties) == properties) {
      const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                      .allocationSize = needs.size,
                                      .memoryTypeIndex = type};
      return create(vkAllocateMemory, vkFreeMemory, info);
    }
  }
  throw std::runtime_error("the device has no suitable memory");
}

Buffer Device::createBuffer(VkBufferUsageFlags usage, VkDeviceSize size) {
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
  Buffer buffer{create(vkCreateBuffer, vkDestroyBuffer, info)};
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device_, buffer.handle, &needs);
  VkDeviceMemory memory =
      allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  check(vkBindBufferMemory(device_, buffer.handle, memory, 0), "bind a buffer's memory");
  check(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &buffer.data), "map a buffer");
  return buffer;
}

VkBuffer Device::upload(VkBufferUsageFlags usage, std::span<const std::byte> contents) {
  const Buffer buffer = createBuffer(usage, contents.size());
  std::memcpy(buffer.data, contents.data(), contents.size());
  return buffer.handle;
}

Attachment Device::createAttachment(VkFormat format, VkExtent2D extent,
                                    VkSampleCountFlagBits samples, VkImageUsageFlags usage,
                                    uint32_t layers) {
  const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = format,
                               .extent = {extent.width, extent.height, 1},
                               .mipLevels = 1,
                               .arrayLayers = layers,
                               .samples = samples,
                               .usage = usage};
  VkImage image = create(vkCreateImage, vkDestroyImage, info);
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device_, image, &needs);
  check(vkBindImageMemory(device_, image, allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0),
        "bind an image's memory");

  const VkImageAspectFlags aspect = usage & VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                        ? VK_IMAGE_ASPECT_DEPTH_BIT
                                        : VK_IMAGE_ASPECT_COLOR_BIT;
  const VkImageViewCreateInfo view{
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = image,
      .viewType = layers > 1 ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
      .format = format,
      .subresourceRange = {aspect, 0, 1, 0, layers}};
  return {image, create(vkCreateImageView, vkDestroyImageView, view)};
}

void Device::fill(VkImage image, VkExtent2D extent, VkBuffer texels, uint32_t layers) {
  run([&](VkCommandBuffer commands) {
    auto move = [&](VkImageLayout from, VkImageLayout to) {
      constexpr VkAccessFlags kAny = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
      const VkImageMemoryBarrier barrier{
          VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,      nullptr, kAny, kAny, from, to, 0, 0, image,
          {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, layers}};
      vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                           VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                           &barrier);
    };
    move(VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    const VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, layers},
                                   .imageExtent = {extent.width, extent.height, 1}};
    vkCmdCopyBufferToImage(commands, texels, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1,
                           &region);
    move(VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_IMAGE_LAYOUT_GENERAL);
  });
}

void Device::record(const Recorder& recorder) {
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands_, &begin), "begin a command buffer");
  recorder(commands_);
  check(vkEndCommandBuffer(commands_), "end a command buffer");
}

void Device::run(const Recorder& recorder) {
  record(recorder);
  const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &commands_};
  check(vkQueueSubmit(queue_, 1, &submit, VK_NULL_HANDLE), "submit");
  check(vkQueueWaitIdle(queue_), "wait for the device");
}

}  // namespace underpass::offscreen
