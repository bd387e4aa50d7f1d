#pragma once

#include <vulkan/vulkan_core.h>

#include <mutex>
#include <string>
#include <vector>

#include "tests/support/stack.h"
#include "tests/support/test_driver/journal.h"

namespace underpass::test {

// Throws std::runtime_error unless the result is VK_SUCCESS.
void check(VkResult result, const char* call);
#define UNDERPASS_CHECK(call) ::underpass::test::check(call, #call)

// Everything that has reached the test driver in this process. A violation that a test leaves in
// it fails that test.
Journal& journal();

// Whether the stack's test driver takes away what has this name in Vulkan's registry.
bool lacks(const Stack& stack, const std::string& name);

// From the layer, through VK_EXT_debug_utils.
struct Message {
  VkDebugUtilsMessageSeverityFlagBitsEXT severity;
  VkDebugUtilsMessageTypeFlagsEXT type;
  std::string text;
};

struct InstanceOptions {
  const void* chain = nullptr;
  std::string manifestFolder;  // Of the layer; the build's own if empty.
};

// An instance on a stack, whose order it checks. Any warning or error from validation fails the
// running test. The user's own Vulkan settings are kept out.
class Instance {
 public:
  explicit Instance(const Stack& stack = {}, const InstanceOptions& options = {});
  ~Instance();
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  VkInstance handle() const { return handle_; }
  VkPhysicalDevice gpu() const { return gpu_; }
  VkPhysicalDeviceFeatures features() const;
  VkPhysicalDeviceLimits limits() const;
  std::vector<std::string> deviceExtensions() const;
  bool offers(const std::string& deviceExtension) const;

  // The layer's messages since the last call.
  std::vector<Message> takeMessages();

  // Creates a device with all the queues of the first family.
  VkResult createDevice(const VkPhysicalDeviceFeatures* features, const void* chain,
                        const std::vector<const char*>& extensions, VkDevice* device) const;

 private:
  static VKAPI_ATTR VkBool32 VKAPI_CALL receive(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                VkDebugUtilsMessageTypeFlagsEXT type,
                                                const VkDebugUtilsMessengerCallbackDataEXT* data,
                                                void* self);

  VkInstance handle_{};
  VkPhysicalDevice gpu_{};
  VkDebugUtilsMessengerEXT messenger_{};
  std::mutex mutex_;
  std::vector<Message> messages_;
};

// Looks up an extension's command.
#define UNDERPASS_INSTANCE_COMMAND(instance, name) \
  reinterpret_cast<PFN_##name>(vkGetInstanceProcAddr(instance, #name))
#define UNDERPASS_DEVICE_COMMAND(device, name) \
  reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(device, #name))

}  // namespace underpass::test
