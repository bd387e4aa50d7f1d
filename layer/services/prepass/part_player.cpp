#include "layer/services/prepass/part_player.h"

#include <bit>

#include "layer/services/descriptors/input_attachments.h"
#include "layer/services/held_passes/pass_holder.h"
#include "layer/services/prepass/neutral_pipeline.h"
#include "layer/services/prepass/pass_parts.h"

namespace underpass::layer {
namespace {

bool isRemap(const Command& command) {
  return command.id == cmd::SetRenderingAttachmentLocations::kId ||
         command.id == cmd::SetRenderingInputAttachmentIndices::kId;
}

bool synchronizes(const Command& command) {
  return command.id == cmd::PipelineBarrier::kId || command.id == cmd::PipelineBarrier2::kId ||
         command.id == cmd::WaitEvents::kId || command.id == cmd::WaitEvents2::kId;
}

}  // namespace

PartPlayer::PartPlayer(Dispatcher& dispatcher, const Script& script, const Inherited& inherited)
    : dispatcher_(dispatcher),
      buffer_(dispatcher.buffer),
      script_(script),
      start_{.predicate = script.predicate ? script.predicate : inherited.predicate,
             .queries = script.queries} {
  start_.queries.insert(start_.queries.end(), inherited.queries.begin(), inherited.queries.end());
  for (const Command* command : script.initialState) state_.follow(*command);
}

std::vector<const Command*> PartPlayer::stateAtStart() {
  for (; followed_ < start_.step; ++followed_) {
    if (const Command* command = script_.steps[followed_].command) state_.follow(*command);
  }
  return state_.list();
}

void PartPlayer::restoreState() {
  const Lost lost = std::exchange(lost_, Lost::Nothing);
  if (lost == Lost::Nothing) return;
  if (lost == Lost::All) buffer_.play(bindOfNeutralPipeline(buffer_));
  for (const Command* command : stateAtStart()) {
    if (lost == Lost::OfCompute) command = buffer_.computePartOf(*command);
    if (command) buffer_.play(*command);
  }
}

// A shader finds layer 0 of its input attachments, so they must start at the one that is drawn.
void PartPlayer::playInLayer(const Command& command) {
  auto narrow = [&](VkImageView whole) { return viewOfLayer(buffer_.device, whole, layer_); };
  const Command* own = layer_ > 0 ? withInputViews(buffer_, command, narrow) : nullptr;
  buffer_.play(own ? *own : command);
}

// Layer 0 is last. It alone has the draws and commands that know nothing of layers.
void PartPlayer::play(size_t end, std::span<const RasterCommand> rasters) {
  for (layer_ = script_.layers; layer_-- > 0;) {
    if (layer_ == 0) restoreState();
    listPart(end, rasters);
    for (const Command* command : commands_) playInLayer(*command);
    if (layer_ > 0) note(Lost::All);
    if (layer_ > 0 || end < script_.steps.size()) barrier(buffer_, kAllWork, kAllWork);
  }
  start_ = now_;
  hasBegun_ = true;
  addSpares(dispatcher_, queries_.takeEnded());
  if (dispatcher_.restart()) note(Lost::OfCompute);
  for (const auto& [query, views] : std::exchange(completed_, {})) {
    restoreState();
    completeQuery(buffer_, query, views);
  }
}

uint32_t PartPlayer::views() const {
  return std::max(std::popcount(script_.viewMaskOf(now_.subpass)), 1);
}

void PartPlayer::listPart(size_t end, std::span<const RasterCommand> rasters) {
  now_ = start_;
  commands_.clear();
  queries_.start(now_.queries, commands_, layer_ > 0);
  listBegin(end);
  const size_t last = std::min(end, script_.steps.size() - 1);
  for (;; ++now_.step) {
    for (; !rasters.empty() && rasters[0].step == now_.step; rasters = rasters.subspan(1)) {
      const Command& command = *rasters[0].command;
      if (!kindOf(command).isDraw) {
        commands_.push_back(&command);
      } else {
        const Step& step = script_.steps[now_.step];
        const bool isOutlined = step.stored->plan().outline != passes::Outline::None;
        listDraw(command, step.sortsLayers, isOutlined ? Maker::Outliner : Maker::Kernels);
      }
    }
    if (now_.step == last) break;
    listStep(end);
  }
  listEnd(end < script_.steps.size());
  now_.queries = queries_.active();
}

void PartPlayer::listBegin(size_t end) {
  PassPart part{.layer = layer_};
  if (hasBegun_) part.resumesIn = now_.subpass;
  if (end < script_.steps.size()) {
    part.suspendsIn = now_.subpass;
    for (size_t i = now_.step; i < end; ++i) {
      *part.suspendsIn += script_.steps[i].command && startsSubpass(*script_.steps[i].command);
    }
  }
  if (layer_ > 0) commands_.push_back(&bindOfNeutralPipeline(buffer_));
  commands_.push_back(&makeBegin(buffer_, script_, part));
  for (uint32_t i = 0; i < now_.subpass; ++i) {
    commands_.push_back(&buffer_.make<cmd::NextSubpass>(VK_SUBPASS_CONTENTS_INLINE));
  }
  // In multiview, a subpass begins without state.
  if (layer_ > 0 || (hasBegun_ && script_.viewMaskOf(now_.subpass) != 0)) {
    std::ranges::copy(stateAtStart(), std::back_inserter(commands_));
  }
  commands_.insert(commands_.end(), now_.remaps.begin(), now_.remaps.end());
  if (now_.predicate) commands_.push_back(now_.predicate);
}

void PartPlayer::listEnd(bool suspends) {
  queries_.stop();
  if (now_.predicate) commands_.push_back(&buffer_.make<cmd::EndConditionalRenderingEXT>());
  if (!suspends) return commands_.push_back(script_.steps.back().command);
  if (!script_.renderPass) return commands_.push_back(&buffer_.make<cmd::EndRendering>());
  for (size_t i = now_.subpass + 1; i < script_.renderPass->subpasses.size(); ++i) {
    commands_.push_back(&buffer_.make<cmd::NextSubpass>(VK_SUBPASS_CONTENTS_INLINE));
  }
  commands_.push_back(&buffer_.make<cmd::EndRenderPass>());
}

void PartPlayer::listStep(size_t end) {
  const Step& step = script_.steps[now_.step];
  if (!step.command) return;
  const Command& command = *step.command;
  if (kindOf(command).keyOf || synchronizes(command)) return commands_.push_back(&command);
  if (kindOf(command).isDraw || command.id == cmd::ExecuteGeneratedCommandsEXT::kId) {
    return listDraw(command, step.sortsLayers, Maker::Driver);
  }
  if (takesQuery(command, end)) return;
  if (startsSubpass(command)) {
    queries_.stop();
    ++now_.subpass;
    if (now_.predicate) commands_.push_back(&buffer_.make<cmd::EndConditionalRenderingEXT>());
    commands_.push_back(&command);
    if (now_.predicate) commands_.push_back(now_.predicate);
    return;
  }
  if (command.id == cmd::BeginConditionalRenderingEXT::kId) {
    now_.predicate = &command;
  } else if (command.id == cmd::EndConditionalRenderingEXT::kId) {
    now_.predicate = nullptr;
  } else if (isRemap(command)) {
    std::erase_if(now_.remaps, [&](const Command* it) { return it->id == command.id; });
    now_.remaps.push_back(&command);
  } else if (const auto* clear = command.tryAs<cmd::ClearAttachments>();
             clear && script_.layers > 1) {
    return listClear(*clear);
  } else if (layer_ > 0) {
    return;
  } else if (command.id == cmd::BeginTransformFeedbackEXT::kId) {
    queries_.count(Maker::Driver, views());
  }
  commands_.push_back(&command);
}

void PartPlayer::listDraw(const Command& command, bool sortsLayers, Maker maker) {
  if (layer_ > 0 && !sortsLayers) return;
  // The application's own binding may have come back in between.
  if (sortsLayers) {
    const BufferPlace place = upload(buffer_, std::array<uint32_t, 4>{layer_, script_.layers});
    commands_.push_back(
        &buffer_.make<cmd::BindVertexBuffers>(kLayerBinding, 1U, &place.buffer, &place.offset));
  }
  queries_.count(maker, views());
  commands_.push_back(&command);
}

void PartPlayer::listClear(const cmd::ClearAttachments& clear) {
  std::vector<VkClearRect> rectangles;
  for (const VkClearRect& given : std::span(clear.pRects, clear.rectCount)) {
    if (layer_ - given.baseArrayLayer < given.layerCount) rectangles.push_back({given.rect, 0, 1});
  }
  if (rectangles.empty()) return;
  commands_.push_back(&buffer_.make<cmd::ClearAttachments>(
      clear.attachmentCount, clear.pAttachments, static_cast<uint32_t>(rectangles.size()),
      rectangles.data()));
}

bool PartPlayer::needsSpares(const ActiveQuery& query, size_t end) const {
  const auto pool = buffer_.device.objects.find<QueryPool>(query.pool);
  if (!pool || script_.layers > 1) return pool != nullptr;
  if (isCountedByKernelsAlone(buffer_.device, query)) return true;
  std::vector own{query};
  for (size_t i = now_.step; i < end; ++i) {
    const Step& step = script_.steps[i];
    if (step.stored && pool->type != VK_QUERY_TYPE_OCCLUSION) return true;
    if (step.command && takeEnded(own, *step.command)) return false;
  }
  return true;
}

bool PartPlayer::takesQuery(const Command& command, size_t end) {
  if (const std::optional<ActiveQuery> begun = queryBegunBy(command)) {
    if (!needsSpares(*begun, end)) return false;
    queries_.add(*begun);
    return true;
  }
  const std::optional<ActiveQuery> ended = queries_.remove(command);
  if (ended && layer_ == 0) completed_.emplace_back(*ended, views());
  return ended.has_value();
}

}  // namespace underpass::layer
