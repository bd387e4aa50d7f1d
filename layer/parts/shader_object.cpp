#include "layer/parts/shader_object.h"

#include <algorithm>
#include <atomic>

namespace underpass::layer {
namespace {

std::atomic<uint64_t> lastSerial;

// What a draw would run, in order. Empty until the application has bound enough for one.
std::vector<std::shared_ptr<ShaderObject>> setOf(const Device& device, const BoundShaders& bound) {
  auto has = [&](VkShaderStageFlagBits stage) {
    return bound.handles.contains(stage) && bound.handles.at(stage) != 0;
  };
  if (!bound.handles.contains(VK_SHADER_STAGE_FRAGMENT_BIT)) return {};
  std::vector<std::shared_ptr<ShaderObject>> set;
  bool isAlive = true;  // One that is about to be replaced need not be.
  auto add = [&](VkShaderStageFlagBits stage) {
    if (has(stage))
      isAlive &= set.emplace_back(device.shaderObjects.find(bound.handles.at(stage))) != nullptr;
  };
  if (has(VK_SHADER_STAGE_VERTEX_BIT)) {
    add(VK_SHADER_STAGE_VERTEX_BIT);
    if (has(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT) &&
        has(VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT)) {
      add(VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT);
      add(VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT);
    }
    add(VK_SHADER_STAGE_GEOMETRY_BIT);
  } else if (has(VK_SHADER_STAGE_MESH_BIT_EXT)) {
    add(VK_SHADER_STAGE_TASK_BIT_EXT);
    add(VK_SHADER_STAGE_MESH_BIT_EXT);
  }
  if (!set.empty()) add(VK_SHADER_STAGE_FRAGMENT_BIT);
  if (!isAlive) set.clear();
  return set;
}

}  // namespace

ShaderObject::ShaderObject(Device& device, const VkShaderCreateInfoEXT& info)
    : device_(device),
      serial_(++lastSerial),
      info_(storage_("VkShaderCreateInfoEXT", info)),
      stage_{.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
             .pNext = info_.pNext,
             .stage = info_.stage,
             .pName = info_.pName,
             .pSpecializationInfo = info_.pSpecializationInfo} {
  ir::Result<InspectedShader> shader = inspectShader(
      device, {.codeSize = info.codeSize, .pCode = static_cast<const uint32_t*>(info.pCode)});
  if (!shader) throw ir::Error(shader.error());
  given_ = {{{shader->code}}, ownPlanesOf(device, info.pNext)};
  for (VkDescriptorSetLayout layout : std::span(info.pSetLayouts, info.setLayoutCount)) {
    holds_.push_back(
        device.lifetimes.hold(VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, recipe::handleBits(layout)));
  }
  info_.flags &= ~VK_SHADER_CREATE_LINK_STAGE_BIT_EXT;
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
std::vector<VkShaderCreateInfoEXT> ShaderObject::variantInfos(const Set& set,
                                                              const PipelinePlan& plan) {
  std::vector<VkShaderCreateInfoEXT> infos;
  for (const auto& object : set) infos.push_back(object->info_);
  if (!plan.addedStage()) return infos;
  // All that are bound together must have the same layouts.
  VkShaderCreateInfoEXT added = infos.back();
  added.pNext = nullptr;
  added.flags &=
      ~(VK_SHADER_CREATE_NO_TASK_SHADER_BIT_EXT | VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT);
  added.stage = VK_SHADER_STAGE_FRAGMENT_BIT;
  added.nextStage = 0;
  added.pName = "main";
  added.pSpecializationInfo = nullptr;
  infos.back().nextStage |= VK_SHADER_STAGE_FRAGMENT_BIT;
  infos.push_back(added);
  return infos;
}

VkResult ShaderObject::makeVariants(const Set& set, const PipelinePlan& plan,
                                    std::span<const VkShaderCreateInfoEXT> infos,
                                    LoweredSet& lowered) {
  for (size_t i = 0; i < infos.size(); ++i) {
    const bool isAdded = i == set.size();
    const passes::LoweredShader* changed =
        isAdded ? plan.addedStage() : plan.lowered.find(plan.description.shaders[i].stage);
    const VkResult result = set[isAdded ? i - 1 : i]->variant(
        infos[i], changed ? changed->code : plan.description.shaders[i].code,
        lowered.variants[infos[i].stage]);
    if (result != VK_SUCCESS) return result;
  }
  return VK_SUCCESS;
}

// One lasting shader may be bound with any number of short-lived ones.
void ShaderObject::forgetDeadSets() {
  if (sets_.size() <= 2 * setsAfterSweep_) return;
  std::erase_if(sets_, [](const auto& entry) {
    return std::ranges::any_of(entry.second.members, &std::weak_ptr<ShaderObject>::expired);
  });
  setsAfterSweep_ = sets_.size();
}

VkResult ShaderObject::lowerBound(const Device& device, const BoundShaders& bound,
                                  std::shared_ptr<const LoweredSet>& lowered) {
  const Set set = setOf(device, bound);
  return set.empty() ? VK_SUCCESS : lowerSet(set, bound.movesSamples, lowered);
}

VkResult ShaderObject::lowerSet(const Set& set, bool movesSamples,
                                std::shared_ptr<const LoweredSet>& lowered) {
  ShaderObject& first = *set[0];
  std::vector<uint64_t> key{movesSamples};
  for (const auto& object : set) key.push_back(object->serial_);
  std::unique_lock lock(first.mutex_);
  if (const auto found = first.sets_.find(key); found != first.sets_.end()) {
    lowered = found->second.lowered;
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
  PipelinePlan plan =
      planPipeline(device, describeShaderObjects(device, stages, given, movesSamples));
  const bool needsVariants = hasPlaceholders || !plan.lowered.shaders.empty();
  if (needsVariants) plan.refuseIfLost(lost);
  const std::vector<VkShaderCreateInfoEXT> infos = variantInfos(set, plan);
  std::optional<PipelineRecord> record;
  if (device.dumps()) record.emplace(device, plan, infos);
  if (const VkResult refusal = plan.report(device); refusal != VK_SUCCESS) return refusal;

  auto made = std::make_shared<LoweredSet>(LoweredSet{.fed = plan.feed()});
  for (const auto& object : set) made->stages |= object->info_.stage;
  const VkResult result = needsVariants ? makeVariants(set, plan, infos, *made) : VK_SUCCESS;
  if (record) record->setResult(result);
  if (result != VK_SUCCESS) return result;
  lock.lock();
  first.forgetDeadSets();
  KeptSet kept{{set.begin(), set.end()}, std::move(made)};
  lowered = first.sets_.try_emplace(std::move(key), std::move(kept)).first->second.lowered;
  return VK_SUCCESS;
}

}  // namespace underpass::layer
