#include "common/catalogue/driver_facts.h"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "common/vk/chain.h"
#include "common/vk/enumerate.h"

namespace underpass {
namespace {

constexpr std::string_view kPortability = "VK_KHR_portability_subset";

// What descriptions can ask that no one feature or property answers.
constexpr std::pair<std::string_view, bool (*)(const DriverFacts&)> kFacts[] = {
    {"buffer_addresses",
     [](const DriverFacts& driver) {
       return driver.has("bufferDeviceAddress") &&
              (driver.usableVersion >= VK_API_VERSION_1_1 || driver.has("VK_KHR_device_group"));
     }},
    {"keeps_freed_addresses",
     [](const DriverFacts& driver) { return driver.names.driverID == VK_DRIVER_ID_MESA_V3DV; }},
    {"compute_on_graphics_queues",
     [](const DriverFacts& driver) {
       return std::ranges::none_of(driver.queueFamilies, [](const VkQueueFamilyProperties& family) {
         return (family.queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)) ==
                VK_QUEUE_GRAPHICS_BIT;
       });
     }},
    {"compute_on_transfer_queues",
     [](const DriverFacts& driver) {
       return std::ranges::none_of(driver.queueFamilies, [](const VkQueueFamilyProperties& family) {
         return (family.queueFlags & (VK_QUEUE_TRANSFER_BIT | VK_QUEUE_COMPUTE_BIT)) ==
                VK_QUEUE_TRANSFER_BIT;
       });
     }},
    // Vortek names itself. Another wrapper keeps Arm's id, and no driver of Arm's has clip
    // distances.
    {"behind_wrapper",
     [](const DriverFacts& driver) {
       return std::string_view(driver.properties.deviceName).starts_with("Vortek") ||
              (driver.names.driverID == VK_DRIVER_ID_ARM_PROPRIETARY &&
               driver.features.shaderClipDistance);
     }},
    {"zero_strides", [](const DriverFacts& driver) { return !driver.has(kPortability); }},
    // Portability drivers may offer sample shading without its interpolation functions. SwiftShader
    // runs a shader that has them once per sample, which changes its colours and side effects.
    {"interpolation_at_samples", [](const DriverFacts& driver) {
       const bool isSwiftShader =
           driver.properties.vendorID == 0x1AE0 && driver.properties.deviceID == 0xC0DE;
       return driver.features.sampleRateShading && !isSwiftShader && !driver.has(kPortability);
     }}};

}  // namespace

DriverFacts::DriverFacts(const InstanceDispatch& dispatch, VkPhysicalDevice handle,
                         uint32_t applicationVersion)
    : dispatch_(&dispatch), handle_(handle) {
  dispatch.GetPhysicalDeviceProperties(handle, &properties);
  dispatch.GetPhysicalDeviceFeatures(handle, &features);
  dispatch.GetPhysicalDeviceMemoryProperties(handle, &memory);
  fetchAll(queueFamilies, [&](uint32_t* count, auto out) {
    dispatch.GetPhysicalDeviceQueueFamilyProperties(handle, count, out);
    return VK_SUCCESS;
  });
  result = fetchAll(extensions, [&](uint32_t* count, auto out) {
    return dispatch.EnumerateDeviceExtensionProperties(handle, nullptr, count, out);
  });
  usableVersion = std::min(applicationVersion, properties.apiVersion);
  if (properties.apiVersion >= kLeastInstanceVersion && !has("VK_KHR_buffer_device_address")) {
    usableVersion = std::max(usableVersion, kLeastInstanceVersion);
  }
  if (usableVersion >= VK_API_VERSION_1_2 || has("VK_KHR_driver_properties")) {
    names.sType = kStructureType<VkPhysicalDeviceDriverProperties>;
    VkPhysicalDeviceProperties2 all{kStructureType<VkPhysicalDeviceProperties2>, &names};
    query(all);
  }
}

void DriverFacts::query(VkPhysicalDeviceFeatures2& all) const {
  const auto get = usableVersion >= VK_API_VERSION_1_1 ? dispatch_->GetPhysicalDeviceFeatures2
                                                       : dispatch_->GetPhysicalDeviceFeatures2KHR;
  if (get && all.pNext) get(handle_, &all);
  all.features = features;
}

void DriverFacts::query(VkPhysicalDeviceProperties2& all) const {
  const auto get = usableVersion >= VK_API_VERSION_1_1 ? dispatch_->GetPhysicalDeviceProperties2
                                                       : dispatch_->GetPhysicalDeviceProperties2KHR;
  if (get && all.pNext) get(handle_, &all);
  all.properties = properties;
}

bool DriverFacts::has(std::string_view name) const {
  if (name.starts_with("VK_")) {
    return std::ranges::any_of(extensions, [&](const VkExtensionProperties& extension) {
      return extension.extensionName == name;
    });
  }
  for (const auto& [fact, holds] : kFacts) {
    if (fact == name) return holds(*this);
  }
  return valueOf(name) != 0;
}

const Field* DriverFacts::fieldNamed(std::string_view name) const {
  const std::span fields = fieldsNamed(name);
  if (fields.empty()) throw std::logic_error("there is no feature or fact " + std::string(name));
  const auto found = std::ranges::find_if(fields, [&](const Field& field) {
    return field.version <= usableVersion || (*field.extension && has(field.extension));
  });
  return found == fields.end() ? nullptr : &*found;
}

uint32_t DriverFacts::valueOf(std::string_view name) const {
  const Field* field = fieldNamed(name);
  if (!field) return 0;
  std::vector<uint64_t> own = blankStruct(field->structure);
  // A loader that only imitates the query leaves it alone, and an extension implies its feature.
  *field->in(own.data()) = field->isFeature;
  auto ask = [&]<class Head>(Head all) {
    all.sType = kStructureType<Head>;
    if (all.sType != field->structure) all.pNext = own.data();
    query(all);
    return *field->in(&all);
  };
  return field->isFeature ? ask(VkPhysicalDeviceFeatures2{}) : ask(VkPhysicalDeviceProperties2{});
}

VkFormatProperties DriverFacts::propertiesOf(VkFormat format) const {
  VkFormatProperties answer{};
  dispatch_->GetPhysicalDeviceFormatProperties(handle_, format, &answer);
  return answer;
}

}  // namespace underpass
