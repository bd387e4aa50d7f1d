#pragma once

#include "common/catalogue/driver_facts.h"
#include "layer/vk/copier.h"
#include "layer/vk/extension_list.h"

namespace underpass::layer {

// Here `name` is always an extension or a feature.
bool enables(const VkDeviceCreateInfo& info, std::string_view name);

// A device's create info, on its way to the driver.
class DeviceRequest {
 public:
  DeviceRequest(const VkDeviceCreateInfo& original, const DriverFacts& driver, const Log& log)
      : driver_(driver), copier_(log), info_(original), extensions_(original) {}

  const VkDeviceCreateInfo& info() {
    extensions_.applyTo(info_);
    return info_;
  }
  bool has(std::string_view name) { return enables(info(), name); }

  // Only if the driver has it. A feature brings its struct and its extension along.
  void enable(std::string_view name);
  void disable(std::string_view name);
  // With the structs of its features.
  void removeExtension(std::string_view name);
  // For the features of an extension that the driver does not get.
  template <class T>
  void remove() {
    copier_.remove<T>(info_.pNext);
  }
  // Only in the structs that are there. Returns whether there was one.
  bool set(std::string_view feature, bool value);

 private:
  const DriverFacts& driver_;
  Copier copier_;
  VkDeviceCreateInfo info_;
  ExtensionList extensions_;
};

}  // namespace underpass::layer
