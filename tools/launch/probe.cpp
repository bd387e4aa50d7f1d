#include "tools/launch/probe.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <vulkan/vulkan.h>

#include "layer/stages/needs.h"
#include "layer/vulkan/enumerate.h"

namespace underpass::tools {
namespace {

using layer::fetchAll;

VKAPI_ATTR VkBool32 VKAPI_CALL keepError(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                         VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                                         const VkDebugUtilsMessengerCallbackDataEXT* data,
                                         void* errors) {
  static_cast<std::set<std::string>*>(errors)->insert(data->pMessage);
  return VK_FALSE;
}

GpuView viewOf(VkPhysicalDevice gpu) {
  VkPhysicalDeviceProperties basics;
  vkGetPhysicalDeviceProperties(gpu, &basics);
  const uint32_t version = basics.apiVersion;
  GpuView view{
      .name = basics.deviceName,
      .apiVersion = fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version),
                                VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version))};
  std::vector<VkExtensionProperties> extensions;
  fetchAll(extensions, [&](uint32_t* count, VkExtensionProperties* out) {
    return vkEnumerateDeviceExtensionProperties(gpu, nullptr, count, out);
  });
  for (const VkExtensionProperties& extension : extensions) {
    view.extensions.insert(extension.extensionName);
  }

  VkPhysicalDeviceVulkan12Features newer{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceShaderDrawParametersFeatures draw{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_DRAW_PARAMETERS_FEATURES,
      version >= VK_API_VERSION_1_2 ? &newer : nullptr};
  VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &draw};
  if (version >= VK_API_VERSION_1_1) {
    vkGetPhysicalDeviceFeatures2(gpu, &all);
  } else {
    vkGetPhysicalDeviceFeatures(gpu, &all.features);
  }
  view.features[layer::kClipDistance] = all.features.shaderClipDistance;
  view.features[layer::kCullDistance] = all.features.shaderCullDistance;
  view.features[layer::kDrawParameters] =
      draw.shaderDrawParameters ||
      view.extensions.contains(VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME);
  view.features[layer::kGeometryShader] = all.features.geometryShader;
  view.features[layer::kTessellationShader] = all.features.tessellationShader;
  std::vector<VkQueueFamilyProperties> families;
  fetchAll(families, [&](uint32_t* count, VkQueueFamilyProperties* out) {
    vkGetPhysicalDeviceQueueFamilyProperties(gpu, count, out);
    return VK_SUCCESS;
  });
  view.lacksForStages = layer::stages::whatIsLacking(
      all.features, basics.limits, families,
      newer.bufferDeviceAddress ||
          view.extensions.contains(VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME),
      view.extensions.contains(VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME));
  if (newer.drawIndirectCount) view.hideable.emplace("drawIndirectCount");
  if (all.features.pipelineStatisticsQuery) view.hideable.emplace("pipelineStatisticsQuery");

  if (version >= VK_API_VERSION_1_2) {
    VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
    vkGetPhysicalDeviceProperties2(gpu, &properties);
    view.driver = driver.driverName;
    if (driver.driverInfo[0]) view.driver.append(" ").append(driver.driverInfo);
  }
  return view;
}

std::string explain(VkResult result) {
  switch (result) {
    case VK_SUCCESS: return "no driver has a GPU";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "there is no Vulkan driver";
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "Vulkan ran out of memory";
    case VK_ERROR_LAYER_NOT_PRESENT: return "a layer that is enabled cannot be loaded";
    default: return fmt::format("Vulkan does not start: VkResult {}", static_cast<int>(result));
  }
}

}  // namespace

Probe probeGpus() {
  std::set<std::string> errors;
  const VkDebugUtilsMessengerCreateInfoEXT messenger{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
      .pfnUserCallback = keepError,
      .pUserData = &errors};
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "underpass doctor",
                                      .apiVersion = VK_API_VERSION_1_3};
  const char* const debugUtils = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pNext = &messenger,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = 1,
                                  .ppEnabledExtensionNames = &debugUtils};
  Probe probe;
  VkInstance instance = VK_NULL_HANDLE;
  VkResult result = vkCreateInstance(&info, nullptr, &instance);
  if (result == VK_SUCCESS) {
    std::vector<VkPhysicalDevice> gpus;
    result = fetchAll(gpus, [&](uint32_t* count, VkPhysicalDevice* out) {
      return vkEnumeratePhysicalDevices(instance, count, out);
    });
    if (result < VK_SUCCESS) gpus.clear();
    for (VkPhysicalDevice gpu : gpus) probe.gpus.push_back(viewOf(gpu));
    vkDestroyInstance(instance, nullptr);
    // This is the loader's answer when each driver finds nothing to drive.
    if (result == VK_ERROR_INITIALIZATION_FAILED) result = VK_SUCCESS;
  }
  if (probe.gpus.empty()) {
    probe.failure = explain(result);
    if (!errors.empty()) probe.failure += fmt::format(" ({})", fmt::join(errors, "; "));
  }
  return probe;
}

}  // namespace underpass::tools
