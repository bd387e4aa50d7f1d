// VK_EXT_shader_object. Shaders are lowered when they are bound, so draws need no hook.

#include "layer/parts/shader_object.h"

#include <underpass/clip_planes.h>

#include <bit>
#include <deque>

#include "layer/hooks/hook.h"
#include "layer/parts/shader_binary.h"
#include "layer/vulkan/chain.h"

namespace underpass::layer {

namespace {

// One shader's create info as the driver should get it.
class Creation {
 public:
  Creation(Device& device, const VkShaderCreateInfoEXT& original)
      : device_(device), info_(original), chain_(original.pNext) {}

  // Logs why it fails.
  VkResult prepare() {
    if (info_.codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT && !unpackBinary()) {
      return VK_INCOMPATIBLE_SHADER_BINARY_EXT;
    }
    plan_ = planPipeline(device_, ir::attempt([&] { return describe(); }));
    if (device_.dumps()) {
      VkShaderCreateInfoEXT alone = info_;
      alone.flags &= ~VK_SHADER_CREATE_LINK_STAGE_BIT_EXT;
      record_.emplace(device_, plan_, std::span(&alone, 1));
    }
    if (const VkResult refusal = plan_.report(device_); refusal != VK_SUCCESS) return refusal;
    for (const passes::LoweredShader& shader : plan_.lowered.shaders) {
      info_.codeSize = shader.code.size() * sizeof(uint32_t);
      info_.pCode = shader.code.data();
      object_->setPlaceholder();
    }
    chain_.remove(VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS);
    warnOfLeftOut(chain_, device_.log);
    info_.pNext = chain_.head();
    return VK_SUCCESS;
  }

  const VkShaderCreateInfoEXT& info() const { return info_; }

  void finish(VkShaderEXT created, VkResult result) {
    if (record_) record_->setResult(created != VK_NULL_HANDLE ? VK_SUCCESS : result);
    if (created != VK_NULL_HANDLE) device_.shaderObjects.add(recipe::handleBits(created), object_);
  }

 private:
  bool unpackBinary() {
    binary_ = ShaderBinary::read({static_cast<const char*>(info_.pCode), info_.codeSize});
    if (!binary_) return false;
    constants_ = {static_cast<uint32_t>(binary_->constants.size()), binary_->constants.data(),
                  binary_->constantData.size(), binary_->constantData.data()};
    info_.codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT;
    info_.codeSize = binary_->code.size() * sizeof(uint32_t);
    info_.pCode = binary_->code.data();
    info_.pName = binary_->entryPoint.c_str();
    info_.pSpecializationInfo = &constants_;
    return true;
  }

  // A compute shader has no neighbours to wait for.
  PipelineDescription describe() {
    object_ = std::make_shared<ShaderObject>(device_, info_);
    const std::span stage(&object_->stage(), 1);
    ir::Result<PipelineDescription> description =
        info_.stage == VK_SHADER_STAGE_COMPUTE_BIT
            ? describeShaderObjects(device_, stage, object_->given())
            : describePart(device_, stage, object_->given());
    if (!description) throw ir::Error(description.error());
    return std::move(*description);
  }

