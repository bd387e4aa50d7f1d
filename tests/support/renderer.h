#pragma once

#include "tests/support/pipeline.h"

namespace underpass::test {

// Builds a scene's pipelines once, destroying each module as soon as Vulkan allows, and draws it
// any number of times.
class Renderer {
 public:
  Renderer(Device& device, const Scene& scene);

  // `edit` sees a copy of each vertex first.
  Picture draw(const std::function<void(Vertex&)>& edit = {});

 private:
  void createDescriptors();
  void clearImages(VkCommandBuffer commands) const;
  void setDynamicState(VkCommandBuffer commands, const Draw& draw) const;
  void recordDraw(VkCommandBuffer commands, size_t index, const std::function<void(Vertex&)>& edit);
  void recordPass(VkCommandBuffer commands, const std::function<void(Vertex&)>& edit);
  void beginPass(VkCommandBuffer commands) const;
  bool usesShaderObjects() const { return scene_.route >= Route::Objects; }
  bool counts() const { return !scene_.secondaries && !scene_.viewMask; }
  void bindSet(VkCommandBuffer commands, VkPipelineBindPoint point) const;

  Scene scene_;
  Objects objects_;
  Target target_;
  Image color_, depth_, texture_;
  Buffer storage_, samples_, captured_;
  VkFramebuffer framebuffer_{};
  VkDescriptorSet set_{};
  VkQueryPool occlusion_{};
  VkPipeline readBack_{};
  std::vector<std::function<void(VkCommandBuffer)>> binders_;  // One for each draw.
  std::vector<ReceivedPipeline> received_;
};

inline Picture render(Device& device, const Scene& scene) { return Renderer(device, scene).draw(); }

}  // namespace underpass::test
