#include "layer/parts/shader_object.h"

#include <algorithm>
#include <atomic>

#ifdef VK_EXT_shader_object

namespace underpass::layer {
namespace {

std::atomic<uint64_t> lastSerial;

}  // namespace

ShaderObject::ShaderObject(Device& device, const VkShaderCreateInfoEXT& info)
    : device_(device),
      serial_(++lastSerial),
      // What extends a shader object extends a pipeline's stage too.
      stage_(&storage_("VkPipelineShaderStageCreateInfo",
                       VkPipelineShaderStageCreateInfo{
                           .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                           .pNext = info.pNext,
                           .stage = info.stage,
                           .pName = info.pName,
                           .pSpecializationInfo = info.pSpecializationInfo})),
      info_(info),
      setLayouts_(info.pSetLayouts, info.pSetLayouts + info.setLayoutCount),
      pushRanges_(info.pPushConstantRanges,
                  info.pPushConstantRanges + info.pushConstantRangeCount) {
  ir::Result<InspectedShader> shader = inspectShader(
      device, {.codeSize = info.codeSize, .pCode = static_cast<const uint32_t*>(info.pCode)});
  if (!shader) throw ir::Error(shader.error());
  given_ = {{{shader->code}}, ownPlanesOf(device, info.pNext)};
  for (VkDescriptorSetLayout layout : setLayouts_) {
    holds_.push_back(
        device.lifetimes.hold(VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, recipe::handleBits(layout)));
  }
  info_.pNext = stage_->pNext;
  info_.flags &= ~VK_SHADER_CREATE_LINK_STAGE_BIT_EXT;
  info_.pName = stage_->pName;
  info_.pSetLayouts = setLayouts_.empty() ? nullptr : setLayouts_.data();
  info_.pPushConstantRanges = pushRanges_.empty() ? nullptr : pushRanges_.data();
  info_.pSpecializationInfo = stage_->pSpecializationInfo;
}

ShaderObject::~ShaderObject() {
  for (const auto& [key, handle] : variants_) {
    device_.next.DestroyShaderEXT(device_.handle, handle, nullptr);
  }
}

GivenShaders ShaderObject::given() const {
  const std::lock_guard lock(mutex_);
  return given_;
}

void ShaderObject::setName(const char* name) {
  const std::lock_guard lock(mutex_);
  given_.modules[0].debugName = name;
}

VkResult ShaderObject::variant(VkShaderCreateInfoEXT info, std::span<const uint32_t> code,
                               VkShaderEXT& handle) {
  info.codeSize = code.size_bytes();
  info.pCode = code.data();
  const std::string key = hashOf({static_cast<const char*>(info.pCode), info.codeSize}) +
                          std::to_string(info.nextStage);
  std::unique_lock lock(mutex_);
  if (const auto found = variants_.find(key); found != variants_.end()) {
    handle = found->second;
    return VK_SUCCESS;
  }
  lock.unlock();
  VkShaderEXT created = VK_NULL_HANDLE;
  const VkResult result =
      device_.next.CreateShadersEXT(device_.handle, 1, &info, nullptr, &created);
  if (result != VK_SUCCESS) return result;
  lock.lock();
  const auto [place, isFirst] = variants_.try_emplace(key, created);
  handle = place->second;
  lock.unlock();
  if (!isFirst) device_.next.DestroyShaderEXT(device_.handle, created, nullptr);
  return VK_SUCCESS;
}

// Variants are never linked, so that each serves every set that needs the same code. The unchanged
// shaders get one too, since those that were linked cannot be bound beside others.
VkResult ShaderObject::makeVariants(std::span<const std::shared_ptr<ShaderObject>> set,
                                    const PipelinePlan& plan, LoweredSet& lowered) {
  const passes::LoweredShader* added = plan.addedStage();
  for (size_t i = 0; i < set.size(); ++i) {
    const passes::Shader& shader = plan.description.shaders[i];
    const passes::LoweredShader* changed = plan.lowered.find(shader.stage);
    VkShaderCreateInfoEXT info = set[i]->info_;
    if (added && i + 1 == set.size()) info.nextStage |= VK_SHADER_STAGE_FRAGMENT_BIT;
    const VkResult result =
        set[i]->variant(info, changed ? changed->code : shader.code, lowered.variants[info.stage]);
    if (result != VK_SUCCESS) return result;
  }
  if (!added) return VK_SUCCESS;
  // All that are bound together must have the same layouts.
  VkShaderCreateInfoEXT info = set.back()->info_;
  info.pNext = nullptr;
  info.flags &=
      ~(VK_SHADER_CREATE_NO_TASK_SHADER_BIT_EXT | VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT);
  info.stage = VK_SHADER_STAGE_FRAGMENT_BIT;
  info.nextStage = 0;
  info.pName = "main";
  info.pSpecializationInfo = nullptr;
  return set.back()->variant(info, added->code, lowered.variants[info.stage]);
}

VkResult ShaderObject::lowerSet(std::span<const std::shared_ptr<ShaderObject>> set,
                                std::shared_ptr<const LoweredSet>& lowered) {
  ShaderObject& first = *set[0];
  std::vector<uint64_t> key;
  key.reserve(set.size());
  for (const auto& object : set) key.push_back(object->serial_);
  std::unique_lock lock(first.mutex_);
  if (const auto found = first.sets_.find(key); found != first.sets_.end()) {
    lowered = found->second;
    return VK_SUCCESS;
  }
  lock.unlock();

  Device& device = first.device_;
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  GivenShaders given;
  std::optional<VkStructureType> lost;
  bool hasPlaceholders = false;
  for (const auto& object : set) {
    GivenShaders own = object->given();
    stages.push_back(object->stage());
    given.modules.push_back(own.modules[0]);
    if (own.planes) given.planes = own.planes;
    if (object->storage_.lost()) lost = object->storage_.lost();
    hasPlaceholders |= object->isPlaceholder_;
  }
  PipelinePlan plan = planPipeline(device, describeShaderObjects(device, stages, given));
  const bool needsVariants = hasPlaceholders || !plan.lowered.shaders.empty();
  if (needsVariants) plan.refuseIfLost(lost);
  std::optional<PipelineRecord> record;
  if (device.dumps()) record.emplace(device, plan);
  if (const VkResult refusal = plan.report(device); refusal != VK_SUCCESS) return refusal;

  auto made = std::make_shared<LoweredSet>(LoweredSet{.fed = plan.feed()});
  const VkResult result = needsVariants ? makeVariants(set, plan, *made) : VK_SUCCESS;
  if (record) record->setResult(result);
  if (result != VK_SUCCESS) return result;
  lock.lock();
  lowered = first.sets_.try_emplace(std::move(key), std::move(made)).first->second;
  return VK_SUCCESS;
}

}  // namespace underpass::layer

#endif
