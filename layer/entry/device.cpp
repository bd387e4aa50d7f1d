#include "layer/core/device_request.h"
#include "layer/entry/entry.h"
#include "layer/entry/link_info.h"

namespace underpass::layer {
namespace {

// Why the device cannot have its extensions; empty if it can.
std::string refusal(const VkDeviceCreateInfo& info, const Offer& offer) {
  std::string circumstance = "while shaders are rewritten";
  for (const Description& it : catalogue()) {
    if (it.kind != Description::Kind::Extension || !offer.uses(it.name)) continue;
    const std::string name(offer.clausesOf(it, Verb::Provides)[0].subject);
    if (const Clause* need = offer.unmetNeed(it)) return name + " needs " + std::string(need->text);
    circumstance = "together with " + name;
  }
  const ExtensionList extensions(info);
  for (const std::string_view name : extensions.names()) {
    // A name that the driver lacks may belong to another layer.
    if (offer.hides(name) && name.starts_with("VK_") && offer.driver().has(name)) {
      return std::string(name) + " is not available " + circumstance;
    }
  }
  return {};
}

// The layer's lowerings use the feature. One form of it is enough.
void enableNative(const Offer& offer, const Description& feature, DeviceRequest& request) {
  for (const Clause& it : offer.clausesOf(feature, Verb::Provides)) {
    if (offer.driver().has(it.subject)) return request.enable(it.subject);
  }
}

// The driver gets nothing that the layer provides, and all that it needs.
void adapt(const Offer& offer, DeviceRequest& request) {
  for (const Description& it : catalogue()) {
    if (offer.needsNative(it.name)) enableNative(offer, it, request);
    for (const Verb verb : {Verb::Provides, Verb::Brings}) {
      for (const Clause& clause : offer.clausesOf(it, verb)) {
        if (offer.alwaysLowers(it.name)) request.disable(clause.subject);
      }
    }
    for (const Clause& clause : offer.clausesOf(it, Verb::Lists)) {
      if (!offer.driver().has(clause.subject)) request.removeExtension(clause.subject);
    }
    const auto addNeeds = implementationOf(it).request;
    if (addNeeds && offer.uses(it.name)) addNeeds(offer, request);
  }
}

// A feature whose formats the application has been promised counts as enabled.
Offer offerFor(const Instance& instance, VkPhysicalDevice physicalDevice,
               const VkDeviceCreateInfo& given) {
  const Offer& whole = instance.offer(physicalDevice);
  DeviceRequest wanted(given, whole.driver(), instance.log);
  for (const Description* feature : instance.formatPromises.madeFor(physicalDevice)) {
    for (const Clause& it : whole.clausesOf(*feature, Verb::Provides)) wanted.set(it.subject, true);
  }
  return whole.forDevice(wanted.info());
}

// Records hold what services have made, and both hold objects of the driver's.
void close(Device& device, const VkAllocationCallbacks* allocator) {
  device.objects.releaseAll();
  device.services.clear();
  device.driver.DestroyDevice(device.handle, allocator);
}

void destroyDevice(Device& device, const VkAllocationCallbacks* allocator) {
  close(*DispatchMap<Device>::global().take(device.handle), allocator);
}

}  // namespace

VkResult createDevice(Instance& instance, VkPhysicalDevice physicalDevice,
                      const VkDeviceCreateInfo* given, const VkAllocationCallbacks* allocator,
                      VkDevice* handle) {
  const VkLayerDeviceLink* link =
      takeLink<VkLayerDeviceCreateInfo>(given->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
  if (!link) return VK_ERROR_INITIALIZATION_FAILED;
  const Offer offer = offerFor(instance, physicalDevice, *given);
  if (const std::string reason = refusal(*given, offer); !reason.empty()) {
    instance.log.error(reason);
    return VK_ERROR_EXTENSION_NOT_PRESENT;
  }
  DeviceRequest request(*given, offer.driver(), instance.log);
  adapt(offer, request);
  const VkDeviceCreateInfo& info = request.info();

  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      link->pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));
  const PFN_vkGetDeviceProcAddr next = link->pfnNextGetDeviceProcAddr;
  require(create(physicalDevice, &info, allocator, handle));
  std::unique_ptr<Device> device(
      new Device{.instance = instance,
                 .offer = offer,
                 .handle = *handle,
                 .nextProcAddr = next,
                 .driver = loadDispatch(*handle, next, offer.driver().usableVersion),
                 .hasAdvancedBlending = enables(info, "advancedBlendCoherentOperations")});
  try {
    hook<&DeviceDispatch::DestroyDevice, destroyDevice>(*device);
    device->services.get<FormatPromises::LiveDevice>(instance.formatPromises, physicalDevice,
                                                     device->offer);
    for (const Description& it : catalogue()) {
      const auto attach = implementationOf(it).attach;
      if (attach && offer.uses(it.name)) attach(*device, info);
    }
  } catch (...) {
    close(*device, allocator);
    throw;
  }
  DispatchMap<Device>::global().add(*handle, std::move(device));
  instance.log.info(std::string(offer.driver().properties.deviceName) + ": " + offer.describe());
  return VK_SUCCESS;
}

}  // namespace underpass::layer
