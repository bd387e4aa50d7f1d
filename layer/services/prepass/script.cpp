#include "layer/services/prepass/script.h"

#include <map>

#include "layer/services/held_passes/pass_holder.h"
#include "layer/services/memory/memory.h"
#include "layer/services/prepass/layer_views.h"
#include "layer/services/queries/queries.h"
#include "passes/prepass/raster_shader.h"

namespace underpass::layer {
namespace {

class ScriptPlayer {
 public:
  ScriptPlayer(CommandBuffer& buffer, const Script& script)
      : buffer_(buffer),
        device_(buffer.device),
        driver_(buffer.device.driver),
        script_(script),
        begin_(*script.steps[0].command),
        layers_(countLayers()) {}

  // Layer 0 is last: it alone has the draws and commands that know nothing of layers, and its
  // queries become available when the others' samples have been added.
  void run(ComputeSection& section) {
    if (layers_ > 1) makeSpareQueries();
    for (layer_ = layers_; layer_-- > 0;) {
      if (layer_ + 1 < layers_) {
        barrier(buffer_, kAllWork, kAllWork);
        if (layer_ == 0) addSpareQueries(section);
        for (const Command* command : script_.initialState) buffer_.play(*command);
      }
      layerPlace_ = {};
      hasHeapIndices_ = false;
      if (layer_ == 0) beginWithheldQueries();
      for (const Step& step : script_.steps) play(step);
    }
    endWithheldQueries();
  }

 private:
  void beginWithheldQueries() const {
    for (const ActiveQuery& own : script_.withheldQueries) {
      VkQueryPool spares = device_.objects.find<QueryPool>(own.pool)->spares;
      driver_.CmdResetQueryPool(buffer_.handle, spares, own.query, 1);
      driver_.CmdBeginQueryIndexedEXT(buffer_.handle, spares, own.query, own.flags, own.stream);
    }
  }

  void endWithheldQueries() const {
    if (script_.withheldQueries.empty()) return;
    ComputeSection section(buffer_);  // With the state that the pass has left.
    for (const ActiveQuery& own : script_.withheldQueries) {
      const auto pool = device_.objects.find<QueryPool>(own.pool);
      driver_.CmdEndQueryIndexedEXT(buffer_.handle, pool->spares, own.query, own.stream);
      SpareQueries{pool->spares, own.query, 1, *pool->additions, pool->resultOffsetOf(own.query)}
          .addTo(*pool, own.query, section);
    }
    section.finish();
  }

  uint32_t countLayers() {
    if (std::ranges::none_of(script_.steps, &Step::sortsLayers)) return 1;
    const VkRenderPassBeginInfo* info = beginInfoOf(begin_);
    if (!info) {
      const VkRenderingInfo& rendering = *begin_.as<cmd::BeginRendering>().pRenderingInfo;
      return rendering.viewMask == 0 ? rendering.layerCount : 1;
    }
    framebuffer_ = device_.objects.find<Framebuffer>(info->framebuffer);
    if (!framebuffer_) return 1;
    if (device_.objects.find<RenderPass>(info->renderPass)->hasInputAttachments) {
      ir::unsupported("this driver cannot draw to chosen layers of a pass with input attachments");
    }
    return framebuffer_->layers;
  }

  void play(const Step& step) {
    VkCommandBuffer handle = buffer_.handle;
    if (const Command* command = step.command) {
      hasHeapIndices_ &=
          command->id != cmd::BindIndexBuffer::kId && command->id != cmd::BindIndexBuffer2::kId;
      return layers_ == 1 ? buffer_.play(*command) : playInLayer(*command);
    }
    if (layer_ > 0 && !step.sortsLayers) return;
    VkBuffer heap = script_.heap->memory->handle();
    if (!std::exchange(hasHeapIndices_, true)) {
      driver_.CmdBindIndexBuffer(handle, heap, 0, VK_INDEX_TYPE_UINT32);
    }
    if (step.sortsLayers && layerPlace_.buffer == VK_NULL_HANDLE) {
      const std::array<uint32_t, 4> attribute{layer_};
      layerPlace_ = upload(buffer_, attribute.data(), sizeof attribute);
    }
    const VkDeviceSize state = VkDeviceSize{4} * step.state;
    const VkBuffer buffers[] = {heap, layerPlace_.buffer};
    const VkDeviceSize offsets[] = {state + offsetof(State, raster), layerPlace_.offset};
    driver_.CmdBindVertexBuffers(handle, kRecordsLocation, step.sortsLayers ? 2 : 1, buffers,
                                 offsets);
    driver_.CmdDrawIndexedIndirect(handle, heap, state + offsetof(State, draw), 1, 0);
  }

