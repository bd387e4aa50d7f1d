#pragma once

#include "layer/core/command_buffer.h"

// Some work can be recorded only once the host has seen what the GPU has made. The application's
// command buffer is cut at that place, and the work is recorded anew for each submission.
namespace underpass::layer {

// What is active where a secondary is executed.
struct Inherited {
  std::vector<ActiveQuery> queries;
  const Command* predicate = nullptr;
};

// A command buffer of the layer's, on the thread of the queue that it goes to. It has no state.
class LateRecording {
 public:
  virtual ~LateRecording() = default;
  virtual CommandBuffer& buffer() = 0;
  virtual VkQueue queue() const = 0;
  // Submits all that comes before, waits for it, and starts without state again. Uploads stay.
  virtual void wait() = 0;

  Inherited inherited;  // If the work is a secondary's.
};

using LateWork = std::function<void(LateRecording&)>;

struct Cut {
  LateWork work;
  VkCommandBuffer rest;  // The driver's, with the commands up to the next cut.
};

// Outside a render pass, with no query or predicate active. Throws DriverFailure.
void recordAtSubmission(CommandBuffer& buffer, LateWork work);
std::span<const Cut> cutsOf(const CommandBuffer& buffer);
// Whether the layer's kernels cannot stand in this recording itself.
bool mustRecordKernelsLate(const CommandBuffer& buffer);

// Marks a queue or command buffer as the loader marks the application's: the layers below find
// their tables by that.
void adopt(const Device& device, void* handle);
// A primary or secondary that the application knows nothing of. Throws DriverFailure.
VkCommandBuffer beginOwnCommandBuffer(const Device& device, VkCommandPool pool,
                                      VkCommandBufferUsageFlags usage,
                                      const VkCommandBufferInheritanceInfo* inherited);

struct Resubmission {
  bool isUnsafe;  // For shaders that use addresses.
};

// What a recording's cuts need.
struct Cuts {
  std::optional<VkCommandBufferInheritanceInfo> inherited;
  std::optional<VkCommandBufferInheritanceConditionalRenderingInfoEXT> inheritedPredicate;
  std::vector<Cut> all;
};

}  // namespace underpass::layer
