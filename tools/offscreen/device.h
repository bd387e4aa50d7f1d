#pragma once

#include <vulkan/vulkan.h>

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "tools/offscreen/check.h"

namespace underpass::offscreen {

using Recorder = std::function<void(VkCommandBuffer)>;

// Stays mapped.
struct Buffer {
  VkBuffer handle;
  void* data;
};

struct Attachment {
  VkImage image;
  VkImageView view;
};

// A device with one graphics queue. It owns all that it creates.
class Device {
 public:
  // `next` has the features of the extensions.
  Device(VkPhysicalDevice gpu, const VkPhysicalDeviceFeatures& features,
         const std::vector<const char*>& extensions = {}, const void* next = nullptr);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  VkPhysicalDevice gpu() const { return gpu_; }
  VkDevice handle() const { return device_; }

  template <typename Handle>
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

  template <typename Handle>
  Handle own(Handle object, Destroy<Handle> destroy) {
    cleanups_.emplace_back([this, object, destroy] { destroy(device_, object, nullptr); });
    return object;
  }

  // For example: create(vkCreateRenderPass, vkDestroyRenderPass, info).
  template <typename Handle, typename Info, typename Create>
  Handle create(Create function, Destroy<Handle> destroy, const Info& info) {
    Handle object;
    check(function(device_, &info, nullptr, &object), "create a Vulkan object");
    return own(object, destroy);
  }

  Buffer createBuffer(VkBufferUsageFlags usage, VkDeviceSize size);
  VkBuffer upload(VkBufferUsageFlags usage, std::span<const std::byte> contents);
  Attachment createAttachment(VkFormat format, VkExtent2D extent, VkSampleCountFlagBits samples,
                              VkImageUsageFlags usage, uint32_t layers = 1);
  // Gives a new image its texels, and leaves it in the general layout for any use.
  void fill(VkImage image, VkExtent2D extent, VkBuffer texels, uint32_t layers = 1);

  // Records the device's one command buffer anew.
  void record(const Recorder& recorder);
  // Records it, submits it and waits.
  void run(const Recorder& recorder);

 private:
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties);

  VkPhysicalDevice gpu_;
  VkDevice device_ = VK_NULL_HANDLE;
  VkQueue queue_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  std::vector<std::function<void()>> cleanups_;
};

}  // namespace underpass::offscreen
