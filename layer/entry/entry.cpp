// The lookups through which a loader finds the layer's commands.

#include "layer/entry/entry.h"

namespace underpass::layer {
namespace {

// For whoever asks the instance for a device's command. The loader does, for debug utils.
template <auto Entry, class Command>
struct Trampoline;

template <auto Entry, class Result, class Handle, class... Parameters>
struct Trampoline<Entry, Result(VKAPI_PTR*)(Handle, Parameters...)> {
  static VKAPI_ATTR Result VKAPI_CALL call(Handle handle, Parameters... parameters) {
    const Device* device = DispatchMap<Device>::global().find(handle);
    if (!device) return Result();
    const auto hooked = device->hooks.entries.*Entry;
    return (hooked ? hooked : device->driver.*Entry)(handle, parameters...);
  }
};

const DeviceDispatch& trampolines() {
  static const DeviceDispatch table = [] {
    DeviceDispatch made{};
#define UNDERPASS_TRAMPOLINE(name) \
  made.name = Trampoline<&DeviceDispatch::name, PFN_vk##name>::call;
    UNDERPASS_EACH_DEVICE_COMMAND(UNDERPASS_TRAMPOLINE)
    return made;
  }();
  return table;
}

PFN_vkVoidFunction findHook(std::span<const InstanceHook> hooks, std::string_view name) {
  const auto found = std::ranges::find(hooks, name, &InstanceHook::name);
  return found == hooks.end() ? nullptr : found->function;
}

PFN_vkVoidFunction findPhysicalDeviceHook(std::string_view name) {
  const PFN_vkVoidFunction own = findHook(physicalDeviceHooks(), name);
  return own ? own : findHook(formatHooks(), name);
}

// A command that the layer supplies, on a device with this offer or else on any.
PFN_vkVoidFunction findSupplied(const DeviceDispatch& hooks, const Offer* offer,
                                std::string_view name) {
  for (const Description& it : catalogue()) {
    const auto find = implementationOf(it).findCommand;
    if (!find || (offer && !offer->uses(it.name))) continue;
    if (const PFN_vkVoidFunction found = find(hooks, name)) return found;
  }
  return nullptr;
}

// Any other command that the next layer lacks is not enabled, and stays null.
PFN_vkVoidFunction choose(PFN_vkVoidFunction own, PFN_vkVoidFunction next) {
  return own && next ? own : next;
}

}  // namespace

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL getDeviceProcAddr(VkDevice handle, const char* name) {
  if (name == std::string_view("vkGetDeviceProcAddr")) return erased(getDeviceProcAddr);
  const Device* device = DispatchMap<Device>::global().find(handle);
  if (!device) return nullptr;
  const DeviceDispatch& hooks = device->hooks.entries;
  if (const PFN_vkVoidFunction own = findSupplied(hooks, &device->offer, name)) return own;
  return choose(findEntry(hooks, name), device->nextProcAddr(handle, name));
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL getPhysicalDeviceProcAddr(VkInstance handle,
                                                                   const char* name) {
  const Instance* instance = DispatchMap<Instance>::global().find(handle);
  if (!instance || !instance->nextPhysicalDeviceProcAddr) return nullptr;
  return choose(findPhysicalDeviceHook(name), instance->nextPhysicalDeviceProcAddr(handle, name));
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL getInstanceProcAddr(VkInstance handle, const char* name) {
  // Some layers ask for vkCreateDevice without an instance.
  static const InstanceHook kAlways[] = {
      {"vkGetInstanceProcAddr", erased(getInstanceProcAddr)},
      {"vkGetDeviceProcAddr", erased(getDeviceProcAddr)},
      {"vk_layerGetPhysicalDeviceProcAddr", erased(getPhysicalDeviceProcAddr)},
      {"vkCreateInstance", erased(createInstance)},
      UNDERPASS_HOOK(vkDestroyInstance, destroyInstance),
      UNDERPASS_HOOK(vkCreateDevice, createDevice)};
  if (const PFN_vkVoidFunction always = findHook(kAlways, name)) return always;
  const Instance* instance = DispatchMap<Instance>::global().find(handle);
  if (!instance) return nullptr;
  // Android's loader has no trampolines of its own for the commands of extensions.
  if (const PFN_vkVoidFunction own = findSupplied(trampolines(), nullptr, name)) return own;
  PFN_vkVoidFunction own = findEntry(trampolines(), name);
  if (!own) own = findPhysicalDeviceHook(name);
  if (!own) own = findHook(messengerHooks(), name);
  return choose(own, instance->nextProcAddr(handle, name));
}

}  // namespace underpass::layer
