// Decodes the blocks that a render pass has had as attachments, once it has ended.

#include "layer/core/hook.h"
#include "layer/features/texture_compression_bc/hooks.h"
#include "layer/features/texture_compression_bc/view_writes.h"

namespace underpass::layer::bc {
namespace {

// What the end of the current pass must do.
struct OpenPass {
  void add(const Device& device, VkImageView handle, Transition transition) {
    const auto view = device.objects.find<ImageView>(handle);
    const BlockView* blocks = view ? blockViewOf(*view) : nullptr;
    if (!blocks) return;
    // The slices of a volume share a layout, which the first of them to be decoded has changed.
    for (const auto& [earlier, itsTransition] : attachments) {
      if (earlier.image == blocks->image && earlier.level == blocks->level &&
          rangeOf(earlier).baseArrayLayer == rangeOf(*blocks).baseArrayLayer) {
        transition.ofTexels = itsTransition.wanted;
      }
    }
    attachments.emplace_back(*blocks, transition);
  }

  std::vector<std::pair<BlockView, Transition>> attachments;
  VkRect2D area{};
  bool suspends = false;
};

// Null while the device has no such attachment.
OpenPass* open(CommandBuffer& buffer, VkRect2D area, bool suspends) {
  PassState::of(buffer).isInPass = true;
  OpenPass& pass = buffer.recordingData.get<OpenPass>() = {.area = area, .suspends = suspends};
  return buffer.device.service<WritableViews>().attachments > 0 ? &pass : nullptr;
}

void beginRendering(CommandBuffer& buffer, const VkRenderingInfo* info) {
  PassState& state = PassState::of(buffer);
  state.startsInPass |= !state.isInPass && (info->flags & VK_RENDERING_RESUMING_BIT);
  if (OpenPass* pass = open(buffer, info->renderArea, info->flags & VK_RENDERING_SUSPENDING_BIT)) {
    for (const auto& it : std::span(info->pColorAttachments, info->colorAttachmentCount)) {
      pass->add(buffer.device, it.imageView, {it.imageLayout, it.imageLayout});
      if (it.imageView == VK_NULL_HANDLE || it.resolveMode == VK_RESOLVE_MODE_NONE) continue;
      pass->add(buffer.device, it.resolveImageView, {it.resolveImageLayout, it.resolveImageLayout});
    }
  }
  buffer.record<cmd::BeginRendering>(info);
}

// An imageless framebuffer describes the application's images, and not those that hold their
// blocks. Only its views tell which of them are emulated, so the pass gets an ordinary one.
void replaceFramebuffer(CommandBuffer& buffer, const Framebuffer& imageless,
                        std::span<const VkImageView> views, VkRenderPassBeginInfo& info) {
  const Device& device = buffer.device;
  auto record = std::make_shared<Framebuffer>();
  record->size = imageless.size;
  record->layers = imageless.layers;
  record->attachments.assign(views.begin(), views.end());
  const VkFramebufferCreateInfo own{kStructureType<VkFramebufferCreateInfo>,
                                    nullptr,
                                    0,
                                    info.renderPass,
                                    static_cast<uint32_t>(views.size()),
                                    views.data(),
                                    imageless.size.width,
                                    imageless.size.height,
                                    imageless.layers};
  require(device.driver.CreateFramebuffer(device.handle, &own, nullptr, &info.framebuffer));
  buffer.keep(Cleanup([&device, handle = info.framebuffer] {
    device.objects.release<Framebuffer>(handle);
    device.driver.DestroyFramebuffer(device.handle, handle, nullptr);
  }));
  device.objects.add(info.framebuffer, std::move(record));
  buffer.arena.remove<VkRenderPassAttachmentBeginInfo>(info.pNext);
}

void addAttachments(CommandBuffer& buffer, VkRenderPassBeginInfo& info, OpenPass& pass) {
  const Device& device = buffer.device;
  const auto framebuffer = device.objects.find<Framebuffer>(info.framebuffer);
  std::span<const VkImageView> views = framebuffer->attachments;
  const auto* given = find<VkRenderPassAttachmentBeginInfo>(info.pNext);
  const bool isImageless = given && views.empty();
  if (isImageless) views = {given->pAttachments, given->attachmentCount};
  device.objects.find<RenderPass>(info.renderPass)->withInfo([&](const auto& described) {
    for (size_t i = 0; i < views.size(); ++i) {
      const auto& it = described.pAttachments[i];
      pass.add(device, views[i], {it.initialLayout, it.finalLayout});
    }
  });
  if (isImageless && !pass.attachments.empty())
    replaceFramebuffer(buffer, *framebuffer, views, info);
}

// Its external dependencies may be all that waits for a store, at either end.
template <class Command>
struct BeginPass {
  void operator()(CommandBuffer& buffer, const VkRenderPassBeginInfo* given, auto contents) const {
    decodeStores(buffer);
    VkRenderPassBeginInfo info = *given;
    if (OpenPass* pass = open(buffer, info.renderArea, false)) addAttachments(buffer, info, *pass);
    buffer.record<Command>(&info, contents);
  }
};

template <class Command, bool kHasDependencies>
struct EndPass {
  void operator()(CommandBuffer& buffer, auto... parameters) const {
    buffer.record<Command>(parameters...);
    const OpenPass pass = std::exchange(buffer.recordingData.get<OpenPass>(), {});
    if (pass.suspends) return;
    PassState::of(buffer).isInPass = false;
    for (const auto& [view, transition] : pass.attachments) {
      decodeAttachment(buffer, view, transition, pass.area);
      buffer.device.service<WritableViews>().note(buffer,
                                                  {view.image, rangeOf(view), transition.wanted});
    }
    if (kHasDependencies) decodeStores(buffer);
  }
};

// A secondary may end or suspend a pass.
void followSecondary(CommandBuffer& buffer, const CommandBuffer& secondary) {
  buffer.device.service<WritableViews>().noteExecution(buffer, secondary);
  if (!secondary.recordingData.find<OpenPass>()) return;
  const PassState& inner = *secondary.recordingData.find<PassState>();
  PassState& state = PassState::of(buffer);
  state.startsInPass |= !state.isInPass && inner.startsInPass;
  state.isInPass = inner.isInPass;
}

// A secondary may start with the barrier for a store that was recorded elsewhere.
void execute(CommandBuffer& buffer, uint32_t count, const VkCommandBuffer* secondaries) {
  const uint32_t step = buffer.device.service<WritableViews>().storables > 0 ? 1 : count;
  for (uint32_t i = 0; i < count; i += step) {
    const auto* next = commandBufferOf(secondaries[i]).recordingData.find<PassState>();
    if (!next || !next->startsInPass) decodeStores(buffer);
    buffer.record<cmd::ExecuteCommands>(step, secondaries + i);
    for (VkCommandBuffer handle : std::span(secondaries + i, step)) {
      followSecondary(buffer, commandBufferOf(handle));
    }
  }
}

void begin(CommandBuffer& buffer, VkCommandBufferBeginInfo& info) {
  const bool continues =
      buffer.isSecondary && (info.flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT);
  PassState::of(buffer).isInPass = continues;
  if (!continues) return;
  // Naming the framebuffer is optional, and an imageless one may be replaced.
  const auto named = buffer.device.objects.find<Framebuffer>(info.pInheritanceInfo->framebuffer);
  if (!named || !named->attachments.empty()) return;
  VkCommandBufferInheritanceInfo* inherited = buffer.arena.copy(info.pInheritanceInfo, 1);
  inherited->framebuffer = VK_NULL_HANDLE;
  info.pInheritanceInfo = inherited;
}

}  // namespace

void hookRenderPasses(Device& device) {
  using Table = DeviceDispatch;
  keepRenderPasses(device);
  keepFramebuffers(device);
  hook<&Table::CmdBeginRendering, beginRendering>(device);
  hook<&Table::CmdBeginRenderPass, BeginPass<cmd::BeginRenderPass>{}>(device);
  hook<&Table::CmdBeginRenderPass2, BeginPass<cmd::BeginRenderPass2>{}>(device);
  hook<&Table::CmdEndRendering, EndPass<cmd::EndRendering, false>{}>(device);
#ifdef VK_EXT_fragment_density_map_offset
  hook<&Table::CmdEndRendering2EXT, EndPass<cmd::EndRendering2EXT, false>{}>(device);
#endif
  hook<&Table::CmdEndRenderPass, EndPass<cmd::EndRenderPass, true>{}>(device);
  hook<&Table::CmdEndRenderPass2, EndPass<cmd::EndRenderPass2, true>{}>(device);
  hook<&Table::CmdExecuteCommands, execute>(device);
  device.onBegin.emplace_back(begin);
  // A semaphore or a fence may be all that waits for a store.
  device.onEnd.push_back([](CommandBuffer& buffer) {
    if (!buffer.isSecondary) decodeStores(buffer);
  });
}

}  // namespace underpass::layer::bc
