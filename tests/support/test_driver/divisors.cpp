#include "tests/support/test_driver/divisors.h"

#include <algorithm>

namespace underpass::test::driver {
namespace {

constexpr std::string_view kExt = VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME;
constexpr std::string_view kKhr = VK_KHR_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME;

bool lacksFirstInstance(const Played& played) { return played.plays("divisor_first_instance"); }

bool renames(const Played& played) {
  return played.plays("divisor_ext") || lacksFirstInstance(played);
}

bool divides(const auto& bindings) {
  return std::ranges::any_of(bindings, [](const auto& binding) { return binding.divisor != 1; });
}

}  // namespace

void renameDivisorExtension(const Played& played, std::vector<VkExtensionProperties>& offered) {
  if (!renames(played)) return;
  std::erase_if(offered, [](const auto& one) { return one.extensionName == kKhr; });
  for (VkExtensionProperties& one : offered) {
    if (one.extensionName != kExt) continue;
    one = {VK_KHR_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME,
           VK_KHR_VERTEX_ATTRIBUTE_DIVISOR_SPEC_VERSION};
  }
}

void restoreDivisorExtension(const Played& played, std::vector<const char*>& enabled) {
  if (renames(played) && std::erase(enabled, kKhr)) {
    enabled.push_back(VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME);
  }
}

void fillDivisorProperties(const Played& played, PFN_vkGetPhysicalDeviceProperties2 next,
                           VkPhysicalDevice gpu, VkPhysicalDeviceProperties2& properties) {
  if (!renames(played)) return;
  VkPhysicalDeviceVertexAttributeDivisorPropertiesEXT real{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_PROPERTIES_EXT};
  VkPhysicalDeviceProperties2 query{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &real};
  next(gpu, &query);
  const auto fill = [&](auto* answer) {
    if (!answer) return;
    answer->maxVertexAttribDivisor = real.maxVertexAttribDivisor;
    answer->supportsNonZeroFirstInstance = !lacksFirstInstance(played);
  };
  fill(findInChain<VkPhysicalDeviceVertexAttributeDivisorProperties>(
      &properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_PROPERTIES));
  fill(findInChain<VkPhysicalDeviceVulkan14Properties>(
      &properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_PROPERTIES));
}

void noteDivisors(Device& device, const VkGraphicsPipelineCreateInfo& info, VkPipeline pipeline) {
  const std::lock_guard lock(device.mutex);
  auto& known = device.pipelineDivides;
  known.erase(pipeline);  // A destroyed pipeline may have had this handle.
  if (const auto* input = vertexInputOf(info)) known[pipeline] = divides(divisorsOf(*input));
  const auto* linked = findInChain<VkPipelineLibraryCreateInfoKHR>(
      info.pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
  if (!linked) return;
  for (VkPipeline library : std::span(linked->pLibraries, linked->libraryCount)) {
    if (known.contains(library)) known[pipeline] = known.at(library);
  }
}

void bindDivisors(const Uses& uses, VkPipelineBindPoint point, VkPipeline pipeline) {
  if (point != VK_PIPELINE_BIND_POINT_GRAPHICS) return;
  Device& device = uses.device;
  const std::lock_guard lock(device.mutex);
  if (device.pipelineDivides.contains(pipeline)) {
    device.commandsDivide[uses.commands()] = device.pipelineDivides.at(pipeline);
  }
}

void setDivisors(const Uses& uses, std::span<const VkVertexInputBindingDescription2EXT> bindings) {
  const std::lock_guard lock(uses.device.mutex);
  uses.device.commandsDivide[uses.commands()] = divides(bindings);
}

void useFirstInstance(const Uses& uses) {
  if (!lacksFirstInstance(uses.device.played)) return;
  const std::lock_guard lock(uses.device.mutex);
  if (uses.device.commandsDivide[uses.commands()]) uses.report("supportsNonZeroFirstInstance");
}

}  // namespace underpass::test::driver
