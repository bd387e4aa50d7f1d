#include "layer/services/prepass/pass_parts.h"

#include <bit>

#include "layer/services/held_passes/suspended_pass.h"
#include "layer/services/prepass/stray_resolves.h"

namespace underpass::layer {
namespace {

struct Layouts {
  VkImageLayout layout;
  std::optional<VkImageLayout> ofStencil;  // If it has its own.
};

template <class Subpass>
std::optional<Layouts> layoutsIn(const Subpass& subpass, uint32_t attachment) {
  const uint32_t colors = subpass.colorAttachmentCount;
  const auto* ofDepth = depthResolveOf(subpass);
  for (const auto references :
       {std::span(ofDepth, ofDepth ? 1 : 0),
        std::span(subpass.pDepthStencilAttachment, subpass.pDepthStencilAttachment ? 1 : 0),
        std::span(subpass.pColorAttachments, colors),
        std::span(subpass.pResolveAttachments, subpass.pResolveAttachments ? colors : 0),
        std::span(subpass.pInputAttachments, subpass.inputAttachmentCount)}) {
    for (const auto& it : references) {
      if (it.attachment != attachment) continue;
      if constexpr (requires { it.pNext; }) {
        const auto* stencil = find<VkAttachmentReferenceStencilLayout>(it.pNext);
        if (stencil) return Layouts{it.layout, stencil->stencilLayout};
      }
      return Layouts{it.layout};
    }
  }
  return std::nullopt;
}

// Between two parts it stays as the last subpass has had it, or as the first will.
template <class Info>
std::optional<Layouts> layoutsAt(const Info& info, uint32_t subpass, uint32_t attachment) {
  std::optional<Layouts> found;
  for (uint32_t i = 0; i < info.subpassCount && (i <= subpass || !found); ++i) {
    if (const auto own = layoutsIn(info.pSubpasses[i], attachment)) found = own;
  }
  return found;
}

VkImageLayout stencilLayoutOf(VkImageLayout both) {
  if (isReadOnly(both, VK_IMAGE_ASPECT_STENCIL_BIT))
    return VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL;
  const bool isWritten = both == VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL ||
                         both == VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL;
  return isWritten ? VK_IMAGE_LAYOUT_STENCIL_ATTACHMENT_OPTIMAL : both;
}

template <class Description>
Layouts finalLayoutsOf(const Description& it) {
  if constexpr (requires { it.pNext; }) {
    const auto* stencil = find<VkAttachmentDescriptionStencilLayout>(it.pNext);
    if (stencil) return {it.finalLayout, stencil->stencilFinalLayout};
  }
  return {it.finalLayout};
}

template <class Description>
void setLayouts(Copier& copier, Description& it, const Layouts& layouts, bool isInitial) {
  if constexpr (requires { it.pNext; }) {
    using Stencil = VkAttachmentDescriptionStencilLayout;
    Stencil* stencil = copier.edit<Stencil>(it.pNext);
    if (!stencil && layouts.ofStencil) {
      stencil = &copier.add(
          it.pNext, Stencil{kStructureType<Stencil>, nullptr, stencilLayoutOf(it.initialLayout),
                            stencilLayoutOf(it.finalLayout)});
    }
    if (stencil) {
      (isInitial ? stencil->stencilInitialLayout : stencil->stencilFinalLayout) =
          layouts.ofStencil.value_or(stencilLayoutOf(layouts.layout));
    }
  }
  (isInitial ? it.initialLayout : it.finalLayout) = layouts.layout;
}

struct PartObject {
  std::shared_ptr<const RenderPass> pass;
  std::vector<VkFormat> spares;  // The attachments that it has after the application's.
};

// `areDone`: the attachments that another layer has taken to this part's final layout.
template <class Info>
PartObject makeRenderPass(const Device& device, const Info& whole, const PassPart& part,
                          const std::vector<bool>& areDone) {
  Copier copier(device.log);
  Info info = copier.copyDeep(whole);
  auto* attachments = copier.copy(info.pAttachments, info.attachmentCount);
  for (uint32_t i = 0; i < info.attachmentCount; ++i) {
    auto& it = attachments[i];
    if (part.resumesIn) {
      const std::optional<Layouts> between = layoutsAt(info, *part.resumesIn, i);
      setLayouts(copier, it, between.value_or(finalLayoutsOf(it)), true);
      if (between) it.loadOp = it.stencilLoadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
    }
    if (const auto between =
            part.suspendsIn ? layoutsAt(info, *part.suspendsIn, i) : std::nullopt) {
      setLayouts(copier, it, *between, false);
      it.storeOp = it.stencilStoreOp = VK_ATTACHMENT_STORE_OP_STORE;
      for (VkAttachmentLoadOp* load : {&it.loadOp, &it.stencilLoadOp}) {
        if (*load == VK_ATTACHMENT_LOAD_OP_NONE) *load = VK_ATTACHMENT_LOAD_OP_LOAD;
      }
    }
    if (i < areDone.size() && areDone[i]) it.initialLayout = it.finalLayout;
  }
  info.pAttachments = attachments;
  std::vector<VkFormat> spares = divertResolves(copier, info, part.resumesIn.value_or(0),
                                                part.suspendsIn.value_or(UINT32_MAX));
  return {makeObject(device, info), std::move(spares)};
}

PartObject renderPassFor(const Device& device, const std::shared_ptr<const RenderPass>& whole,
                         const PassPart& part, const std::vector<bool>& areDone) {
  if (!part.resumesIn && !part.suspendsIn && std::ranges::count(areDone, true) == 0) return {whole};
  using Key = std::tuple<std::optional<uint32_t>, std::optional<uint32_t>, std::vector<bool>>;
  return whole->privateData<OnceMap<Key, PartObject>>().get(
      {part.resumesIn, part.suspendsIn, areDone}, [&] {
        return whole->withInfo(
            [&](const auto& info) { return makeRenderPass(device, info, part, areDone); });
      });
}

const Command& beginRenderPass(CommandBuffer& buffer, const Script& script, const PassPart& part) {
  const Device& device = buffer.device;
  VkRenderPassBeginInfo info = *beginInfoOf(*script.steps[0].command);
  const auto whole = device.objects.find<Framebuffer>(info.framebuffer);
  std::vector<VkImageView> views = whole->attachments;
  if (const auto* given = find<VkRenderPassAttachmentBeginInfo>(info.pNext)) {
    views.insert(views.end(), given->pAttachments, given->pAttachments + given->attachmentCount);
  }
  // A 3D image changes layout as a whole, so only the layer that is drawn first may do that.
  std::vector<bool> areDone;
  for (VkImageView& view : std::span(views).first(script.layers > 1 ? views.size() : 0)) {
    const auto known = device.objects.find<ImageView>(view);
    areDone.push_back(known && known->isOfVolume && part.layer + 1 < script.layers);
    view = viewOfLayer(device, view, part.layer);
  }
  const PartObject own = renderPassFor(device, script.renderPass, part, areDone);
  info.renderPass = own.pass->handle;
  if (script.layers == 1 && own.spares.empty()) {
    return buffer.make<cmd::BeginRenderPass>(&info, VK_SUBPASS_CONTENTS_INLINE);
  }
  buffer.arena.remove<VkRenderPassAttachmentBeginInfo>(info.pNext);
  const uint32_t layers = script.layers > 1 ? 1 : whole->layers;
  const uint32_t viewCount = std::bit_width(std::ranges::max(script.renderPass->viewMasks));
  for (const VkFormat format : own.spares) {
    views.push_back(
        spareAttachment(buffer, views.size(), format, whole->size, std::max(layers, viewCount)));
  }
  const VkFramebufferCreateInfo framebuffer{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                            .renderPass = info.renderPass,
                                            .attachmentCount = static_cast<uint32_t>(views.size()),
                                            .pAttachments = views.data(),
                                            .width = whole->size.width,
                                            .height = whole->size.height,
                                            .layers = layers};
  require(device.driver.CreateFramebuffer(device.handle, &framebuffer, nullptr, &info.framebuffer));
  buffer.keep(device.destroyer(device.driver.DestroyFramebuffer, info.framebuffer));
  return buffer.make<cmd::BeginRenderPass>(&info, VK_SUBPASS_CONTENTS_INLINE);
}

const Command& beginRendering(CommandBuffer& buffer, const Script& script, const PassPart& part) {
  const auto& begin = buffer.make<cmd::BeginRendering>(
      script.steps[0].command->as<cmd::BeginRendering>().pRenderingInfo);
  auto& info = const_cast<VkRenderingInfo&>(*begin.pRenderingInfo);  // It is a copy.
  if (part.resumesIn) info.flags |= VK_RENDERING_RESUMING_BIT;
  if (part.suspendsIn) info.flags |= VK_RENDERING_SUSPENDING_BIT;
  if (makeWholePass(info)) barrier(buffer, kAllWork, kAllWork);
  if (script.layers == 1) return begin;
  auto narrow = [&](const VkRenderingAttachmentInfo* attachments, uint32_t count) {
    for (uint32_t i = 0; attachments && i < count; ++i) {
      auto& it = const_cast<VkRenderingAttachmentInfo&>(attachments[i]);
      it.imageView = viewOfLayer(buffer.device, it.imageView, part.layer);
      if (it.resolveMode == VK_RESOLVE_MODE_NONE) continue;
      it.resolveImageView = viewOfLayer(buffer.device, it.resolveImageView, part.layer);
    }
  };
  narrow(info.pColorAttachments, info.colorAttachmentCount);
  narrow(info.pDepthAttachment, 1);
  narrow(info.pStencilAttachment, 1);
  info.layerCount = 1;
  return begin;
}

}  // namespace

const Command& makeBegin(CommandBuffer& buffer, const Script& script, const PassPart& part) {
  if (script.layers == 1 && !part.resumesIn && !part.suspendsIn) return *script.steps[0].command;
  return (script.renderPass ? beginRenderPass : beginRendering)(buffer, script, part);
}

uint32_t layersOf(const Device& device, const Command& begin) {
  if (const VkRenderPassBeginInfo* info = beginInfoOf(begin)) {
    const auto framebuffer = device.objects.find<Framebuffer>(info->framebuffer);
    return framebuffer ? framebuffer->layers : 1;
  }
  const VkRenderingInfo& rendering = *begin.as<cmd::BeginRendering>().pRenderingInfo;
  return rendering.viewMask == 0 ? rendering.layerCount : 1;
}

bool changesSampledLayout(const RenderPass& pass, std::optional<uint32_t> from, uint32_t subpass) {
  return pass.withInfo([&](const auto& info) {
    for (uint32_t i = 0; i < info.attachmentCount; ++i) {
      const std::optional<Layouts> now = layoutsIn(info.pSubpasses[subpass], i);
      const std::optional<Layouts> between = from ? layoutsAt(info, *from, i) : std::nullopt;
      const VkImageLayout before = between ? between->layout : info.pAttachments[i].initialLayout;
      if (!now || now->layout == before || before == VK_IMAGE_LAYOUT_UNDEFINED) continue;
      if (now->layout == VK_IMAGE_LAYOUT_GENERAL ||
          now->layout == VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL ||
          isReadOnly(now->layout, VK_IMAGE_ASPECT_DEPTH_BIT) ||
          isReadOnly(now->ofStencil.value_or(now->layout), VK_IMAGE_ASPECT_STENCIL_BIT)) {
        return true;
      }
    }
    return false;
  });
}

}  // namespace underpass::layer
