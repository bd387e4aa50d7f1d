#pragma once

#include "layer/core/device.h"
#include "layer/vk/copier.h"
#include "passes/core/robustness.h"

namespace underpass::layer {

// An object that the layer may need after the application has destroyed it: to compile with, to
// play deferred commands, or to describe in a dump. So the driver's object lives as long as this
// record. The application's allocator may be gone by then, and is not used.
struct KeptObject : Object {
  template <class Info>
  KeptObject(const Device& device, const Info& given) : copier(device.log) {
    copier.masks = device.stageMasks;
    info = &copier.copyDeep(given);
  }

  Copier copier;
  const void* info;  // As the driver got it.
  std::vector<std::shared_ptr<const Object>> named;
  Cleanup destruction;
};

struct SetLayout : KeptObject {
  static constexpr auto kType = VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT;
  SetLayout(const Device& device, const VkDescriptorSetLayoutCreateInfo& given);

  struct Binding : VkDescriptorSetLayoutBinding {
    VkDescriptorBindingFlags flags;
    VkMutableDescriptorTypeListEXT mutableTypes;

    uint32_t dynamicOffsets() const;
  };

  VkDescriptorSetLayout handle = VK_NULL_HANDLE;
  VkDescriptorSetLayoutCreateFlags flags;
  std::vector<Binding> bindings;  // By number, without the empty ones.
  bool hasBindingFlags = false;
  bool isLasting = false;  // Its sets can change while they are bound, or differ in size.
  uint32_t dynamicOffsets = 0;
  uint64_t signature = 0;  // Equal for layouts that are defined alike.
  std::optional<passes::DescriptorTable> table;

  uint32_t driverBindingOf(uint32_t number) const {
    return table ? table->driverBindingOf(number) : number;
  }
};

// A device has these if the application's sets get tables.
struct TableSteps {
  std::optional<passes::DescriptorTable> (*extendLayout)(const Device& device, Copier& copier,
                                                         VkDescriptorSetLayoutCreateInfo& info);
  void (*extendPush)(CommandBuffer& buffer, cmd::PushDescriptorSet& push);
};

struct PipelineLayout : KeptObject {
  static constexpr auto kType = VK_OBJECT_TYPE_PIPELINE_LAYOUT;
  PipelineLayout(const Device& device, const VkPipelineLayoutCreateInfo& given);

  VkPipelineLayout handle = VK_NULL_HANDLE;
  std::vector<std::shared_ptr<const SetLayout>> sets;  // A library's may have nulls.
};

struct RenderPass : KeptObject {
  static constexpr auto kType = VK_OBJECT_TYPE_RENDER_PASS;
  template <class Info>
  RenderPass(const Device& device, const Info& given);

  // Calls `use` with the create info, in whichever form it has.
  template <class Use>
  auto withInfo(Use use) const {
    const auto* newer = find<VkRenderPassCreateInfo2>(info);
    return newer ? use(*newer) : use(*static_cast<const VkRenderPassCreateInfo*>(info));
  }

  VkRenderPass handle = VK_NULL_HANDLE;
  std::vector<Attachments> subpasses;
  std::vector<uint32_t> viewMasks;  // One for each.
};

// Each has the device keep records of these objects.
void keepRenderPasses(Device& device);
void keepLayouts(Device& device);
void keepSamplers(Device& device);

// The layer's own. They throw DriverFailure.
std::shared_ptr<const SetLayout> makeObject(const Device& device,
                                            const VkDescriptorSetLayoutCreateInfo& info);
std::shared_ptr<const PipelineLayout> makeObject(const Device& device,
                                                 const VkPipelineLayoutCreateInfo& info);
std::shared_ptr<const RenderPass> makeObject(const Device& device,
                                             const VkRenderPassCreateInfo& info);
std::shared_ptr<const RenderPass> makeObject(const Device& device,
                                             const VkRenderPassCreateInfo2& info);

// Registers a record that is to destroy its new handle.
template <class Record, class Destroy>
void adopt(const Device& device, const std::shared_ptr<Record>& record, Destroy destroy) {
  record->destruction = Cleanup([&device, destroy, handle = record->handle] {
    device.objects.forget(Record::kType, handleBits(handle));
    destroy(device.handle, handle, nullptr);
  });
  device.objects.add(record->handle, record, true);
}

// The hook that destroys such an object.
template <class Record>
void releaseKept(Device& device, decltype(Record::handle) handle, const VkAllocationCallbacks*) {
  if constexpr (std::is_same_v<Record, PipelineLayout>) {
    device.openRecordings.keep(device.objects.find<Record>(handle));
  }
  device.objects.release<Record>(handle);
}

}  // namespace underpass::layer
