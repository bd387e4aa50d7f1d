#include <bit>

#include "layer/hooks/hook.h"
#include "layer/parts/shader_object.h"

namespace underpass::layer {
namespace {

VkResult createShaderModule(Device& device, VkDevice handle, const VkShaderModuleCreateInfo* info,
                            const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  if (!device.rewritesShaders()) {
    return device.next.CreateShaderModule(handle, info, allocator, module);
  }
  *module = VK_NULL_HANDLE;
  ir::Result<InspectedShader> shader = inspectShader(device, *info);
  if (!shader) {
    device.log.error("vkCreateShaderModule fails: " + shader.error().describe());
    return VK_ERROR_UNKNOWN;
  }
  VkShaderModuleCreateInfo forDriver = *info;
  shader->standInFor(forDriver);
  const VkResult result = device.next.CreateShaderModule(handle, &forDriver, allocator, module);
  if (result == VK_SUCCESS) {
    device.shaderModules.add(*module, std::make_shared<ShaderModule>(ShaderModule{shader->code}));
  }
  return result;
}

void destroyShaderModule(Device& device, VkDevice handle, VkShaderModule module,
                         const VkAllocationCallbacks* allocator) {
  device.shaderModules.remove(module);
  device.next.DestroyShaderModule(handle, module, allocator);
}

// The answer must be that for a module of the same code.
void getIdentifier(Device& device, VkDevice handle, const VkShaderModuleCreateInfo* info,
                   VkShaderModuleIdentifierEXT* identifier) {
  VkShaderModuleCreateInfo forDriver = *info;
  ir::Result<InspectedShader> shader = inspectShader(device, *info);
  if (shader) shader->standInFor(forDriver);
  device.next.GetShaderModuleCreateInfoIdentifierEXT(handle, &forDriver, identifier);
}

VkResult setName(Device& device, VkDevice handle, const VkDebugUtilsObjectNameInfoEXT* info) {
  const char* name = info->pObjectName ? info->pObjectName : "";
  if (info->objectType == VK_OBJECT_TYPE_PIPELINE) {
    const auto record = device.records.find(std::bit_cast<VkPipeline>(info->objectHandle));
    if (record) record->setName(name);
  } else if (info->objectType == VK_OBJECT_TYPE_SHADER_MODULE) {
    const auto module = std::bit_cast<VkShaderModule>(info->objectHandle);
    if (const std::shared_ptr<const ShaderModule> known = device.shaderModules.find(module)) {
      const ShaderModule named{known->code, name};
      device.shaderModules.replace(module, std::make_shared<ShaderModule>(named));
    }
  }
  if (info->objectType == VK_OBJECT_TYPE_SHADER_EXT) {
    if (const auto object = device.shaderObjects.find(info->objectHandle)) object->setName(name);
  }
  return device.next.SetDebugUtilsObjectNameEXT(handle, info);
}

}  // namespace

std::span<const Hook> shaderHooks() {
  static const Hook hooks[] = {
      {UNDERPASS_HOOK(vkCreateShaderModule, createShaderModule), &Device::rewritesShaders},
      {UNDERPASS_HOOK(vkDestroyShaderModule, destroyShaderModule), &Device::rewritesShaders},
      {UNDERPASS_HOOK(vkGetShaderModuleCreateInfoIdentifierEXT, getIdentifier),
       &Device::rewritesShaders},
      {UNDERPASS_HOOK(vkSetDebugUtilsObjectNameEXT, setName), &Device::rewritesShaders},
  };
  return hooks;
}

}  // namespace underpass::layer
