// The commands of VK_EXT_shader_object.

#include <deque>

#include "layer/core/device_request.h"
#include "layer/core/hook.h"
#include "layer/core/kept_objects.h"
#include "layer/services/shader_objects/shader_binary.h"
#include "layer/services/shader_objects/shader_object.h"

namespace underpass::layer {
namespace {

// One shader's create info as the driver should get it.
class ShaderCreation {
 public:
  ShaderCreation(Device& device, const VkShaderCreateInfoEXT& original)
      : device_(device), copier_(device.log), info_(original) {}

  // Logs why it fails.
  VkResult prepare() {
    if (info_.codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT && !unpackBinary()) {
      return VK_INCOMPATIBLE_SHADER_BINARY_EXT;
    }
    auto plan = ir::attempt([&] {
      object_ = std::make_shared<ShaderObject>(device_, info_);
      // A compute shader has no neighbours to wait for.
      return info_.stage == VK_SHADER_STAGE_COMPUTE_BIT
                 ? planCompute(device_, object_->stage())
                 : planPart(device_, stateOf(device_, {object_}));
    });
    plan_ = plan ? std::move(*plan) : PipelinePlan{.refusal = plan.error()};
    const auto shown = std::span<const VkShaderCreateInfoEXT>(object_ ? &object_->info : &info_, 1);
    observation_ = device_.service<Pipelines>().observe(plan_, shown);
    if (const VkResult refusal = plan_.report(device_.log); refusal != VK_SUCCESS) return refusal;
    for (const passes::LoweredShader& shader : plan_.lowered.shaders) {
      info_.codeSize = shader.code.size() * sizeof(uint32_t);
      info_.pCode = shader.code.data();
      object_->isPlaceholder = true;
    }
    copier_.remove<VkPipelineClipPlanesCreateInfoUNDERPASS>(info_.pNext);
    return VK_SUCCESS;
  }

  const VkShaderCreateInfoEXT& info() const { return info_; }

  void finish(VkShaderEXT created, VkResult result) {
    observation_->setResult(created != VK_NULL_HANDLE ? VK_SUCCESS : result);
    object_->handle = created;
    if (created != VK_NULL_HANDLE) device_.objects.add(created, object_);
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

  Device& device_;
  Copier copier_;
  VkShaderCreateInfoEXT info_;
  std::optional<ShaderBinary> binary_;
  VkSpecializationInfo constants_{};
  std::shared_ptr<ShaderObject> object_;
  PipelinePlan plan_;
  std::shared_ptr<Observation> observation_;
};

VkResult create(Device& device, uint32_t count, const VkShaderCreateInfoEXT* infos,
                const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
  std::fill_n(shaders, count, VK_NULL_HANDLE);
  std::deque<ShaderCreation> creations;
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
    const VkResult drivers = device.driver.CreateShadersEXT(
        device.handle, static_cast<uint32_t>(accepted.size()), accepted.data(), allocator, shaders);
    if (drivers != VK_SUCCESS) result = drivers;
  }
  for (size_t i = 0; i < accepted.size(); ++i) creations[i].finish(shaders[i], result);
  return result;
}

VkResult getBinary(Device& device, VkShaderEXT shader, size_t* size, void* data) {
  const ShaderStage stage = device.objects.find<ShaderObject>(shader)->stage();
  const std::string binary = ShaderBinary::write(stage.module->code->words, stage.info);
  const bool fits = !data || *size >= binary.size();
  *size = fits ? binary.size() : 0;
  if (data) binary.copy(static_cast<char*>(data), *size);
  return fits ? VK_SUCCESS : VK_INCOMPLETE;
}

void attach(Device& device, const VkDeviceCreateInfo& info) {
  device.services.get<ShaderObjects>().mayCoverLoosely =
      enables(info, VK_KHR_FRAGMENT_SHADING_RATE_EXTENSION_NAME) ||
      enables(info, VK_EXT_CONSERVATIVE_RASTERIZATION_EXTENSION_NAME);
  device.service<Programs>().ofBoundShaders = programOfBoundShaders;
  device.onBegin.emplace_back([](CommandBuffer& buffer, auto&) { DrawEncoder::of(buffer); });
  keepLayouts(device);
  recordCommands(device, {{cmd::BindShadersEXT::kId}});
  hook<&DeviceDispatch::CreateShadersEXT, create>(device);
  hookDestruction<&DeviceDispatch::DestroyShaderEXT, ShaderObject>(device);
  hook<&DeviceDispatch::GetShaderBinaryDataEXT, getBinary>(device);
}

}  // namespace

extern const Implementation kShaderObjects{.attach = attach};

}  // namespace underpass::layer
