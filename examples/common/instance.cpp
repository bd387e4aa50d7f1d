#include "examples/common/instance.h"

#include <fmt/format.h>

#include <string_view>

#include "tools/offscreen/check.h"

namespace underpass::examples {
namespace {

using offscreen::check;

constexpr const char* kLayerName = "VK_LAYER_UNDERPASS_lowering";
constexpr const char* kDebugUtils = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;

VKAPI_ATTR VkBool32 VKAPI_CALL onMessage(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                         VkDebugUtilsMessageTypeFlagsEXT types,
                                         const VkDebugUtilsMessengerCallbackDataEXT* data,
                                         void* notes) {
  const bool ours = data->pMessageIdName && std::string_view(data->pMessageIdName) == "Underpass";
  if (severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT) {
    if (ours) static_cast<std::vector<std::string>*>(notes)->emplace_back(data->pMessage);
  } else if (ours || (types & VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT)) {
    fmt::print(stderr, "{}\n", data->pMessage);
  }
  return VK_FALSE;
}

int rank(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 4;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 3;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 1;
    default: return 2;
  }
}

}  // namespace

bool hasDistances(const VkPhysicalDeviceFeatures& features) {
  return features.shaderClipDistance && features.shaderCullDistance;
}

Instance::Instance(Route route) {
  const VkDebugUtilsMessengerCreateInfoEXT messenger{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = onMessage,
      .pUserData = &layerNotes_};
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "Underpass example",
                                      .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pNext = &messenger,
                                  .pApplicationInfo = &application,
                                  .enabledLayerCount = route == Route::kThroughLayer ? 1U : 0U,
                                  .ppEnabledLayerNames = &kLayerName,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &kDebugUtils};
  const VkResult result = vkCreateInstance(&info, nullptr, &instance_);
  if (result == VK_ERROR_LAYER_NOT_PRESENT) {
    throw std::runtime_error(
        fmt::format("{} not found: put its manifest's folder in VK_ADD_LAYER_PATH", kLayerName));
  }
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
    throw std::runtime_error("no Vulkan driver found: install your GPU's, or lavapipe");
  }
  check(result, "create an instance");

  const auto create = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
      vkGetInstanceProcAddr(instance_, "vkCreateDebugUtilsMessengerEXT"));
  check(create(instance_, &messenger, nullptr, &messenger_), "create a messenger");
}

Instance::~Instance() {
  const auto destroy = reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(
      vkGetInstanceProcAddr(instance_, "vkDestroyDebugUtilsMessengerEXT"));
  destroy(instance_, messenger_, nullptr);
  vkDestroyInstance(instance_, nullptr);
}

std::optional<Gpu> Instance::bestGpu(Needs needs) const {
  uint32_t count = 0;
  check(vkEnumeratePhysicalDevices(instance_, &count, nullptr), "list the devices");
  std::vector<VkPhysicalDevice> handles(count);
  check(vkEnumeratePhysicalDevices(instance_, &count, handles.data()), "list the devices");

  std::optional<Gpu> best;
  int bestRank = 0;
  for (VkPhysicalDevice handle : handles) {
    VkPhysicalDeviceFeatures features;
    vkGetPhysicalDeviceFeatures(handle, &features);
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(handle, &properties);
    if (needs(features) && rank(properties.deviceType) > bestRank) {
      best = Gpu{handle, properties.deviceName};
      bestRank = rank(properties.deviceType);
    }
  }
  return best;
}

}  // namespace underpass::examples
