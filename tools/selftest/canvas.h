#pragma once

#include <cstring>
#include <memory>

#include "common/vk/registry.h"
#include "tools/offscreen/image.h"
#include "tools/selftest/recipe.h"
#include "tools/selftest/shapes.h"

namespace underpass::tools::selftest {

using offscreen::Recorder;

// The GPU cannot run a case.
struct Lacks {
  std::string name;
};

// A black picture, on a device of its own, under the layers that the environment enables.
class Canvas {
 public:
  // `needs` are features and extensions. Several layers show one below the other. Throws Lacks.
  Canvas(uint32_t gpu, std::span<const char* const> needs, uint32_t layers);

  template <class T>
  offscreen::Buffer upload(VkBufferUsageFlags usage, const std::vector<T>& items) {
    const offscreen::Buffer buffer = device.createBuffer(usage, items.size() * sizeof(T));
    std::memcpy(buffer.data, items.data(), items.size() * sizeof(T));
    return buffer;
  }
  // Of four by four texels.
  VkImageView texture(VkFormat format, const std::vector<uint32_t>& words);

  // Vertex and fragment shaders have these at bindings 0, 1 and 2.
  void setUniforms(const VkDescriptorBufferInfo& range) const;
  void setStorage(const VkDescriptorBufferInfo& range) const;
  void setTexture(VkImageView view) const;

  VkPipeline pipeline(const Recipe& recipe) {
    return createPipeline(device, recipe, layout_, renderPass_);
  }
  // These wait, and leave all that they write visible to the host and to later commands.
  void run(const Recorder& commands);
  void pass(VkPipeline pipeline, const Recorder& draws, VkBuffer vertices = VK_NULL_HANDLE);
  void draw(const Recipe& recipe, uint32_t vertices);
  void draw(const Shapes& shapes, Recipe recipe = plainRecipe());

  offscreen::Image read();

 private:
  void createTarget();
  void createDescriptors();
  void write(uint32_t binding, const VkDescriptorBufferInfo* buffer,
             const VkDescriptorImageInfo* image) const;

  std::shared_ptr<VkInstance_T> instance_;

 public:
  offscreen::Device device;
  const DeviceDispatch vk;

 private:
  const uint32_t layers_;
  const VkExtent2D extent_{kSide, kSide / layers_};
  VkImage image_{};
  VkRenderPass renderPass_{};
  VkFramebuffer framebuffer_{};
  VkSampler sampler_{};
  VkDescriptorSet set_{};
  VkPipelineLayout layout_{};
};

}  // namespace underpass::tools::selftest
