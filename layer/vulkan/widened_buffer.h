#pragma once

#include "layer/vulkan/chain.h"

namespace underpass::layer {

// A buffer's description, with the usage `added` if it has any of `wanted`.
class WidenedBuffer {
 public:
  WidenedBuffer(const VkBufferCreateInfo& original, VkFlags wanted, VkFlags added, const Log& log)
      : info_(original), chain_(original.pNext) {
    if (wanted == 0) return;
    auto widen = [&](auto& usage) {
      if (usage & wanted) usage |= added;
    };
    widen(info_.usage);
    if (auto* wider = chain_.edit<VkBufferUsageFlags2CreateInfoKHR>(
            VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR)) {
      widen(wider->usage);
    }
    warnOfLeftOut(chain_, log);
    info_.pNext = chain_.head();
  }

  const VkBufferCreateInfo& info() const { return info_; }

 private:
  VkBufferCreateInfo info_;
  ChainCopy chain_;
};

}  // namespace underpass::layer
