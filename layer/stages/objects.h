#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "layer/draw/gpu_buffer.h"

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

struct SetLayout {
  uint32_t dynamicOffsets = 0;
  uint64_t signature = 0;  // Equal for layouts that are defined alike.
  // What a compute shader sees of each kind of descriptor that has a limit.
  std::array<uint64_t, 5> inCompute{};
};

// Held commands name it, so the driver's lives as long as this.
struct PipelineLayout {
  std::vector<SetLayout> sets;
  VkPipelineLayout forKernels = VK_NULL_HANDLE;  // The same sets, and our push constants.
  const char* exceededLimit = nullptr;           // If it has one, there is no such layout.
  Cleanup own;
  Cleanup ofKernels;
};

enum class Descriptors { Images, Buffers, TexelBuffers, Chained };
Descriptors descriptorsOf(VkDescriptorType type);

struct PushTemplate {
  VkPipelineBindPoint bindPoint;
  std::vector<VkDescriptorUpdateTemplateEntry> entries;
};

// How far a dependency that ends before the rasterizer rests on what the pass writes.
enum class Reliance : uint8_t { None, Possible, Stated };
Reliance relianceOf(VkFlags64 srcAccess, VkFlags64 dstStages);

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

  VkDeviceAddress addressOf(uint32_t query) const {
    return additions->address() + query * kBytesEach;
  }
};

}  // namespace underpass::layer::stages
