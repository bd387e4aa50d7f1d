#include "layer/core/instance.h"

#include "common/vk/chain.h"
#include "layer/vk/driver_failure.h"

namespace underpass::layer {
namespace {

std::string textOf(uint32_t version) {
  return std::to_string(VK_API_VERSION_MAJOR(version)) + "." +
         std::to_string(VK_API_VERSION_MINOR(version));
}

// The loader refuses a device that asks for one of these, and the layer never hears of it.
void logHidden(const Offer& offer, const Log& log) {
  const VkPhysicalDeviceProperties& driver = offer.driver().properties;
  VkPhysicalDeviceProperties2 shown{kStructureType<decltype(shown)>, nullptr, driver};
  offer.advertise(&shown);
  std::string unfollowed;
  std::string unknown =
      shown.properties.apiVersion < driver.apiVersion ? " Vulkan " + textOf(driver.apiVersion) : "";
  for (const VkExtensionProperties& extension : offer.driver().extensions) {
    const char* name = extension.extensionName;
    if (offer.hides(name)) (isKnownExtension(name) ? unfollowed : unknown).append(" ").append(name);
  }
  const std::string device = driver.deviceName;
  if (!unfollowed.empty()) log.info(device + ": hidden:" + unfollowed);
  if (unknown.empty()) return;
  log.warning(device + " is newer than this build, which has the headers of Vulkan " +
              textOf(VK_HEADER_VERSION_COMPLETE) + "." + std::to_string(VK_HEADER_VERSION) +
              "; hidden:" + unknown);
}

}  // namespace

Instance::Instance(Settings parsed)
    : settings(std::move(parsed)), log(settings.log, settings.logFile) {
  std::error_code ignored;
  workingFolder = std::filesystem::current_path(ignored);
}

const Offer& Instance::offer(VkPhysicalDevice physicalDevice) const {
  return offers_.get(physicalDevice, [&] {
    DriverFacts facts(driver, physicalDevice, apiVersion);
    if (facts.result < VK_SUCCESS) throw DriverFailure{facts.result};
    Offer made(std::move(facts), settings);
    logHidden(made, log);
    return made;
  });
}

}  // namespace underpass::layer
