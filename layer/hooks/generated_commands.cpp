// VK_EXT_device_generated_commands. With shader objects, its commands name those that are bound and
// their stages. Where the driver has variants bound instead, they are refused.

#include "layer/hooks/hook.h"

namespace underpass::layer {

namespace {

bool accepts(Device& device, VkCommandBuffer handle, VkCommandBuffer state) {
  Recording* recording = device.commandBuffers.find(handle);
  Recording* bound = device.commandBuffers.find(state);
  if (!recording || !bound || !bound->shaders().hasVariants) return true;
  recording->fail(VK_ERROR_UNKNOWN, "generated commands cannot use rewritten shader objects");
  return false;
}

bool draws(const VkGeneratedCommandsInfoEXT& info) {
  return info.shaderStages & (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_MESH_BIT_EXT);
}

void preprocess(Device& device, VkCommandBuffer handle, const VkGeneratedCommandsInfoEXT* info,
                VkCommandBuffer state) {
  if (draws(*info) && !accepts(device, handle, state)) return;
  device.next.CmdPreprocessGeneratedCommandsEXT(handle, info, state);
}

void execute(Device& device, VkCommandBuffer handle, VkBool32 isPreprocessed,
             const VkGeneratedCommandsInfoEXT* info) {
  if (draws(*info) && !accepts(device, handle, handle)) return;
  device.next.CmdExecuteGeneratedCommandsEXT(handle, isPreprocessed, info);
}

}  // namespace

std::span<const Hook> generatedCommandHooks() {
  constexpr auto kActive = &Device::followsShaderObjects;
  static const Hook hooks[] = {
      {UNDERPASS_HOOK(vkCmdPreprocessGeneratedCommandsEXT, preprocess), kActive},
      {UNDERPASS_HOOK(vkCmdExecuteGeneratedCommandsEXT, execute), kActive},
  };
  return hooks;
}

}  // namespace underpass::layer
