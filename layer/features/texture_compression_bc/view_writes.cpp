#include "layer/features/texture_compression_bc/view_writes.h"

namespace underpass::layer::bc {
namespace {

struct NotedView {
  BlockView shown;
  Cleanup removal;
};

struct ChangesOfSecondary {
  std::vector<ImageChange> all;
};

// It looks at each command once.
struct ShaderSearch {
  bool finds(const CommandBuffer& buffer) {
    for (const Command* it = last ? last->next : buffer.firstCommand(); it && !hasFound;
         it = it->next) {
      last = it;
      hasFound = it->id == cmd::BindPipeline::kId || it->id == cmd::BindShadersEXT::kId ||
                 it->id == cmd::ExecuteCommands::kId;
    }
    return hasFound;
  }

  const Command* last = nullptr;
  bool hasFound = false;
};

struct Layouts {
  VkImageLayout ofTexels;
  VkImageLayout ofBlocks;
};

void changeLayouts(CommandBuffer& buffer, const BlockView& view, Layouts from, Layouts to) {
  const CompressedImage& image = *view.image;
  VkImageMemoryBarrier change{.sType = kStructureType<VkImageMemoryBarrier>,
                              .srcAccessMask = kAllWork.access,
                              .dstAccessMask = kAllWork.access,
                              .oldLayout = layoutOfTexels(from.ofTexels),
                              .newLayout = layoutOfTexels(to.ofTexels),
                              .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                              .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                              .subresourceRange = rangeOf(view)};
  std::vector<VkImageMemoryBarrier> changes;
  for (const Parts::Part& part : image.parts()) {
    change.image = part.handle;
    if (part.decodes) changes.push_back(change);
  }
  const CompressedImage::Level blocks = image.blocksOf(view.level);
  change.image = blocks.image;
  change.subresourceRange.baseMipLevel = blocks.level;
  change.oldLayout = from.ofBlocks;
  change.newLayout = to.ofBlocks;
  changes.push_back(change);
  buffer.device.driver.CmdPipelineBarrier(buffer.handle, kAllWork.stages, kAllWork.stages, 0, 0,
                                          nullptr, 0, nullptr,
                                          static_cast<uint32_t>(changes.size()), changes.data());
}

void decodeBlocks(CommandBuffer& buffer, const BlockView& view, Layouts layouts,
                  std::optional<VkRect2D> area = std::nullopt) {
  const CompressedImage& image = *view.image;
  const VkExtent3D whole = blocksIn(image.extentOf(view.level));
  const auto [offset, extent] = area.value_or(VkRect2D{{}, {whole.width, whole.height}});
  const Box box{{offset.x, offset.y, static_cast<int32_t>(view.firstLayer)},
                {extent.width, extent.height, view.layers}};
  const CompressedImage::Level blocks = image.blocksOf(view.level);
  const Upload upload{
      BlocksInImage{blocks.image, layouts.ofBlocks, blocks.level, image.isVolume, 1, box},
      view.level, box};
  decode(buffer, image, layouts.ofTexels, {&upload, 1}, Writes::Texels);
}

// Of its layers, among those of all levels.
std::vector<uint32_t> indicesOf(const CompressedImage& image,
                                const VkImageSubresourceRange& range) {
  const uint32_t first = image.isVolume ? 0 : range.baseArrayLayer;
  const uint32_t count = image.isVolume ? 1 : range.layerCount;
  std::vector<uint32_t> all(size_t{range.levelCount} * count);
  for (uint32_t i = 0; i < all.size(); ++i) {
    all[i] = (range.baseMipLevel + i / count) * image.layers + first + i % count;
  }
  return all;
}

// Views that overlap or touch become one.
std::vector<BlockView> merged(std::vector<BlockView> views) {
  std::ranges::sort(views, {}, [](const BlockView& it) {
    return std::tuple(it.image.get(), it.level, it.firstLayer);
  });
  std::vector<BlockView> fewer;
  for (const BlockView& it : views) {
    BlockView* last = fewer.empty() ? nullptr : &fewer.back();
    if (last && last->image == it.image && last->level == it.level &&
        it.firstLayer <= last->firstLayer + last->layers) {
      last->layers = std::max(last->layers, it.firstLayer + it.layers - last->firstLayer);
    } else {
      fewer.push_back(it);
    }
  }
  return fewer;
}

}  // namespace

BlockView layersOf(const std::shared_ptr<CompressedImage>& image, uint32_t level, uint32_t first,
                   uint32_t count) {
  if (image->isVolume) return {image, level, 0, image->extentOf(level).depth};
  return {image, level, first, count};
}

VkImageSubresourceRange rangeOf(const BlockView& view) {
  const bool isVolume = view.image->isVolume;
  return {VK_IMAGE_ASPECT_COLOR_BIT, view.level, 1, isVolume ? 0 : view.firstLayer,
          isVolume ? VK_REMAINING_ARRAY_LAYERS : view.layers};
}

void WritableViews::Followed::apply(const ImageChange& change, uint32_t family) {
  for (const uint32_t index : indicesOf(*image, change.range)) {
    Layer& layer = layers[index];
    if (change.layout) layer.isGeneral = *change.layout == VK_IMAGE_LAYOUT_GENERAL;
    if (!change.releases) {
      layer.owner = family;
    } else if (layer.owner == family) {  // Or else the acquisition was recorded first.
      layer.owner = VK_QUEUE_FAMILY_IGNORED;
    }
  }
}

WritableViews::Followed WritableViews::Followed::seenBy(const CommandBuffer& buffer) const {
  Followed seen = *this;
  if (const auto* own = buffer.recordingData.find<ChangesOfSecondary>()) {
    for (const ImageChange& change : own->all) {
      if (change.image == image) seen.apply(change, buffer.family);
    }
  }
  return seen;
}

void WritableViews::Followed::addGeneral(const VkImageSubresourceRange& range,
                                         std::optional<uint32_t> family,
                                         std::vector<BlockView>& all) const {
  for (const uint32_t index : indicesOf(*image, range)) {
    const Layer& layer = layers[index];
    if (!layer.isGeneral) continue;
    if (family && layer.owner != *family && !image->sharers.contains(*family)) continue;
    all.push_back(layersOf(image, index / image->layers, index % image->layers, 1));
  }
}

Cleanup WritableViews::follow(const std::shared_ptr<CompressedImage>& image) {
  Cleanup removal([this, key = image.get()] {
    decltype(followed_)::node_type gone;  // The driver destroys its parts outside the lock.
    const std::lock_guard lock(mutex_);
    gone = followed_.extract(key);
    storables = followed_.size();
  });
  const std::lock_guard lock(mutex_);
  followed_.emplace(
      image.get(),
      Followed{image, std::vector<Followed::Layer>(size_t{image->levels} * image->layers)});
  storables = followed_.size();
  return removal;
}

void WritableViews::note(CommandBuffer& buffer, const ImageChange& change) {
  if (!change.image->isStorable) return;
  if (buffer.isSecondary)
    return buffer.recordingData.get<ChangesOfSecondary>().all.push_back(change);
  const std::lock_guard lock(mutex_);
  const auto found = followed_.find(change.image.get());
  if (found != followed_.end()) found->second.apply(change, buffer.family);
}

void WritableViews::noteExecution(CommandBuffer& buffer, const CommandBuffer& secondary) {
  if (const auto* changes = secondary.recordingData.find<ChangesOfSecondary>()) {
    for (const ImageChange& change : changes->all) note(buffer, change);
  }
}

void WritableViews::addGeneral(const CommandBuffer& buffer, const CompressedImage& image,
                               const VkImageSubresourceRange& range, std::vector<BlockView>& all) {
  const std::lock_guard lock(mutex_);
  followed_.at(&image).seenBy(buffer).addGeneral(range, std::nullopt, all);
}

void WritableViews::addStorable(const CommandBuffer& buffer, std::vector<BlockView>& all) {
  const std::lock_guard lock(mutex_);
  for (const auto& [image, followed] : followed_) {
    followed.seenBy(buffer).addGeneral(
        {VK_IMAGE_ASPECT_COLOR_BIT, 0, image->levels, 0, image->layers}, buffer.family, all);
  }
}

void noteBlockView(ImageView& view, const BlockView& shown, VkImageUsageFlags usage) {
  NotedView& noted = view.privateData<NotedView>();
  noted.shown = shown;
  if (usage & (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT)) {
    std::atomic<size_t>& attachments = shown.image->device.service<WritableViews>().attachments;
    noted.removal = Cleanup([&attachments] { --attachments; });
    ++attachments;
  }
}

const BlockView* blockViewOf(const ImageView& view) {
  const BlockView& shown = view.privateData<NotedView>().shown;
  return shown.image ? &shown : nullptr;
}

void decodeAttachment(CommandBuffer& buffer, const BlockView& view, Transition transition,
                      VkRect2D area) {
  constexpr Layouts kOfCopies{VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                              VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL};
  changeLayouts(buffer, view, {transition.ofTexels, transition.wanted}, kOfCopies);
  decodeBlocks(buffer, view, kOfCopies, area);
  changeLayouts(buffer, view, kOfCopies, {transition.wanted, transition.wanted});
}

void decodeStores(CommandBuffer& buffer, std::vector<BlockView> named) {
  WritableViews& views = buffer.device.service<WritableViews>();
  if (views.storables == 0 || PassState::of(buffer).isInPass) return;
  if (buffer.recordingData.get<ShaderSearch>().finds(buffer)) views.addStorable(buffer, named);
  if (named.empty()) return;
  // No layout changes, since another queue may be reading these images.
  barrier(buffer, kAllWork, kTransferWork);
  for (const BlockView& view : merged(std::move(named))) {
    buffer.keep(view.image);  // The application may destroy it before it submits.
    decodeBlocks(buffer, view, {VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_GENERAL});
  }
  barrier(buffer, kTransferWork, kAllWork);
}

}  // namespace underpass::layer::bc
