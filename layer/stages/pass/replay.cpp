#include "layer/stages/pass/replay.h"

#include <map>

#include "layer/stages/pass/jobs.h"
#include "layer/stages/pass/spare_queries.h"
#include "passes/prepass/raster_shader.h"

namespace underpass::layer::stages {
namespace {

constexpr auto kImagelessViews = VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO;

class Replay {
 public:
  Replay(CommandBuffer& buffer, const Script& script)
      : buffer_(buffer),
        stages_(buffer.stages()),
        driver_(stages_.driver),
        script_(script),
        begin_(*script.steps[0].command),
        layers_(countLayers()) {}

  // Layer 0 is last: it alone has the draws and commands that know nothing of layers, and its
  // queries become available when the others' samples have been added.
  void run(ComputeSection& section) {
    if (layers_ > 1) makeSpareQueries();
    for (layer_ = layers_; layer_-- > 0;) {
      if (layer_ + 1 < layers_) {
        buffer_.barrier(kAllWork, kAllWork);
        if (layer_ == 0) addSpareQueries(section);
        for (const Command* command : script_.initialState) {
          if (buffer_.isForDriver(*command)) buffer_.play(*command);
        }
      }
      layerPlace_ = {};
      if (layer_ == 0) beginWithheldQueries();
      for (const Step& step : script_.steps) play(step);
    }
    endWithheldQueries();
  }

 private:
  void beginWithheldQueries() const {
    for (const ActiveQuery& own : script_.withheldQueries) {
      VkQueryPool spares = stages_.queryPools.find(own.pool)->spares;
      driver_.CmdResetQueryPool(buffer_.handle(), spares, own.query, 1);
      driver_.CmdBeginQueryIndexedEXT(buffer_.handle(), spares, own.query, own.flags, own.stream);
    }
  }

