#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "layer/draw/vertex_state.h"

namespace underpass::layer {

// The application's shader objects, and the state that their variants depend on.
struct BoundShaders {
  std::map<VkShaderStageFlagBits, uint64_t> handles;  // 0 where it has bound none.
  bool movesSamples = false;
  bool hasVariants = false;  // The driver has others bound in their place.
};

// One recording of a command buffer. It gives each draw the values that its shaders expect.
class Recording {
 public:
  Recording(Device& device, VkCommandBuffer handle);

  VertexState& vertexState() { return vertexState_; }
  BoundShaders& shaders() { return shaders_; }
  // Call this before a pipeline or shaders are bound. Null for those that take no values.
  void feedFrom(std::shared_ptr<const FedPipeline> pipeline);
  void setPlanes(const passes::PlaneTable& planes) { planes_ = planes; }
  void setPatchVertices(uint32_t count) { patchVertices_ = count; }
  // Secondary command buffers leave all of Vulkan's state undefined. The planes stay.
  void afterSecondaries();

  // Whether the draws of a multi-draw must be made one by one.
  bool needsSingleDraws() const;
  // The bases themselves, or their place in an indirect buffer.
  using Bases = std::variant<passes::DrawBases, BufferPlace>;
  // False if the draw must be left out: it is skipped, or recording has failed.
  [[nodiscard]] bool feed(const Bases& bases, uint32_t drawIndex);

  // Commands return nothing, so the first failure is logged and kept for vkEndCommandBuffer.
  void fail(VkResult result, const std::string& message);
  VkResult result() const { return result_; }

 private:
  // The last value that was written, so that equal draws share it.
  template <class T>
  struct Written {
    T value;
    BufferPlace place;
  };

  template <class T>
  const BufferPlace* write(const T& value, Written<T>& last);
  const BufferPlace* writeValues(uint32_t drawIndex);

  const Device& device_;
  Scratch scratch_;
  VertexState vertexState_;
  std::shared_ptr<const FedPipeline> pipeline_;
  BoundShaders shaders_;
  std::optional<passes::PlaneTable> planes_;
  uint32_t patchVertices_ = 0;
  Written<passes::DrawBases> lastBases_;
  Written<passes::DrawValues> lastValues_;
  Written<passes::PlaneTable> lastPlanes_;
  VkResult result_ = VK_SUCCESS;
};

}  // namespace underpass::layer
