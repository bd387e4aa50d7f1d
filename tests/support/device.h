#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tests/support/instance.h"

namespace underpass::test {

// An instance and a device on a stack, with every feature that scenes use, where it is offered.
class Device {
 public:
  explicit Device(const Stack& stack = {}, const InstanceOptions& options = {});
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  VkDevice handle() const { return handle_; }
  Instance& instance() { return instance_; }

 private:
  Instance instance_;
  VkDevice handle_{};
};

// One device per stack for the whole run, as opening one costs more than most tests.
Device& sharedDevice(const Stack& stack = {});
void closeSharedDevices();

struct Buffer {
  VkBuffer handle{};
  std::span<std::byte> bytes;   // Mapped, and zero at first.
  VkDeviceAddress address = 0;  // If its usage asks for one.
};

struct Image {
  VkImage handle{};
  VkImageView view{};
  VkImageSubresourceRange range{};
};

// Creates objects on a device, and destroys them in reverse order when it goes.
class Objects {
 public:
  explicit Objects(Device& device) : device_(device) {}
  ~Objects() { clear(); }
  Objects(const Objects&) = delete;
  Objects& operator=(const Objects&) = delete;

  VkDevice device() const { return device_.handle(); }
  Device& owner() const { return device_; }
  void clear();

  template <typename Handle>
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

  template <typename Handle>
  Handle own(Handle handle, Destroy<Handle> destroy) {
    cleanups_.emplace_back([=, this] { destroy(device(), handle, nullptr); });
    return handle;
  }

  template <typename Info, typename Handle>
  Handle create(VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                Destroy<Handle> destroy, const std::type_identity_t<Info>& info) {
    Handle handle{};
    check(make(device(), &info, nullptr, &handle), __PRETTY_FUNCTION__);
    return own(handle, destroy);
  }

  VkShaderModule module(std::span<const uint32_t> code);
  VkPipeline pipeline(const VkGraphicsPipelineCreateInfo& info, VkPipelineCache cache = {});
  VkPipeline computePipeline(std::span<const uint32_t> code, VkPipelineLayout layout);
  VkDeviceMemory allocate(const VkMemoryRequirements& requirements, VkMemoryPropertyFlags flags,
                          const void* chain = nullptr);
  Buffer buffer(size_t size, VkFlags64 usage);
  // Square, and also usable for clearing and sampling. An attachment is viewed as an array.
  Image image(VkFormat format, uint32_t size, uint32_t levels, VkSampleCountFlagBits samples,
              VkImageUsageFlags usage, uint32_t layers = 1);
  // With a render pass, a secondary command buffer that continues it.
  VkCommandBuffer beginCommands(VkRenderPass continued = {});
  // Also waits.
  void submit(VkCommandBuffer commands) const;

  template <typename T>
  Buffer bufferOf(const std::vector<T>& contents, VkBufferUsageFlags usage) {
    const std::span bytes = std::as_bytes(std::span(contents));
    const Buffer filled = buffer(bytes.size(), usage);
    std::copy(bytes.begin(), bytes.end(), filled.bytes.begin());
    return filled;
  }

 private:
  Device& device_;
  std::vector<std::function<void()>> cleanups_;
};

}  // namespace underpass::test