  void playInLayer(const Command& command) {
    switch (command.id) {
      case cmd::BeginRenderPass::kId:
      case cmd::BeginRenderPass2::kId: return beginPass();
      case cmd::BeginRendering::kId: return beginRendering();
      case cmd::ClearAttachments::kId: return clear(command.as<cmd::ClearAttachments>());
      case cmd::SetRenderingAttachmentLocationsKHR::kId:
      case cmd::SetRenderingInputAttachmentIndicesKHR::kId:
      case cmd::NextSubpass::kId:
      case cmd::NextSubpass2::kId:
      case cmd::PipelineBarrier::kId:
      case cmd::PipelineBarrier2::kId:
      case cmd::WaitEvents::kId:
      case cmd::WaitEvents2::kId:
      case cmd::BeginConditionalRenderingEXT::kId:
      case cmd::EndConditionalRenderingEXT::kId: return buffer_.play(command);
      default: break;
    }
    if (layer_ == 0 || kindOf(command).keyOf || endsPass(command)) return buffer_.play(command);
    auto spare = [&](const auto* it, bool begins) {
      const auto found = it ? spares_.find({it->queryPool, it->query}) : spares_.end();
      if (found == spares_.end()) return;
      const uint32_t query = found->second + layer_ - 1;
      if (!begins) return driver_.CmdEndQuery(buffer_.handle, sparePool_, query);
      if constexpr (requires { it->flags; })
        driver_.CmdBeginQuery(buffer_.handle, sparePool_, query, it->flags);
    };
    spare(command.tryAs<cmd::BeginQuery>(), true);
    spare(command.tryAs<cmd::BeginQueryIndexedEXT>(), true);
    spare(command.tryAs<cmd::EndQuery>(), false);
    spare(command.tryAs<cmd::EndQueryIndexedEXT>(), false);
  }

  VkImageView layerOf(VkImageView whole) const { return viewOfLayer(device_, whole, layer_); }

  // One like it, in which these attachments start in their final layouts.
  std::shared_ptr<const RenderPass> makeResumed(VkRenderPass pass,
                                                const std::vector<bool>& areResumed) const {
    return device_.objects.find<RenderPass>(pass)->withInfo([&](auto info) {
      auto* attachments = buffer_.arena.copy(info.pAttachments, info.attachmentCount);
      for (uint32_t i = 0; i < info.attachmentCount; ++i) {
        if (areResumed.at(i)) attachments[i].initialLayout = attachments[i].finalLayout;
      }
      info.pAttachments = attachments;
      return makeObject(device_, info);
    });
  }

  void beginPass() {
    VkRenderPassBeginInfo info = *beginInfoOf(begin_);
    std::vector<VkImageView> views = framebuffer_->attachments;
    if (const auto* given = find<VkRenderPassAttachmentBeginInfo>(info.pNext)) {
      views.insert(views.end(), given->pAttachments, given->pAttachments + given->attachmentCount);
    }
    buffer_.arena.remove<VkRenderPassAttachmentBeginInfo>(info.pNext);
    // A 3D image changes layout as a whole, so only the first layer may take it from its initial
    // one.
    std::vector<bool> areVolumes;
    for (VkImageView& view : views) {
      const auto known = device_.objects.find<ImageView>(view);
      areVolumes.push_back(known && known->isOfVolume);
      view = layerOf(view);
    }
    if (layer_ + 1 < layers_ && std::ranges::count(areVolumes, true) > 0) {
      if (!resumed_) buffer_.keep(resumed_ = makeResumed(info.renderPass, areVolumes));
      info.renderPass = resumed_->handle;
    }
    const VkFramebufferCreateInfo framebuffer{
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = info.renderPass,
        .attachmentCount = static_cast<uint32_t>(views.size()),
        .pAttachments = views.data(),
        .width = framebuffer_->size.width,
        .height = framebuffer_->size.height,
        .layers = 1};
    require(driver_.CreateFramebuffer(device_.handle, &framebuffer, nullptr, &info.framebuffer));
    buffer_.keep(device_.destroyer(driver_.DestroyFramebuffer, info.framebuffer));
    driver_.CmdBeginRenderPass(buffer_.handle, &info, VK_SUBPASS_CONTENTS_INLINE);
  }

