#pragma once

#include "tools/offscreen/device.h"
#include "tools/offscreen/image.h"

namespace underpass::examples {

using namespace offscreen;

// An off-screen sRGB colour buffer with depth, multisampled or not.
class Target {
 public:
  Target(Device& device, VkExtent2D extent, VkSampleCountFlagBits samples);

  VkExtent2D extent() const { return extent_; }
  VkSampleCountFlagBits samples() const { return samples_; }
  VkRenderPass renderPass() const { return renderPass_; }

  // Clears, and runs `record` inside the render pass.
  void recordPass(VkCommandBuffer commands, VkClearColorValue background,
                  const Recorder& record) const;
  // Submits such a pass and waits.
  void draw(VkClearColorValue background, const Recorder& record);

  // What the last draw left.
  Image read();

 private:
  Device& device_;
  VkExtent2D extent_;
  VkSampleCountFlagBits samples_;
  VkRenderPass renderPass_;
  VkFramebuffer framebuffer_;
  VkImage result_;
  Buffer readback_;
};

}  // namespace underpass::examples
