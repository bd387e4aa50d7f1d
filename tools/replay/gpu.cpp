#include "tools/replay/gpu.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "common/identity.h"
#include "tools/out_of_memory.h"
#include "tools/replay/messages.h"

namespace underpass::tools::replay {
namespace {

constexpr std::string_view kPortability = "VK_KHR_portability_enumeration";

// Device extensions depend on these. No compiler does, so a recipe does not list them.
constexpr std::string_view kInstanceExtensions[] = {"VK_EXT_debug_report",
                                                    "VK_EXT_surface_maintenance1",
                                                    "VK_KHR_device_group_creation",
                                                    "VK_KHR_external_fence_capabilities",
                                                    "VK_KHR_external_memory_capabilities",
                                                    "VK_KHR_external_semaphore_capabilities",
                                                    "VK_KHR_get_physical_device_properties2",
                                                    "VK_KHR_get_surface_capabilities2",
                                                    "VK_KHR_surface",
                                                    "VK_KHR_surface_maintenance1",
                                                    kPortability};

template <class Item, class Command, class... Arguments>
std::vector<Item> listOf(const char* name, Command command, Arguments... arguments) {
  uint32_t count = 0;
  check(command(arguments..., &count, nullptr), name);
  std::vector<Item> items(count);
  check(command(arguments..., &count, items.data()), name);
  items.resize(count);
  return items;
}

VkInstance createInstance(uint32_t apiVersion) {
  const auto offered = listOf<VkExtensionProperties>(
      "vkEnumerateInstanceExtensionProperties", vkEnumerateInstanceExtensionProperties, nullptr);
  std::vector<const char*> extensions;
  VkInstanceCreateFlags flags = 0;
  for (const VkExtensionProperties& extension : offered) {
    const std::string_view name = extension.extensionName;
    if (std::ranges::count(kInstanceExtensions, name)) extensions.push_back(name.data());
    if (name == kPortability) flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
  }
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "underpass replay",
                                      .apiVersion = apiVersion};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .flags = flags,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
  VkInstance instance = VK_NULL_HANDLE;
  if (const VkResult result = vkCreateInstance(&info, nullptr, &instance); result != VK_SUCCESS) {
    throw Failure("vkCreateInstance returned " + resultName(result) + memoryLimitNote());
  }
  return instance;
}

GpuIdentity identityOf(VkPhysicalDevice gpu) {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(gpu, &properties);
  const uint32_t version = properties.apiVersion;
  return {properties.deviceName, properties.vendorID, properties.deviceID, properties.driverVersion,
          std::to_string(VK_API_VERSION_MAJOR(version)) + "." +
              std::to_string(VK_API_VERSION_MINOR(version)) + "." +
              std::to_string(VK_API_VERSION_PATCH(version))};
}

// One GPU may have two drivers, which give it different names.
int likeness(const GpuIdentity& gpu, const GpuIdentity& dumped) {
  if (gpu.vendorId != dumped.vendorId) return 0;
  return 1 + 4 * (gpu.deviceId == dumped.deviceId) + 2 * (gpu.name == dumped.name) +
         (gpu.driverVersion == dumped.driverVersion);
}

size_t choose(const std::vector<GpuIdentity>& gpus, const GpuIdentity& dumped,
              std::optional<uint32_t> index) {
  if (gpus.empty()) throw Failure("Vulkan finds no GPU");
  if (index && *index < gpus.size()) return *index;
  const auto best = std::ranges::max_element(
      gpus, {}, [&](const GpuIdentity& gpu) { return likeness(gpu, dumped); });
  if (!index && (gpus.size() == 1 || likeness(*best, dumped) > 0)) {
    return static_cast<size_t>(best - gpus.begin());
  }
  std::string text = index ? "there is no GPU " + std::to_string(*index)
                           : "no GPU is like the dump's " + dumped.describe();
  text += "; choose one with --gpu:";
  for (size_t i = 0; i < gpus.size(); ++i) {
    text += "\n  " + std::to_string(i) + ": " + gpus[i].describe();
  }
  throw Failure(text);
}

void removeOwnLayer(const char* variable, char separator) {
  const char* value = std::getenv(variable);
  if (!value) return;
  std::istringstream names(value);
  std::string kept;
  for (std::string name; std::getline(names, name, separator);) {
    if (name == kLayerName) continue;
    if (!kept.empty()) kept += separator;
    kept += name;
  }
  kept.empty() ? unsetenv(variable) : setenv(variable, kept.c_str(), 1);
}

}  // namespace

std::string GpuIdentity::describe() const {
  return printableName(name + " (driver version " + std::to_string(driverVersion) + ", Vulkan " +
                       apiVersion + ")");
}

void disableOwnLayer() {
  removeOwnLayer("VK_INSTANCE_LAYERS", ':');
  removeOwnLayer("VK_LOADER_LAYERS_ENABLE", ',');
}

Gpu::Gpu(uint32_t apiVersion, const GpuIdentity& dumped, std::optional<uint32_t> index)
    : instance_(createInstance(apiVersion),
                [](VkInstance instance) { vkDestroyInstance(instance, nullptr); }) {
  const auto handles = listOf<VkPhysicalDevice>("vkEnumeratePhysicalDevices",
                                                vkEnumeratePhysicalDevices, instance_.get());
  std::vector<GpuIdentity> identities(handles.size());
  std::ranges::transform(handles, identities.begin(), identityOf);
  const size_t chosen = choose(identities, dumped, index);
  handle_ = handles[chosen];
  identity_ = identities[chosen];
  if (identity_ != dumped) {
    warn("the dump is from " + dumped.describe() + ", and this is " + identity_.describe());
  }
  getFeatures_ = reinterpret_cast<PFN_vkGetPhysicalDeviceFeatures2>(
      vkGetInstanceProcAddr(instance_.get(), "vkGetPhysicalDeviceFeatures2KHR"));
  if (!getFeatures_ && apiVersion >= VK_API_VERSION_1_1)
    getFeatures_ = vkGetPhysicalDeviceFeatures2;
}

std::vector<std::string> Gpu::extensions() const {
  const auto layers = listOf<VkLayerProperties>("vkEnumerateDeviceLayerProperties",
                                                vkEnumerateDeviceLayerProperties, handle_);
  std::vector<const char*> providers = {nullptr};
  for (const VkLayerProperties& layer : layers) providers.push_back(layer.layerName);
  std::vector<std::string> names;
  for (const char* provider : providers) {
    for (const VkExtensionProperties& extension :
         listOf<VkExtensionProperties>("vkEnumerateDeviceExtensionProperties",
                                       vkEnumerateDeviceExtensionProperties, handle_, provider)) {
      names.emplace_back(extension.extensionName);
    }
  }
  return names;
}

void Gpu::queryFeatures(VkBaseOutStructure& features) const {
  VkPhysicalDeviceFeatures2 query{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &features};
  if (getFeatures_) getFeatures_(handle_, &query);
}

}  // namespace underpass::tools::replay
