#include "layer/core/kept_objects.h"

#include "layer/core/hook.h"
#include "layer/core/sampler_step.h"

namespace underpass::layer {
namespace {

using Table = DeviceDispatch;

struct Conversion : KeptObject {
  static constexpr auto kType = VK_OBJECT_TYPE_SAMPLER_YCBCR_CONVERSION;
  using KeptObject::KeptObject;

  VkSamplerYcbcrConversion handle = VK_NULL_HANDLE;
};

struct Sampler : KeptObject {
  static constexpr auto kType = VK_OBJECT_TYPE_SAMPLER;
  Sampler(const Device& device, const VkSamplerCreateInfo& given) : KeptObject(device, given) {
    const auto* converts = find<VkSamplerYcbcrConversionInfo>(info);
    if (converts) named.push_back(device.objects.find<Conversion>(converts->conversion));
  }

  VkSampler handle = VK_NULL_HANDLE;
};

template <class Record, auto Create, auto Destroy>
struct Kind {
  template <class Info>
  static std::shared_ptr<Record> create(const Device& device, Info info) {
    auto record = std::make_shared<Record>(device, info);
    // The copy has the stage masks that the driver must get, but none of the outputs.
    if constexpr (requires { info.pDependencies; }) {
      info.pDependencies = static_cast<const Info*>(record->info)->pDependencies;
    }
    if constexpr (std::is_same_v<Record, Sampler>) {
      if (const auto* step = device.services.find<SamplerStep>())
        step->edit(device, record->copier, info);
    }
    require((device.driver.*Create)(device.handle, &info, nullptr, &record->handle));
    adopt(device, record, device.driver.*Destroy);
    return record;
  }

  template <class Info>
  static std::shared_ptr<Record> createOwn(const Device& device, const Info& info) {
    std::shared_ptr<Record> record = create(device, info);
    device.objects.release<Record>(record->handle);
    return record;
  }

  VkResult operator()(Device& device, const auto* info, const VkAllocationCallbacks*,
                      auto* handle) const {
    if constexpr (std::is_same_v<Record, SetLayout>) {
      if (const auto* steps = device.services.find<TableSteps>()) {
        Copier copier(device.log);
        VkDescriptorSetLayoutCreateInfo extended = *info;
        auto table = steps->extendLayout(device, copier, extended);
        const std::shared_ptr<Record> record = create(device, extended);
        record->table = std::move(table);
        *handle = record->handle;
        return VK_SUCCESS;
      }
    }
    *handle = create(device, *info)->handle;
    return VK_SUCCESS;
  }