  Device& device_;
  VkShaderCreateInfoEXT info_;
  ChainCopy chain_;
  std::optional<ShaderBinary> binary_;
  VkSpecializationInfo constants_{};
  std::shared_ptr<ShaderObject> object_;
  PipelinePlan plan_;
  std::optional<PipelineRecord> record_;
};

VkResult create(Device& device, VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT* infos,
                const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
  if (!device.usesShaderObjects) {
    return device.next.CreateShadersEXT(handle, count, infos, allocator, shaders);
  }
  std::fill_n(shaders, count, VK_NULL_HANDLE);
  std::deque<Creation> creations;
  std::vector<VkShaderCreateInfoEXT> accepted;
  VkResult result = VK_SUCCESS;
  bool isLinked = false;
  for (uint32_t i = 0; i < count && result == VK_SUCCESS; ++i) {
    result = creations.emplace_back(device, infos[i]).prepare();
    if (result == VK_SUCCESS) accepted.push_back(creations.back().info());
    isLinked |= (infos[i].flags & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT) != 0;
  }
  // The first null handle tells the application which one failed. Linked ones fail together.
  if (result == VK_SUCCESS || (!isLinked && !accepted.empty())) {
    const VkResult drivers = device.next.CreateShadersEXT(
        handle, static_cast<uint32_t>(accepted.size()), accepted.data(), allocator, shaders);
    if (drivers != VK_SUCCESS) result = drivers;
  }
  for (size_t i = 0; i < accepted.size(); ++i) creations[i].finish(shaders[i], result);
  return result;
}

void destroy(Device& device, VkDevice handle, VkShaderEXT shader,
             const VkAllocationCallbacks* allocator) {
  device.shaderObjects.remove(recipe::handleBits(shader));
  device.next.DestroyShaderEXT(handle, shader, allocator);
}

VkResult getBinary(Device& device, VkDevice handle, VkShaderEXT shader, size_t* size, void* data) {
  const auto object = device.shaderObjects.find(recipe::handleBits(shader));
  if (!object) return device.next.GetShaderBinaryDataEXT(handle, shader, size, data);
  const std::string binary =
      ShaderBinary::write(object->given().modules[0].code->words, object->stage());
  const bool fits = !data || *size >= binary.size();
  *size = fits ? binary.size() : 0;
  if (data) binary.copy(static_cast<char*>(data), *size);
  return fits ? VK_SUCCESS : VK_INCOMPLETE;
}

// One new shader can change the variants of all the others. Those outside the set are left alone,
// since the application may have destroyed them.
void bindVariants(Device& device, VkCommandBuffer handle, Recording& recording,
                  VkShaderStageFlags named) {
  BoundShaders& bound = recording.shaders();
  std::shared_ptr<const LoweredSet> lowered;
  if (const VkResult result = ShaderObject::lowerBound(device, bound, lowered)) {
    recording.fail(result, "the bound shaders cannot be lowered");
  }
  recording.feedFrom(lowered ? lowered->fed : nullptr);
  bound.hasVariants = lowered && !lowered->variants.empty();

  // In two calls, as one may not name both a vertex and a mesh shader.
  for (const VkShaderStageFlags chosen : {named, lowered ? lowered->stages & ~named : 0}) {
    std::vector<VkShaderStageFlagBits> stages;
    std::vector<VkShaderEXT> shaders;
    for (const auto& [stage, own] : bound.handles) {
      if (!(stage & chosen)) continue;
      const bool hasVariant = lowered && lowered->variants.contains(stage);
      stages.push_back(stage);
      shaders.push_back(hasVariant ? lowered->variants.at(stage) : std::bit_cast<VkShaderEXT>(own));
    }
    if (stages.empty()) continue;
    device.next.CmdBindShadersEXT(handle, static_cast<uint32_t>(stages.size()), stages.data(),
                                  shaders.data());
  }
}

void bind(Device& device, VkCommandBuffer handle, uint32_t count,
          const VkShaderStageFlagBits* stages, const VkShaderEXT* shaders) {
  Recording* recording = device.commandBuffers.find(handle);
  if (!device.usesShaderObjects || !recording ||
      (count == 1 && stages[0] == VK_SHADER_STAGE_COMPUTE_BIT)) {
    return device.next.CmdBindShadersEXT(handle, count, stages, shaders);
  }
  VkShaderStageFlags named = 0;
  for (uint32_t i = 0; i < count; ++i) {
    recording->shaders().handles[stages[i]] = shaders ? recipe::handleBits(shaders[i]) : 0;
    named |= stages[i];
  }
  bindVariants(device, handle, *recording, named);
}

void enableSampleLocations(Device& device, VkCommandBuffer handle, VkBool32 enabled) {
  device.next.CmdSetSampleLocationsEnableEXT(handle, enabled);
  Recording* recording = device.commandBuffers.find(handle);
  if (!recording || recording->shaders().movesSamples == (enabled == VK_TRUE)) return;
  recording->shaders().movesSamples = enabled;
  if (!recording->shaders().handles.empty()) bindVariants(device, handle, *recording, 0);
}

}  // namespace

std::span<const Hook> shaderObjectHooks() {
  constexpr auto kActive = &Device::followsShaderObjects;
  static const Hook hooks[] = {
      {UNDERPASS_HOOK(vkCreateShadersEXT, create), kActive},
      {UNDERPASS_HOOK(vkDestroyShaderEXT, destroy), kActive},
      {UNDERPASS_HOOK(vkGetShaderBinaryDataEXT, getBinary), kActive},
      {UNDERPASS_HOOK(vkCmdBindShadersEXT, bind), kActive},
      {UNDERPASS_HOOK(vkCmdSetSampleLocationsEnableEXT, enableSampleLocations),
       &Device::followsSampleLocations},
  };
  return hooks;
}

}  // namespace underpass::layer
