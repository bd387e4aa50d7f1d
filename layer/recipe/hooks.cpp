// Follows the objects that a pipeline's recipe, a library or a shader object holds.

#include "layer/hooks/render_pass.h"
#include "layer/recipe/create_and_record.h"

namespace underpass::layer {
namespace {

// createAndRecord() made it without the application's allocator.
template <auto Next, VkObjectType Type, class Object>
void destroy(Device& device, VkDevice handle, Object object, const VkAllocationCallbacks*) {
  device.lifetimes.whenFree(Type, recipe::handleBits(object), [&device, handle, object] {
    device.recipes.forgetObject(Type, recipe::handleBits(object));
    (device.next.*Next)(handle, object, nullptr);
  });
}

#define CREATION(command, Object) \
  UNDERPASS_HOOK(vk##command,     \
                 (createAndRecord<&DeviceDispatch::command, Object##CreateInfo, Object>))
#define DESTRUCTION(command, Object, type) \
  UNDERPASS_HOOK(vk##command, (destroy<&DeviceDispatch::command, VK_OBJECT_TYPE_##type, Object>))

std::vector<Hook> allHooks() {
  using Conversion = VkSamplerYcbcrConversion;
  constexpr auto kActive = &Device::dumps;
  constexpr auto kMayBeHeld = &Device::followsObjects;
  std::vector<Hook> hooks = {
      {CREATION(CreateSamplerYcbcrConversion, VkSamplerYcbcrConversion), kActive},
      {CREATION(CreateSamplerYcbcrConversionKHR, VkSamplerYcbcrConversion), kActive},
      {CREATION(CreateSampler, VkSampler), kActive},
      {CREATION(CreateDescriptorSetLayout, VkDescriptorSetLayout), kMayBeHeld},
      {CREATION(CreatePipelineLayout, VkPipelineLayout), kMayBeHeld},
      {DESTRUCTION(DestroySamplerYcbcrConversion, Conversion, SAMPLER_YCBCR_CONVERSION), kActive},
      {DESTRUCTION(DestroySamplerYcbcrConversionKHR, Conversion, SAMPLER_YCBCR_CONVERSION),
       kActive},
      {DESTRUCTION(DestroySampler, VkSampler, SAMPLER), kActive},
      {DESTRUCTION(DestroyDescriptorSetLayout, VkDescriptorSetLayout, DESCRIPTOR_SET_LAYOUT),
       kMayBeHeld},
      {DESTRUCTION(DestroyPipelineLayout, VkPipelineLayout, PIPELINE_LAYOUT), kMayBeHeld},
      {DESTRUCTION(DestroyRenderPass, VkRenderPass, RENDER_PASS), kMayBeHeld},
  };
  for (const Hook& hook : renderPassHooks()) hooks.push_back(hook);
  return hooks;
}

}  // namespace

std::span<const Hook> recipeHooks() {
  // Never freed, since exit handlers may still look up commands.
  static const auto* const hooks = new std::vector<Hook>(allHooks());
  return *hooks;
}

}  // namespace underpass::layer