  void endWithheldQueries() const {
    if (script_.withheldQueries.empty()) return;
    ComputeSection section(buffer_);  // With the state that the pass has left.
    for (const ActiveQuery& own : script_.withheldQueries) {
      const auto pool = stages_.queryPools.find(own.pool);
      driver_.CmdEndQueryIndexedEXT(buffer_.handle(), pool->spares, own.query, own.stream);
      SpareQueries{pool->spares, own.query, 1, *pool->additions, pool->resultOffsetOf(own.query)}
          .addTo(*pool, own.query, buffer_, section);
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
    framebuffer_ = stages_.framebuffers.find(info->framebuffer);
    if (!framebuffer_) return 1;
    if (stages_.renderPasses.find(info->renderPass)->hasInputAttachments) {
      ir::unsupported("this driver cannot draw to chosen layers of a pass with input attachments");
    }
    return framebuffer_->layers;
  }

  void play(const Step& step) {
    VkCommandBuffer handle = buffer_.handle();
    if (step.command)
      return layers_ == 1 ? buffer_.play(*step.command) : playInLayer(*step.command);
    VkBuffer heap = script_.heap ? script_.heap->memory->handle() : VK_NULL_HANDLE;
    if (step.pipeline != VK_NULL_HANDLE) {
      driver_.CmdBindPipeline(handle, VK_PIPELINE_BIND_POINT_GRAPHICS, step.pipeline);
      if (script_.heap) driver_.CmdBindIndexBuffer(handle, heap, 0, VK_INDEX_TYPE_UINT32);
      return;
    }
    if (layer_ > 0 && !step.sortsLayers) return;
    if (step.sortsLayers && layerPlace_.buffer == VK_NULL_HANDLE) {
      const std::array<uint32_t, 4> attribute{layer_};
      layerPlace_ = buffer_.upload(attribute.data(), sizeof attribute);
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
      if (!begins) return driver_.CmdEndQuery(buffer_.handle(), sparePool_, query);
      if constexpr (requires { it->flags; })
        driver_.CmdBeginQuery(buffer_.handle(), sparePool_, query, it->flags);
    };
    spare(command.tryAs<cmd::BeginQuery>(), true);
    spare(command.tryAs<cmd::BeginQueryIndexedEXT>(), true);
    spare(command.tryAs<cmd::EndQuery>(), false);
    spare(command.tryAs<cmd::EndQueryIndexedEXT>(), false);
  }

  VkImageView layerOf(VkImageView whole) const {
    const std::shared_ptr<ImageView> view = stages_.imageViews.find(whole);
    if (!view) return whole;
    const std::lock_guard lock(view->mutex);
    if (view->layers.size() < layers_) view->layers.resize(layers_);
    if (view->layers[layer_] != VK_NULL_HANDLE) return view->layers[layer_];
    VkImageViewCreateInfo info = view->info;
    if (info.viewType != VK_IMAGE_VIEW_TYPE_1D_ARRAY) info.viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY;
    info.subresourceRange.baseArrayLayer += layer_;
    info.subresourceRange.layerCount = 1;
    VkImageView made = VK_NULL_HANDLE;
    require(driver_.CreateImageView(stages_.device.handle, &info, nullptr, &made));
    view->cleanups.push_back(stages_.destroyer(driver_.DestroyImageView, made));
    return view->layers[layer_] = made;
  }

  void beginPass() {
    VkRenderPassBeginInfo info = *beginInfoOf(begin_);
    std::vector<VkImageView> views = framebuffer_->attachments;
    if (const auto* given =
            findInChain<VkRenderPassAttachmentBeginInfo>(info.pNext, kImagelessViews)) {
      views.insert(views.end(), given->pAttachments, given->pAttachments + given->attachmentCount);
    }
    ChainCopy chain(info.pNext);
    chain.remove(kImagelessViews);
    info.pNext = chain.head();
    // A 3D image changes layout as a whole, so only the first replay may take it from its initial
    // one.
    std::vector<bool> areVolumes;
    for (VkImageView& view : views) {
      const auto known = stages_.imageViews.find(view);
      areVolumes.push_back(known && known->isOfVolume);
      view = layerOf(view);
    }
    if (layer_ + 1 < layers_ && std::ranges::count(areVolumes, true) > 0) {
      if (resumed_ == VK_NULL_HANDLE) {
        resumed_ = stages_.renderPasses.find(info.renderPass)->makeResumed(areVolumes);
        buffer_.keep(stages_.destroyer(driver_.DestroyRenderPass, resumed_));
      }
      info.renderPass = resumed_;
    }
    const VkFramebufferCreateInfo framebuffer{
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = info.renderPass,
        .attachmentCount = static_cast<uint32_t>(views.size()),
        .pAttachments = views.data(),
        .width = framebuffer_->size.width,
        .height = framebuffer_->size.height,
        .layers = 1};
    require(
        driver_.CreateFramebuffer(stages_.device.handle, &framebuffer, nullptr, &info.framebuffer));
    buffer_.keep(stages_.destroyer(driver_.DestroyFramebuffer, info.framebuffer));
    driver_.CmdBeginRenderPass(buffer_.handle(), &info, VK_SUBPASS_CONTENTS_INLINE);
  }

  void beginRendering() const {
    VkRenderingInfo info = *begin_.as<cmd::BeginRendering>().pRenderingInfo;
    auto narrow = [&](const VkRenderingAttachmentInfo*& attachments, uint32_t count) {
      VkRenderingAttachmentInfo* copy = buffer_.arena().copy(attachments, count);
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
    driver_.CmdBeginRendering(buffer_.handle(), &info);
  }

  void clear(const cmd::ClearAttachments& it) const {
    std::vector<VkClearRect> rectangles;
    for (const VkClearRect& given : std::span(it.pRects, it.rectCount)) {
      if (layer_ - given.baseArrayLayer < given.layerCount)
        rectangles.push_back({given.rect, 0, 1});
    }
    if (rectangles.empty()) return;
    driver_.CmdClearAttachments(buffer_.handle(), it.attachmentCount, it.pAttachments,
                                static_cast<uint32_t>(rectangles.size()), rectangles.data());
  }

  // Each further layer counts its samples in a spare query.
  void makeSpareQueries() {
    uint32_t count = 0;
    auto note = [&](const auto* it) {
      const auto pool = it ? stages_.queryPools.find(it->queryPool) : nullptr;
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
    require(driver_.CreateQueryPool(stages_.device.handle, &info, nullptr, &sparePool_));
    buffer_.keep(stages_.destroyer(driver_.DestroyQueryPool, sparePool_));
    driver_.CmdResetQueryPool(buffer_.handle(), sparePool_, 0, count);
  }

  void addSpareQueries(ComputeSection& section) const {
    if (spares_.empty()) return;
    const uint32_t each = layers_ - 1;
    const std::shared_ptr<const GpuBuffer> results = GpuBuffer::create(
        stages_.device, VkDeviceSize{8} * each, kKernelUsage, GpuBuffer::Place::Device);
    buffer_.keep(results);
    for (const auto& [own, first] : spares_) {
      SpareQueries{sparePool_, first, each, *results, 0}.addTo(*stages_.queryPools.find(own.first),
                                                               own.second, buffer_, section);
    }
    section.finish();
    buffer_.barrier(kAllWork, kAllWork);
  }

  CommandBuffer& buffer_;
  Stages& stages_;
  const DeviceDispatch& driver_;
  const Script& script_;
  const Command& begin_;
  std::shared_ptr<const Framebuffer> framebuffer_;
  const uint32_t layers_;
  uint32_t layer_ = 0;
  BufferPlace layerPlace_;
  VkRenderPass resumed_ = VK_NULL_HANDLE;
  VkQueryPool sparePool_ = VK_NULL_HANDLE;
  std::map<std::pair<VkQueryPool, uint32_t>, uint32_t> spares_;  // The first of each query's.
};

}  // namespace

const VkRenderPassBeginInfo* beginInfoOf(const Command& begin) {
  if (const auto* it = begin.tryAs<cmd::BeginRenderPass>()) return it->pRenderPassBegin;
  if (const auto* it = begin.tryAs<cmd::BeginRenderPass2>()) return it->pRenderPassBegin;
  return nullptr;
}

void replay(CommandBuffer& buffer, ComputeSection& section, const Script& script) {
  Replay(buffer, script).run(section);
}

}  // namespace underpass::layer::stages
