#pragma once

#include "layer/core/command_buffer.h"

namespace underpass::layer {

// Follows which views the device's sets hold as input attachments. Safe to use from any thread.
class InputAttachments {
 public:
  // Only the views for which this holds are followed, and none while it is null.
  bool (*isWanted)(const Device&, VkImageView) = nullptr;

  void write(const Device& device, const VkWriteDescriptorSet& write);
  void write(const Device& device, VkDescriptorSet set, const UpdateTemplate& updates,
             const void* data);
  void copy(const VkCopyDescriptorSet& copy);
  void forget(VkDescriptorSet set);
  bool isEmpty();

  using Views =
      std::map<std::pair<uint32_t, uint32_t>, VkDescriptorImageInfo>;  // By binding and element.
  Views of(VkDescriptorSet set);

 private:
  std::mutex mutex_;
  std::unordered_map<VkDescriptorSet, Views> sets_;
};

// A command that binds or pushes the same descriptors, but for other views as those input
// attachments. Null for any other kind of command. Throws DriverFailure.
const Command* withInputViews(CommandBuffer& buffer, const Command& command,
                              const std::function<VkImageView(VkImageView)>& replace);

}  // namespace underpass::layer
