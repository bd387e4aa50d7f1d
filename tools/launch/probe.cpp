#include "tools/launch/probe.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <vulkan/vulkan.h>

#include "common/catalogue/catalogue.h"
#include "common/catalogue/driver_facts.h"
#include "common/vk/enumerate.h"

namespace underpass::tools {
namespace {

VKAPI_ATTR VkBool32 VKAPI_CALL keepError(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                         VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                                         const VkDebugUtilsMessengerCallbackDataEXT* data,
                                         void* errors) {
  static_cast<std::set<std::string>*>(errors)->insert(data->pMessage);
  return VK_FALSE;
}

GpuView viewOf(const DriverFacts& driver) {
  const uint32_t version = driver.properties.apiVersion;
  GpuView view{
      .name = driver.properties.deviceName,
      .driver = driver.names.driverName,
      .apiVersion = fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version),
                                VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version))};
  if (driver.names.driverInfo[0]) view.driver.append(" ").append(driver.names.driverInfo);
  for (const VkExtensionProperties& it : driver.extensions)
    view.extensions.insert(it.extensionName);
  if (driver.has(kBehindWrapper)) view.facts.emplace(kBehindWrapper);
  for (const Description& description : catalogue()) {
    for (const Clause& clause : description.clauses) {
      if (!clause.unless.empty() && !findDescription(clause.unless) && driver.has(clause.unless)) {
        view.facts.emplace(clause.unless);
      }
      if (clause.verb == Verb::Uses || isFeature(clause.subject)) continue;
      if (driver.has(clause.subject)) view.facts.emplace(clause.subject);
    }
  }
  for (const Field& field : allFields()) {
    if (driver.fieldNamed(field.name) == &field)
      view.values[field.name] = driver.valueOf(field.name);
  }
  for (int format = 1; format <= VK_FORMAT_ASTC_12x12_SRGB_BLOCK; ++format) {
    view.formats[static_cast<VkFormat>(format)] =
        driver.propertiesOf(static_cast<VkFormat>(format));
  }
  view.isSoftware = driver.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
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
    const InstanceDispatch dispatch = loadDispatch(instance, vkGetInstanceProcAddr);
    for (VkPhysicalDevice gpu : gpus) {
      probe.gpus.push_back(viewOf({dispatch, gpu, application.apiVersion}));
    }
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
