#include "layer/services/descriptors/input_attachments.h"

#include "layer/services/descriptors/stage_set_layout.h"

namespace underpass::layer {
namespace {

constexpr auto kInput = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
using Replace = std::function<VkImageView(VkImageView)>;

VkDescriptorSet copyWithViews(CommandBuffer& buffer, VkDescriptorSet set, const SetLayout& layout,
                              const Replace& replace) {
  const Device& device = buffer.device;
  InputAttachments::Views views = device.service<InputAttachments>().of(set);
  std::vector<VkWriteDescriptorSet> writes;
  for (auto& [place, image] : views) {
    VkImageView whole = std::exchange(image.imageView, replace(image.imageView));
    if (whole == image.imageView) continue;
    writes.push_back({kStructureType<VkWriteDescriptorSet>, nullptr, VK_NULL_HANDLE, place.first,
                      place.second, 1, kInput, &image});
  }
  if (writes.empty()) return set;
  const StageSetLayout::Copy copy =
      StageSetLayout::alike(device, layout)->copy(set, allocationOf(device, set));
  buffer.keep(copy);
  for (VkWriteDescriptorSet& write : writes) write.dstSet = *copy;
  device.driver.UpdateDescriptorSets(device.handle, static_cast<uint32_t>(writes.size()),
                                     writes.data(), 0, nullptr);
  return *copy;
}

}  // namespace

void InputAttachments::write(const Device& device, const VkWriteDescriptorSet& write) {
  if (!isWanted || write.descriptorType != kInput) return;
  const std::lock_guard lock(mutex_);
  Views& views = sets_[write.dstSet];
  for (uint32_t i = 0; i < write.descriptorCount; ++i) {
    const std::pair place(write.dstBinding, write.dstArrayElement + i);
    views.erase(place);
    if (isWanted(device, write.pImageInfo[i].imageView)) views[place] = write.pImageInfo[i];
  }
}

void InputAttachments::write(const Device& device, VkDescriptorSet set,
                             const UpdateTemplate& updates, const void* data) {
  for (const VkDescriptorUpdateTemplateEntry& it : updates.entries) {
    for (uint32_t i = 0; i < it.descriptorCount && it.descriptorType == kInput; ++i) {
      VkDescriptorImageInfo image;
      std::memcpy(&image, static_cast<const std::byte*>(data) + it.offset + i * it.stride,
                  sizeof image);
      write(device, {kStructureType<VkWriteDescriptorSet>, nullptr, set, it.dstBinding,
                     it.dstArrayElement + i, 1, kInput, &image});
    }
  }
}

void InputAttachments::copy(const VkCopyDescriptorSet& copy) {
  if (!isWanted) return;
  const Views source = of(copy.srcSet);
  const std::lock_guard lock(mutex_);
  if (source.empty() && !sets_.contains(copy.dstSet)) return;
  Views& views = sets_[copy.dstSet];
  for (uint32_t i = 0; i < copy.descriptorCount; ++i) {
    const std::pair place(copy.dstBinding, copy.dstArrayElement + i);
    views.erase(place);
    const auto found = source.find({copy.srcBinding, copy.srcArrayElement + i});
    if (found != source.end()) views[place] = found->second;
  }
}

void InputAttachments::forget(VkDescriptorSet set) {
  if (!isWanted) return;
  const std::lock_guard lock(mutex_);
  sets_.erase(set);
}

bool InputAttachments::isEmpty() {
  const std::lock_guard lock(mutex_);
  return sets_.empty();
}

InputAttachments::Views InputAttachments::of(VkDescriptorSet set) {
  const std::lock_guard lock(mutex_);
  const auto found = sets_.find(set);
  return found == sets_.end() ? Views() : found->second;
}

// A command that is made has its own arrays, so they may be changed.
const Command* withInputViews(CommandBuffer& buffer, const Command& command,
                              const Replace& replace) {
  if (const auto* it = command.tryAs<cmd::BindDescriptorSets>()) {
    const auto layout = buffer.device.objects.find<PipelineLayout>(it->layout);
    std::vector sets(it->pDescriptorSets, it->pDescriptorSets + it->descriptorSetCount);
    for (uint32_t i = 0; i < sets.size(); ++i) {
      const auto& own = layout->sets.at(it->firstSet + i);
      if (own) sets[i] = copyWithViews(buffer, sets[i], *own, replace);
    }
    return &buffer.make<cmd::BindDescriptorSets>(it->pipelineBindPoint, it->layout, it->firstSet,
                                                 it->descriptorSetCount, sets.data(),
                                                 it->dynamicOffsetCount, it->pDynamicOffsets);
  }
  const auto* it = command.tryAs<cmd::PushDescriptorSet>();
  if (!it) return nullptr;
  const auto& push = buffer.make<cmd::PushDescriptorSet>(
      it->pipelineBindPoint, it->layout, it->set, it->descriptorWriteCount, it->pDescriptorWrites);
  for (const auto& write : std::span(push.pDescriptorWrites, push.descriptorWriteCount)) {
    for (uint32_t i = 0; i < write.descriptorCount && write.descriptorType == kInput; ++i) {
      auto& image = const_cast<VkDescriptorImageInfo&>(write.pImageInfo[i]);
      image.imageView = replace(image.imageView);
    }
  }
  return &push;
}

}  // namespace underpass::layer
