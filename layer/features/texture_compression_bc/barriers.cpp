// Repeats a barrier on a compressed image for each of its parts.

#include "layer/core/hook.h"
#include "layer/features/texture_compression_bc/hooks.h"
#include "layer/features/texture_compression_bc/view_writes.h"

namespace underpass::layer::bc {
namespace {

// Edits the layer's copy of one command.
class BarrierEditor {
 public:
  BarrierEditor(CommandBuffer& buffer, bool isPipelineBarrier)
      : buffer_(buffer),
        views_(buffer.device.service<WritableViews>()),
        isPipelineBarrier_(isPipelineBarrier) {}

  // A dependency, or a command that has the same members.
  template <class Dependency>
  void edit(Dependency& it) {
    constexpr VkFlags64 kStores = VK_ACCESS_2_SHADER_WRITE_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT |
                                  VK_ACCESS_2_SHADER_STORAGE_WRITE_BIT;
    for (const auto& barrier : std::span(it.pMemoryBarriers, it.memoryBarrierCount)) {
      awaitsStores_ |= (barrier.srcAccessMask & kStores) != 0;
    }
    const std::span given(it.pImageMemoryBarriers, it.imageMemoryBarrierCount);
    if (std::ranges::none_of(given,
                             [&](auto& one) { return hasStandIn(buffer_.device, one.image); })) {
      return;
    }
    std::vector<typename decltype(given)::value_type> all;
    for (const auto& barrier : given) add(barrier, all);
    it.pImageMemoryBarriers = buffer_.arena.copy(all).data();
    it.imageMemoryBarrierCount = static_cast<uint32_t>(all.size());
  }
  void edit(const VkDependencyInfo* copies, uint32_t count) {
    for (const auto& it : std::span(copies, count)) edit(const_cast<VkDependencyInfo&>(it));
  }

  // For a command that has been edited, and is to be recorded next.
  void decodeAwaitedStores() {
    if (awaitsStores_ || !stored_.empty()) decodeStores(buffer_, std::move(stored_));
  }
  void noteChanges() const {
    for (const ImageChange& change : changes_) views_.note(buffer_, change);
  }

 private:
  template <class Barrier>
  void add(const Barrier& given, std::vector<Barrier>& all) {
    const auto image = CompressedImage::of(buffer_.device, given.image);
    if (!image) return all.push_back(given);
    const VkImageSubresourceRange range = image->resolved(given.subresourceRange);
    if (image->isStorable) followStorable(image, given, range);
    // Within a render pass a pipeline barrier may name only attachments.
    const bool skipsTexels = isPipelineBarrier_ && PassState::of(buffer_).isInPass;
    for (const Parts::Part& part : image->parts()) {
      const uint32_t first = std::max(range.baseMipLevel, part.firstLevel);
      const uint32_t end =
          std::min(range.baseMipLevel + range.levelCount, part.firstLevel + part.info.mipLevels);
      if (first >= end || (part.decodes && skipsTexels)) continue;
      Barrier& own = all.emplace_back(given);
      own.image = part.handle;
      own.subresourceRange.baseMipLevel = first - part.firstLevel;
      own.subresourceRange.levelCount = end - first;
      if (!part.decodes) continue;
      own.oldLayout = layoutOfTexels(given.oldLayout);
      own.newLayout = layoutOfTexels(given.newLayout);
    }
  }

  void followStorable(const std::shared_ptr<CompressedImage>& image, const auto& barrier,
                      const VkImageSubresourceRange& range) {
    const bool transfers =
        image->isExclusive() && barrier.srcQueueFamilyIndex != barrier.dstQueueFamilyIndex;
    const bool acquires = transfers && barrier.dstQueueFamilyIndex == buffer_.family;
    const bool hasLayouts = barrier.oldLayout != barrier.newLayout || !views_.ignoresEqualLayouts;
    changes_.push_back({image, range, hasLayouts ? std::optional(barrier.newLayout) : std::nullopt,
                        transfers && !acquires});
    if (acquires) return;
    if (!hasLayouts) return views_.addGeneral(buffer_, *image, range, stored_);
    if (barrier.oldLayout != VK_IMAGE_LAYOUT_GENERAL) return;
    for (uint32_t i = 0; i < range.levelCount; ++i) {
      stored_.push_back(
          layersOf(image, range.baseMipLevel + i, range.baseArrayLayer, range.layerCount));
    }
  }

  CommandBuffer& buffer_;
  WritableViews& views_;
  const bool isPipelineBarrier_;
  bool awaitsStores_ = false;
  std::vector<BlockView> stored_;
  std::vector<ImageChange> changes_;
};

template <class Command>
struct Barrier {
  void operator()(CommandBuffer& buffer, auto... parameters) const {
    auto& command = buffer.make<Command>(parameters...);
    BarrierEditor editor(buffer, std::is_same_v<Command, cmd::PipelineBarrier> ||
                                     std::is_same_v<Command, cmd::PipelineBarrier2>);
    if constexpr (requires { command.pDependencyInfos; }) {
      editor.edit(command.pDependencyInfos, command.eventCount);
    } else if constexpr (requires { command.pDependencyInfo; }) {
      editor.edit(command.pDependencyInfo, 1);
    } else {
      editor.edit(command);
    }
    // An event's transitions may start as soon as it is set.
    if constexpr (!std::is_same_v<Command, cmd::WaitEvents2>) {
      editor.decodeAwaitedStores();
      editor.noteChanges();
    }
    buffer.record(command);
  }
};

// Its barriers come with the wait, which may be in a render pass, where nothing can be decoded.
void setEvent(CommandBuffer& buffer, VkEvent event, VkPipelineStageFlags stages) {
  decodeStores(buffer);
  buffer.record<cmd::SetEvent>(event, stages);
}

}  // namespace

void hookBarriers(Device& device) {
  using Table = DeviceDispatch;
  hook<&Table::CmdPipelineBarrier, Barrier<cmd::PipelineBarrier>{}>(device);
  hook<&Table::CmdPipelineBarrier2, Barrier<cmd::PipelineBarrier2>{}>(device);
  hook<&Table::CmdSetEvent, setEvent>(device);
  hook<&Table::CmdSetEvent2, Barrier<cmd::SetEvent2>{}>(device);
  hook<&Table::CmdWaitEvents, Barrier<cmd::WaitEvents>{}>(device);
  hook<&Table::CmdWaitEvents2, Barrier<cmd::WaitEvents2>{}>(device);
}

}  // namespace underpass::layer::bc