  static void keep(Device& device) {
    hook<Create, Kind{}>(device);
    hook<Destroy, releaseKept<Record>>(device);
  }
};

using SetLayouts =
    Kind<SetLayout, &Table::CreateDescriptorSetLayout, &Table::DestroyDescriptorSetLayout>;
using Layouts = Kind<PipelineLayout, &Table::CreatePipelineLayout, &Table::DestroyPipelineLayout>;
using Passes = Kind<RenderPass, &Table::CreateRenderPass, &Table::DestroyRenderPass>;
using Passes2 = Kind<RenderPass, &Table::CreateRenderPass2, &Table::DestroyRenderPass>;

}  // namespace

uint32_t SetLayout::Binding::dynamicOffsets() const {
  const bool isDynamic = descriptorType == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
                         descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
  return isDynamic ? descriptorCount : 0;
}

SetLayout::SetLayout(const Device& device, const VkDescriptorSetLayoutCreateInfo& given)
    : KeptObject(device, given), flags(given.flags) {
  const auto* flagged = find<VkDescriptorSetLayoutBindingFlagsCreateInfo>(info);
  const auto* lists = find<VkMutableDescriptorTypeCreateInfoEXT>(info);
  for (uint32_t i = 0; i < given.bindingCount; ++i) {
    Binding it{find<VkDescriptorSetLayoutCreateInfo>(info)->pBindings[i]};
    if (it.descriptorCount == 0) continue;
    if (flagged && i < flagged->bindingCount) it.flags = flagged->pBindingFlags[i];
    if (lists && i < lists->mutableDescriptorTypeListCount) {
      it.mutableTypes = lists->pMutableDescriptorTypeLists[i];
    }
    for (uint32_t k = 0; it.pImmutableSamplers && k < it.descriptorCount; ++k) {
      named.push_back(device.objects.find<Sampler>(it.pImmutableSamplers[k]));
    }
    hasBindingFlags |= it.flags != 0;
    isLasting |= (it.flags & ~VkFlags{VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT}) != 0;
    dynamicOffsets += it.dynamicOffsets();
    signature += mixKey(mixKey(mixKey(0, it.binding), it.descriptorType), it.descriptorCount);
    bindings.push_back(it);
  }
  std::ranges::sort(bindings, {}, &Binding::binding);
}

PipelineLayout::PipelineLayout(const Device& device, const VkPipelineLayoutCreateInfo& given)
    : KeptObject(device, given) {
  for (VkDescriptorSetLayout set : std::span(given.pSetLayouts, given.setLayoutCount)) {
    named.push_back(sets.emplace_back(device.objects.find<SetLayout>(set)));
  }
}

template <class Info>
RenderPass::RenderPass(const Device& device, const Info& given) : KeptObject(device, given) {
  auto isUsed = [](const auto& reference) { return reference.attachment != VK_ATTACHMENT_UNUSED; };
  for (const auto& it : std::span(given.pSubpasses, given.subpassCount)) {
    const std::span colors(it.pColorAttachments, it.colorAttachmentCount);
    subpasses.push_back({it.colorAttachmentCount, std::ranges::any_of(colors, isUsed),
                         it.pDepthStencilAttachment && isUsed(*it.pDepthStencilAttachment)});
    viewMasks.push_back(0);
    if constexpr (requires { it.viewMask; }) viewMasks.back() = it.viewMask;
  }
  if (const auto* views = find<VkRenderPassMultiviewCreateInfo>(given.pNext)) {
    std::copy_n(views->pViewMasks, std::min(views->subpassCount, given.subpassCount),
                viewMasks.begin());
  }
  if (!device.stageMasks.resumesPasses || given.subpassCount == 1) return;
  // A later part goes back to the first subpass's layouts, and must have the same dependencies.
  auto addLoads = []<class Flags>(const Flags& copied) {
    auto& access = const_cast<Flags&>(copied);
    if (access & VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT)
      access |= VK_ACCESS_COLOR_ATTACHMENT_READ_BIT;
    if (access & VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT)
      access |= VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_READ_BIT;
  };
  const auto& own = *static_cast<const Info*>(info);
  for (const auto& it : std::span(own.pDependencies, own.dependencyCount)) {
    if (it.srcSubpass != VK_SUBPASS_EXTERNAL) continue;
    addLoads(it.dstAccessMask);
    if constexpr (requires { it.pNext; }) {
      if (const auto* barrier = find<VkMemoryBarrier2>(it.pNext)) addLoads(barrier->dstAccessMask);
    }
  }
}

void keepRenderPasses(Device& device) {
  Passes::keep(device);
  Passes2::keep(device);
}

void keepLayouts(Device& device) {
  SetLayouts::keep(device);
  Layouts::keep(device);
}

void keepSamplers(Device& device) {
  Kind<Sampler, &Table::CreateSampler, &Table::DestroySampler>::keep(device);
  Kind<Conversion, &Table::CreateSamplerYcbcrConversion,
       &Table::DestroySamplerYcbcrConversion>::keep(device);
}

std::shared_ptr<const SetLayout> makeObject(const Device& device,
                                            const VkDescriptorSetLayoutCreateInfo& info) {
  return SetLayouts::createOwn(device, info);
}

std::shared_ptr<const PipelineLayout> makeObject(const Device& device,
                                                 const VkPipelineLayoutCreateInfo& info) {
  return Layouts::createOwn(device, info);
}

std::shared_ptr<const RenderPass> makeObject(const Device& device,
                                             const VkRenderPassCreateInfo& info) {
  return Passes::createOwn(device, info);
}

std::shared_ptr<const RenderPass> makeObject(const Device& device,
                                             const VkRenderPassCreateInfo2& info) {
  return Passes2::createOwn(device, info);
}

}  // namespace underpass::layer
