// VK_EXT_device_generated_commands. Its commands name the shader objects that are bound, and the
// driver has their variants bound instead.

#include "layer/hooks/hook.h"
#include "layer/parts/shader_object.h"
#include "layer/vulkan/chain.h"

namespace underpass::layer {

#ifndef VK_EXT_device_generated_commands

std::span<const Hook> generatedCommandHooks() { return {}; }

#else

namespace {

template <class Info>
class WithVariants {
 public:
  WithVariants(const Device& device, const Info& original, Recording* recording)
      : info_(original), chain_(original.pNext) {
    auto* named = chain_.edit<VkGeneratedCommandsShaderInfoEXT>(
        VK_STRUCTURE_TYPE_GENERATED_COMMANDS_SHADER_INFO_EXT);
    if (!named) return;
    BoundShaders bound{{{VK_SHADER_STAGE_FRAGMENT_BIT, 0}},
                       recording && recording->shaders().movesSamples};
    for (VkShaderEXT shader : std::span(named->pShaders, named->shaderCount)) {
      const uint64_t bits = recipe::handleBits(shader);
      if (const auto object = device.shaderObjects.find(bits)) {
        bound.handles[object->stage().stage] = bits;
      }
    }
    // Binding them fails in the same way, and that fails the command buffer.
    std::shared_ptr<const LoweredSet> lowered;
    if (ShaderObject::lowerBound(device, bound, lowered) != VK_SUCCESS || !lowered ||
        lowered->variants.empty()) {
      return;
    }
    for (const auto& [stage, variant] : lowered->variants) variants_.push_back(variant);
    named->shaderCount = static_cast<uint32_t>(variants_.size());
    named->pShaders = variants_.data();
    warnOfLeftOut(chain_, device.log);
    info_.pNext = chain_.head();
  }

  const Info* info() const { return &info_; }

 private:
  Info info_;
  ChainCopy chain_;
  std::vector<VkShaderEXT> variants_;
};

void getRequirements(Device& device, VkDevice handle,
                     const VkGeneratedCommandsMemoryRequirementsInfoEXT* info,
                     VkMemoryRequirements2* requirements) {
  device.next.GetGeneratedCommandsMemoryRequirementsEXT(
      handle, WithVariants(device, *info, nullptr).info(), requirements);
}

void preprocess(Device& device, VkCommandBuffer handle, const VkGeneratedCommandsInfoEXT* info,
                VkCommandBuffer state) {
  device.next.CmdPreprocessGeneratedCommandsEXT(
      handle, WithVariants(device, *info, device.commandBuffers.find(state)).info(), state);
}

void execute(Device& device, VkCommandBuffer handle, VkBool32 isPreprocessed,
             const VkGeneratedCommandsInfoEXT* info) {
  device.next.CmdExecuteGeneratedCommandsEXT(
      handle, isPreprocessed,
      WithVariants(device, *info, device.commandBuffers.find(handle)).info());
}

}  // namespace

std::span<const Hook> generatedCommandHooks() {
  constexpr auto kActive = &Device::followsShaderObjects;
  static const Hook hooks[] = {
      {UNDERPASS_HOOK(vkGetGeneratedCommandsMemoryRequirementsEXT, getRequirements), kActive},
      {UNDERPASS_HOOK(vkCmdPreprocessGeneratedCommandsEXT, preprocess), kActive},
      {UNDERPASS_HOOK(vkCmdExecuteGeneratedCommandsEXT, execute), kActive},
  };
  return hooks;
}

#endif

}  // namespace underpass::layer
