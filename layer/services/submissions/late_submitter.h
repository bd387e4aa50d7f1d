#pragma once

#include <list>

#include "layer/services/submissions/late_work.h"

namespace underpass::layer {

// Records the late work of one queue's submissions, and submits it among the application's command
// buffers. Only that queue's thread uses it. Its functions throw DriverFailure.
class LateSubmitter : public LateRecording {
 public:
  using Send = std::function<void(std::span<const VkCommandBuffer>, VkFence)>;

  LateSubmitter(Device& device, VkQueue queue, uint32_t family);
  ~LateSubmitter() override;

  void submit(std::span<const VkCommandBuffer> buffers, const Send& send);

  CommandBuffer& buffer() override { return *flights_.back().recordings.back(); }
  VkQueue queue() const override { return queue_; }
  void wait() override;

 private:
  // What one submission holds until the GPU has finished it.
  struct Flight {
    VkFence fence = VK_NULL_HANDLE;
    Cleanup ofFence;
    bool isPending = false;
    std::vector<std::unique_ptr<CommandBuffer>> recordings;
    std::vector<Cleanup> commandBuffers;
  };

  VkCommandBuffer begin();
  void end();
  void send();

  Device& device_;
  VkQueue queue_;
  const uint32_t family_;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  Cleanup ofPool_;
  std::list<Flight> flights_;
  const Send* send_ = nullptr;
  std::vector<VkCommandBuffer> unsent_;
};

}  // namespace underpass::layer
