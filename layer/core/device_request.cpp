#include "layer/core/device_request.h"

namespace underpass::layer {

bool enables(const VkDeviceCreateInfo& info, std::string_view name) {
  if (ExtensionList(info).contains(name)) return true;
  VkPhysicalDeviceFeatures2 core{kStructureType<decltype(core)>, const_cast<void*>(info.pNext)};
  if (info.pEnabledFeatures) core.features = *info.pEnabledFeatures;
  return std::ranges::any_of(fieldsNamed(name), [&](const Field& field) {
    const uint32_t* value = field.in(info.pEnabledFeatures ? &core : info.pNext);
    return value && *value;
  });
}

void DeviceRequest::enable(std::string_view name) {
  if (!driver_.has(name)) return;
  if (name.starts_with("VK_")) return extensions_.add(copier_.copyText(std::string(name).c_str()));
  const Field& own = *driver_.fieldNamed(name);
  if (own.version > driver_.usableVersion) extensions_.add(own.extension);
  // A version's struct and the feature's own may not both be there.
  if (set(name, true)) return;
  *own.in(copier_.prepend(info_.pNext, blankStruct(own.structure).data())) = VK_TRUE;
}

void DeviceRequest::disable(std::string_view name) {
  extensions_.remove(name);
  set(name, false);
}

void DeviceRequest::removeExtension(std::string_view name) {
  if (!extensions_.contains(name)) return;
  extensions_.remove(name);
  for (const Field& field : allFields()) {
    if (field.extension == name) copier_.edit(info_.pNext, field.structure, true);
  }
}

bool DeviceRequest::set(std::string_view feature, bool value) {
  bool isSet = false;
  for (const Field& field : fieldsNamed(feature)) {
    void* own = copier_.edit(info_.pNext, field.structure);
    if (!own && field.structure == kStructureType<VkPhysicalDeviceFeatures2>) {
      VkPhysicalDeviceFeatures2 core{field.structure};
      if (info_.pEnabledFeatures) core.features = *info_.pEnabledFeatures;
      own = copier_.copy(&core, 1);
      info_.pEnabledFeatures = &static_cast<VkPhysicalDeviceFeatures2*>(own)->features;
    }
    if (own) *field.in(own) = value;
    isSet |= own != nullptr;
  }
  return isSet;
}

}  // namespace underpass::layer
