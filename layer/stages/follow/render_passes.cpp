// Render passes, for their dependencies; and what they draw to, for drawing layer by layer.

#include <deque>

#include "layer/recipe/deep_copy.h"
#include "layer/stages/pass/dependencies.h"
#include "layer/stages/stages.h"
#include "layer/vulkan/chain.h"

namespace underpass::layer::stages {
namespace {

// `masks` is the dependency, or the barrier in its chain.
template <class Dependency, class Masks>
void follow(const Dependency& dependency, Masks& masks, VkFlags emulated, RenderPass& pass) {
  masks.srcStageMask = withoutEmulatedStages(masks.srcStageMask, emulated);
  masks.dstStageMask = withoutEmulatedStages(masks.dstStageMask, emulated);
  if (dependency.dstSubpass >= pass.subpasses.size() ||
      dependency.dstSubpass == dependency.srcSubpass) {
    return;
  }
  if (dependency.srcSubpass != VK_SUBPASS_EXTERNAL) {
    pass.subpasses[dependency.dstSubpass].add(
        relianceOf(masks.srcStageMask, masks.srcAccessMask, masks.dstStageMask));
  } else if (reachesKernels(masks.dstStageMask)) {
    pass.srcStages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    pass.srcAccess = VK_ACCESS_MEMORY_WRITE_BIT;
    if (masks.srcStageMask & VK_PIPELINE_STAGE_HOST_BIT)
      pass.srcStages |= VK_PIPELINE_STAGE_HOST_BIT;
  }
}

template <auto Create, class Info>
auto resumer(Stages& stages, const Info& info) {
  constexpr bool kIsNewer = std::is_same_v<Info, VkRenderPassCreateInfo2>;
  auto storage = std::make_shared<DeepCopy>();
  const Info& kept =
      (*storage)(kIsNewer ? "VkRenderPassCreateInfo2" : "VkRenderPassCreateInfo", info);
  return [&stages, storage, &kept](const std::vector<bool>& areResumed) {
    std::vector attachments(kept.pAttachments, kept.pAttachments + kept.attachmentCount);
    for (size_t i = 0; i < attachments.size(); ++i) {
      if (areResumed.at(i)) attachments[i].initialLayout = attachments[i].finalLayout;
    }
    Info resumed = kept;
    resumed.pAttachments = attachments.data();
    VkRenderPass pass = VK_NULL_HANDLE;
    require((stages.driver.*Create)(stages.device.handle, &resumed, nullptr, &pass));
    return pass;
  };
}

template <auto Create, class Info>
VkResult createPass(Stages& stages, VkDevice handle, const Info* given,
                    const VkAllocationCallbacks* allocator, VkRenderPass* created) {
  auto pass = std::make_shared<RenderPass>();
  pass->subpasses.resize(given->subpassCount);
  std::vector dependencies(given->pDependencies, given->pDependencies + given->dependencyCount);
  std::deque<ChainCopy> chains;
  for (auto& dependency : dependencies) {
    if constexpr (std::is_same_v<Info, VkRenderPassCreateInfo2>) {
      ChainCopy& chain = chains.emplace_back(dependency.pNext);
      auto* barrier = chain.edit<VkMemoryBarrier2>(VK_STRUCTURE_TYPE_MEMORY_BARRIER_2);
      if (barrier) follow(dependency, *barrier, stages.emulatedStages, *pass);
      dependency.pNext = chain.head();
    }
    follow(dependency, dependency, stages.emulatedStages, *pass);
  }
  for (const auto& subpass : std::span(given->pSubpasses, given->subpassCount)) {
    pass->hasInputAttachments |= subpass.inputAttachmentCount > 0;
    if constexpr (requires { subpass.viewMask; }) pass->isMultiview |= subpass.viewMask != 0;
  }
  if (const auto* views = findInChain<VkRenderPassMultiviewCreateInfo>(
          given->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO)) {
    pass->isMultiview = views->subpassCount > 0 && views->pViewMasks[0] != 0;
  }
  Info info = *given;
  info.pDependencies = dependencies.data();
  if (!stages.device.target.writesLayers) pass->makeResumed = resumer<Create>(stages, info);
  require((stages.driver.*Create)(handle, &info, allocator, created));
  stages.renderPasses.add(*created, std::move(pass));
  stages.device.recipes.noteObject(recipe::handleBits(*created), &info);
  return VK_SUCCESS;
}

VkResult createImage(Stages& stages, VkDevice handle, const VkImageCreateInfo* info,
                     const VkAllocationCallbacks* allocator, VkImage* image) {
  require(stages.driver.CreateImage(handle, info, allocator, image));
  if (info->imageType == VK_IMAGE_TYPE_3D) stages.volumes.add(*image, std::make_shared<bool>(true));
  return VK_SUCCESS;
}

VkResult createView(Stages& stages, VkDevice handle, const VkImageViewCreateInfo* info,
                    const VkAllocationCallbacks* allocator, VkImageView* created) {
  require(stages.driver.CreateImageView(handle, info, allocator, created));
  if (info->subresourceRange.layerCount == 1) return VK_SUCCESS;
  auto view = std::make_shared<ImageView>();
  view->info = *info;
  view->info.pNext = nullptr;
  if (const auto* usage = findInChain<VkImageViewUsageCreateInfo>(
          info->pNext, VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO)) {
    view->info.pNext = &view->usage.emplace(usage->sType, nullptr, usage->usage);
  }
  view->isOfVolume = stages.volumes.find(info->image) != nullptr;
  stages.imageViews.add(*created, std::move(view));
  return VK_SUCCESS;
}

VkResult createFramebuffer(Stages& stages, VkDevice handle, const VkFramebufferCreateInfo* info,
                           const VkAllocationCallbacks* allocator, VkFramebuffer* created) {
  require(stages.driver.CreateFramebuffer(handle, info, allocator, created));
  if (info->layers == 1) return VK_SUCCESS;
  Framebuffer framebuffer{{info->width, info->height}, info->layers};
  if (!(info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT)) {
    framebuffer.attachments.assign(info->pAttachments, info->pAttachments + info->attachmentCount);
  }
  stages.framebuffers.add(*created, std::make_shared<Framebuffer>(std::move(framebuffer)));
  return VK_SUCCESS;
}

}  // namespace

void followRenderPasses(DeviceDispatch& table, bool drawsLayerByLayer) {
  using Table = DeviceDispatch;
  table.CreateRenderPass =
      Below<createPass<&Table::CreateRenderPass, VkRenderPassCreateInfo>>::call;
  table.CreateRenderPass2 =
      Below<createPass<&Table::CreateRenderPass2, VkRenderPassCreateInfo2>>::call;
  table.DestroyRenderPass =
      Below<destroyObject<&Stages::renderPasses, &Table::DestroyRenderPass, VkRenderPass>>::call;
  if (!drawsLayerByLayer) return;
  table.CreateImage = Below<createImage>::call;
  table.DestroyImage = Below<destroyObject<&Stages::volumes, &Table::DestroyImage, VkImage>>::call;
  table.CreateImageView = Below<createView>::call;
  table.DestroyImageView =
      Below<destroyObject<&Stages::imageViews, &Table::DestroyImageView, VkImageView>>::call;
  table.CreateFramebuffer = Below<createFramebuffer>::call;
  table.DestroyFramebuffer =
      Below<destroyObject<&Stages::framebuffers, &Table::DestroyFramebuffer, VkFramebuffer>>::call;
}

}  // namespace underpass::layer::stages