  void beginRendering() const {
    VkRenderingInfo info = *begin_.as<cmd::BeginRendering>().pRenderingInfo;
    auto narrow = [&](const VkRenderingAttachmentInfo*& attachments, uint32_t count) {
      VkRenderingAttachmentInfo* copy = buffer_.arena.copy(attachments, count);
      for (uint32_t i = 0; copy && i < count; ++i) {
        copy[i].imageView = layerOf(copy[i].imageView);
        if (copy[i].resolveMode != VK_RESOLVE_MODE_NONE) {
          copy[i].resolveImageView = layerOf(copy[i].resolveImageView);
        }
      }
      attachments = copy;
    };
    narrow(info.pColorAttachments, info.colorAttachmentCount);
    narrow(info.pDepthAttachment, 1);
    narrow(info.pStencilAttachment, 1);
    info.layerCount = 1;
    driver_.CmdBeginRendering(buffer_.handle, &info);
  }

  void clear(const cmd::ClearAttachments& it) const {
    std::vector<VkClearRect> rectangles;
    for (const VkClearRect& given : std::span(it.pRects, it.rectCount)) {
      if (layer_ - given.baseArrayLayer < given.layerCount)
        rectangles.push_back({given.rect, 0, 1});
    }
    if (rectangles.empty()) return;
    driver_.CmdClearAttachments(buffer_.handle, it.attachmentCount, it.pAttachments,
                                static_cast<uint32_t>(rectangles.size()), rectangles.data());
  }

  // Each further layer counts its samples in a spare query.
  void makeSpareQueries() {
    uint32_t count = 0;
    auto note = [&](const auto* it) {
      const auto pool = it ? device_.objects.find<QueryPool>(it->queryPool) : nullptr;
      if (!pool || pool->type != VK_QUERY_TYPE_OCCLUSION) return;
      spares_[{it->queryPool, it->query}] = std::exchange(count, count + layers_ - 1);
    };
    for (const Step& step : script_.steps) {
      if (!step.command) continue;
      note(step.command->tryAs<cmd::BeginQuery>());
      note(step.command->tryAs<cmd::BeginQueryIndexedEXT>());
    }
    if (count == 0) return;
    const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_OCCLUSION,
                                     .queryCount = count};
    require(driver_.CreateQueryPool(device_.handle, &info, nullptr, &sparePool_));
    buffer_.keep(device_.destroyer(driver_.DestroyQueryPool, sparePool_));
    driver_.CmdResetQueryPool(buffer_.handle, sparePool_, 0, count);
  }

  void addSpareQueries(ComputeSection& section) const {
    if (spares_.empty()) return;
    const uint32_t each = layers_ - 1;
    const std::shared_ptr<const GpuBuffer> results =
        GpuBuffer::create(device_, VkDeviceSize{8} * each, kKernelUsage, GpuBuffer::Place::Device);
    buffer_.keep(results);
    for (const auto& [own, first] : spares_) {
      SpareQueries{sparePool_, first, each, *results, 0}.addTo(
          *device_.objects.find<QueryPool>(own.first), own.second, section);
    }
    section.finish();
    barrier(buffer_, kAllWork, kAllWork);
  }

  CommandBuffer& buffer_;
  const Device& device_;
  const DeviceDispatch& driver_;
  const Script& script_;
  const Command& begin_;
  std::shared_ptr<const Framebuffer> framebuffer_;
  const uint32_t layers_;
  uint32_t layer_ = 0;
  BufferPlace layerPlace_;
  bool hasHeapIndices_ = false;
  std::shared_ptr<const RenderPass> resumed_;
  VkQueryPool sparePool_ = VK_NULL_HANDLE;
  std::map<std::pair<VkQueryPool, uint32_t>, uint32_t> spares_;  // The first of each query's.
};

}  // namespace

const VkRenderPassBeginInfo* beginInfoOf(const Command& begin) {
  if (const auto* it = begin.tryAs<cmd::BeginRenderPass>()) return it->pRenderPassBegin;
  if (const auto* it = begin.tryAs<cmd::BeginRenderPass2>()) return it->pRenderPassBegin;
  return nullptr;
}

void playScript(ComputeSection& section, const Script& script) {
  ScriptPlayer(section.buffer, script).run(section);
}

}  // namespace underpass::layer
