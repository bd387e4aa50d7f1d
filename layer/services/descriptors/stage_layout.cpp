#include "layer/services/descriptors/stage_layout.h"

namespace underpass::layer {
namespace {

constexpr StageMove kIntoVertexStage{VK_SHADER_STAGE_GEOMETRY_BIT, VK_SHADER_STAGE_VERTEX_BIT};

bool hasBit(uint32_t bits, uint32_t index) { return index < 32 && (bits >> index & 1); }

}  // namespace

VkDescriptorSetLayout StageLayout::use(const Device& device, const SetLayout& set, uint32_t index,
                                       std::optional<StageMove> move) {
  const Set& used =
      sets_.emplace_back(Set{index, move ? StageSetLayout::of(device, set, *move) : nullptr});
  return used.ofCopy ? used.ofCopy->handle() : set.handle;
}

StageLayout::StageLayout(const Device& device, const PipelineLayout& own, VkShaderStageFlags stage,
                         uint32_t used, const VkPushConstantRange& constants)
    : point_(VK_PIPELINE_BIND_POINT_COMPUTE) {
  VkDescriptorSetLayoutCreateInfo nothing{kStructureType<VkDescriptorSetLayoutCreateInfo>};
  for (const auto& set : own.sets) {
    if (set)
      nothing.flags |= set->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
  }
  std::shared_ptr<const SetLayout> empty;
  std::vector<VkDescriptorSetLayout> handles;
  for (uint32_t i = 0; i < std::min<size_t>(own.sets.size(), 32) && used >> i != 0; ++i) {
    if (hasBit(used, i) && own.sets[i]) {
      handles.push_back(
          use(device, *own.sets[i], i, StageMove{stage, VK_SHADER_STAGE_COMPUTE_BIT}));
      continue;
    }
    if (!empty) empty = makeObject(device, nothing);
    handles.push_back(empty->handle);
  }
  layout_ = makeObject(device, {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                .setLayoutCount = static_cast<uint32_t>(handles.size()),
                                .pSetLayouts = handles.data(),
                                .pushConstantRangeCount = 1,
                                .pPushConstantRanges = &constants});
}

StageLayout::StageLayout(const Device& device, const PipelineLayout& own, uint32_t moved,
                         uint32_t used)
    : point_(VK_PIPELINE_BIND_POINT_GRAPHICS) {
  VkPipelineLayoutCreateInfo info = *static_cast<const VkPipelineLayoutCreateInfo*>(own.info);
  std::vector handles(info.pSetLayouts, info.pSetLayouts + info.setLayoutCount);
  for (uint32_t i = 0; i < own.sets.size(); ++i) {
    if (!hasBit(used, i) || !own.sets[i]) continue;
    handles[i] = use(device, *own.sets[i], i,
                     hasBit(moved, i) ? std::optional(kIntoVertexStage) : std::nullopt);
  }
  if (std::ranges::all_of(sets_, [](const Set& set) { return !set.ofCopy; })) return;
  info.pSetLayouts = handles.data();
  layout_ = makeObject(device, info);
}

void StageLayout::bind(CommandBuffer& buffer, const std::vector<BoundSet>& sets,
                       const std::function<void(const Command&)>& emit) const {
  VkPipelineLayout layout = layout_->handle;
  const Command* buffers = nullptr;
  for (const auto& [index, ofCopy] : sets_) {
    if (index >= sets.size()) break;
    const BoundSet& bound = sets[index];
    if (bound.set != VK_NULL_HANDLE) {
      VkDescriptorSet set = ofCopy ? copyOfSet(buffer, bound.set, *ofCopy) : bound.set;
      const std::vector<uint32_t> offsets =
          ofCopy ? ofCopy->selectOffsets(bound.offsets)
                 : std::vector(bound.offsets.begin(), bound.offsets.end());
      emit(buffer.make<cmd::BindDescriptorSets>(
          point_, layout, index, 1U, &set, static_cast<uint32_t>(offsets.size()), offsets.data()));
    } else if (bound.buffers) {
      // A kernel runs before the commands of its pass.
      if (!buffers && point_ == VK_PIPELINE_BIND_POINT_COMPUTE) emit(*(buffers = bound.buffers));
      emit(buffer.make<cmd::SetDescriptorBufferOffsetsEXT>(
          point_, layout, index, 1U, &bound.bufferIndex, &bound.bufferOffset));
    } else if (bound.embedsSamplers) {
      emit(buffer.make<cmd::BindDescriptorBufferEmbeddedSamplersEXT>(point_, layout, index));
    }
    std::vector<VkWriteDescriptorSet> writes;
    for (const cmd::PushDescriptorSet* push : bound.pushes) {
      for (const auto& write : std::span(push->pDescriptorWrites, push->descriptorWriteCount)) {
        if (!ofCopy || ofCopy->has(write.dstBinding)) writes.push_back(write);
      }
    }
    if (writes.empty()) continue;
    emit(buffer.make<cmd::PushDescriptorSet>(point_, layout, index,
                                             static_cast<uint32_t>(writes.size()), writes.data()));
  }
}

// It errs on the safe side: the limits for updates after binding are never lower than these.
bool canMergeGeometryBindings(const Device& device, const PipelineLayout& layout) {
  std::map<VkDescriptorType, uint64_t> counts;
  uint64_t total = 0;
  bool addsAny = false;
  for (const auto& set : layout.sets) {
    for (const SetLayout::Binding& binding :
         set ? std::span(set->bindings) : std::span<const SetLayout::Binding>()) {
      if (!(binding.stageFlags & (kIntoVertexStage.from | kIntoVertexStage.to))) continue;
      const bool isAdded = !(binding.stageFlags & kIntoVertexStage.to);
      if (isAdded && binding.descriptorType > VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) return false;
      addsAny |= isAdded;
      counts[binding.descriptorType] += binding.descriptorCount;
      total += binding.descriptorCount;
    }
  }
  const VkPhysicalDeviceLimits& limits = device.offer.driver().properties.limits;
  auto fits = [&](uint32_t limit, std::initializer_list<VkDescriptorType> types) {
    uint64_t sum = counts[VK_DESCRIPTOR_TYPE_MUTABLE_EXT];
    for (const VkDescriptorType type : types) sum += counts[type];
    return sum <= limit;
  };
  return !addsAny ||
         (total <= limits.maxPerStageResources &&
          fits(limits.maxPerStageDescriptorSamplers,
               {VK_DESCRIPTOR_TYPE_SAMPLER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER}) &&
          fits(limits.maxPerStageDescriptorUniformBuffers,
               {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC}) &&
          fits(limits.maxPerStageDescriptorStorageBuffers,
               {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC}) &&
          fits(limits.maxPerStageDescriptorSampledImages,
               {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER}) &&
          fits(limits.maxPerStageDescriptorStorageImages,
               {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER}));
}

}  // namespace underpass::layer
