#pragma once

#include <algorithm>
#include <functional>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "layer/draw/gpu_buffer.h"
#include "layer/parts/lifetimes.h"

// What emulated stages need to know of the application's objects.
namespace underpass::layer::stages {

// Runs an action when it goes.
class Cleanup {
 public:
  Cleanup() = default;
  explicit Cleanup(std::function<void()> action) : action_(std::move(action)) {}
  Cleanup(Cleanup&& other) noexcept : action_(std::exchange(other.action_, nullptr)) {}
  Cleanup& operator=(Cleanup&& other) noexcept {
    std::swap(action_, other.action_);
    return *this;
  }
  ~Cleanup() {
    if (action_) action_();
  }

 private:
  std::function<void()> action_;
};

class SetLayout;

// Held commands name it, so the driver's lives as long as this.
struct PipelineLayout {
  std::vector<std::shared_ptr<const SetLayout>> sets;  // A library's may have nulls.
  std::vector<Lifetimes::Hold> holds;  // A dump needs their records for kernels' layouts.
  Cleanup own;
};

struct DescriptorPool {
  bool updatesAfterBind = false;
  // The driver may read a set's layout to copy it, even after the application has destroyed that.
  std::unordered_map<VkDescriptorSet, std::shared_ptr<const SetLayout>> sets;
};

enum class Descriptors { Images, Buffers, TexelBuffers, Chained };
Descriptors descriptorsOf(VkDescriptorType type);

struct UpdateTemplate {
  VkPipelineBindPoint bindPoint;  // If it pushes.
  std::vector<VkDescriptorUpdateTemplateEntry> entries;
};

// How a dependency that ends before the rasterizer rests on what its own pass writes.
struct Reliance {
  enum Degree : uint8_t { kNo, kPossible, kStated };

  Degree onDriver = kNo;   // On shaders and attachments, which the pre-pass comes too early for.
  bool onCapture = false;  // On transform feedback, which the pre-pass can do first.
  bool exposesCapture = false;  // Its vertices, to any other stage.

  void add(Reliance other) {
    onDriver = std::max(onDriver, other.onDriver);
    onCapture |= other.onCapture;
    exposesCapture |= other.exposesCapture;
  }
};

struct RenderPass {
  // What its first stages wait for, from outside.
  VkPipelineStageFlags srcStages = 0;
  VkAccessFlags srcAccess = 0;
  std::vector<Reliance> subpasses;  // On earlier ones.
  bool hasInputAttachments = false;
  bool isMultiview = false;
  // Makes one like it, in which these attachments start in their final layouts.
  std::function<VkRenderPass(const std::vector<bool>&)> makeResumed;
};

// These two are kept only where passes are drawn layer by layer.
struct ImageView {
  VkImageViewCreateInfo info;
  std::optional<VkImageViewUsageCreateInfo> usage;
  bool isOfVolume;
  std::mutex mutex;
  std::vector<VkImageView> layers;
  std::vector<Cleanup> cleanups;
};

struct Framebuffer {
  VkExtent2D size;
  uint32_t layers;
  std::vector<VkImageView> attachments;  // Empty if it is imageless.
};

// Only for the kinds of query that the driver cannot answer alone.
struct QueryPool {
  static constexpr VkDeviceSize kBytesEach = 16;

  // Two values and the availability.
  static constexpr VkDeviceSize kResultBytes = 24;

  VkQueryType type;
  uint32_t count;
  // Two 64-bit counts for each query, and then room for the driver's results on their way.
  std::unique_ptr<GpuBuffer> additions;
  // For queries of primitives: a spare one for each. See CommandBuffer::withheldQueries.
  VkQueryPool spares = VK_NULL_HANDLE;
  Cleanup ofSpares;

  uint32_t values() const { return type == VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT ? 2 : 1; }
  VkDeviceSize resultOffsetOf(uint32_t query) const {
    return count * kBytesEach + query * kResultBytes;
  }
  VkDeviceAddress addressOf(uint32_t query) const {
    return additions->address() + query * kBytesEach;
  }
};

}  // namespace underpass::layer::stages
