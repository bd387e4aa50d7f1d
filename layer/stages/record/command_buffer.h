#pragma once

#include "layer/stages/descriptors/set_layout.h"
#include "layer/stages/record/arena.h"
#include "layer/stages/record/shadow.h"
#include "layer/stages/stages.h"

namespace underpass::layer::stages {

// One side of a memory barrier.
struct Scope {
  VkPipelineStageFlags stages;
  VkAccessFlags access;

  constexpr Scope operator|(Scope other) const {
    return {stages | other.stages, access | other.access};
  }
};

inline constexpr Scope kComputeWork{
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
    VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_UNIFORM_READ_BIT};
inline constexpr Scope kTransferWork{VK_PIPELINE_STAGE_TRANSFER_BIT,
                                     VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};
inline constexpr Scope kHostReads{VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT};
inline constexpr Scope kAllWork{VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};

bool endsPass(const Command& command);

// Keeps a list of a command buffer's commands. Those outside render passes go on to the driver at
// once. Those inside one wait for its end, when all that must run before it is known.
class CommandBuffer {
 public:
  static CommandBuffer& of(VkCommandBuffer handle);

  CommandBuffer(Stages& stages, VkCommandBuffer handle, uint32_t family,
                VkCommandBufferLevel level);
  CommandBuffer(const CommandBuffer&) = delete;
  ~CommandBuffer();

  Stages& stages() const { return stages_; }
  VkCommandBuffer handle() const { return handle_; }
  uint32_t family() const { return family_; }
  Arena& arena() { return arena_; }
  const Command* firstCommand() const { return head_.next; }

  VkResult begin(const VkCommandBufferBeginInfo& info);
  VkResult end();
  void take(Command& command);
  // Commands return nothing, so the first failure is logged and kept for vkEndCommandBuffer.
  void failFromException() noexcept;

  // The state after the last command that has gone to the driver.
  Shadow& shadow();
  // Whether the driver can take it. What it cannot is only for draws that run in compute.
  bool isForDriver(const Command& command) const;
  void play(const Command& command) const {
    kindOf(command).play(stages_.driver, handle_, command);
  }
  void barrier(Scope before, Scope after) const;

  // Those of primitives that began outside a render pass. The driver would count raster shaders'
  // draws in them, so it begins one only at its end, and spare ones count for it in each pass.
  const std::vector<ActiveQuery>& withheldQueries() const { return withheld_; }

  // These last until the next recording.
  VkDescriptorSet copyOf(VkDescriptorSet set, KernelSetLayout& layout);
  BufferPlace upload(const void* bytes, size_t size);
  void keep(std::shared_ptr<const void> object) { kept_.push_back(std::move(object)); }
  void keep(Cleanup cleanup) { keep(std::make_shared<Cleanup>(std::move(cleanup))); }

 private:
  void look(Command& command);
  void lookAtPipeline(cmd::BindPipeline& bind);
  const PipelineLayout* keepLayout(VkPipelineLayout handle);
  void append(Command& command);
  void playOutsidePass(const Command& command);
  bool joinsParts(Command& command);
  void endSuspendedPass();
  void finishPass();
  void playFrom(const Command* command) const;

  Stages& stages_;
  VkCommandBuffer handle_;
  uint32_t family_;
  bool isSecondary_;
  Arena arena_;
  std::optional<Scratch> scratch_;
  std::vector<std::shared_ptr<const void>> kept_;
  std::pair<VkPipelineLayout, const PipelineLayout*> lastLayout_{};
  std::map<std::pair<VkDescriptorSet, const KernelSetLayout*>, KernelSetLayout::Copy> copies_;
  std::vector<ActiveQuery> withheld_;
  Command head_{};
  Command* tail_ = &head_;
  Command* beforePass_ = nullptr;         // Null outside a pass.
  VkRenderingInfo* rendering_ = nullptr;  // Of this pass, if it is dynamic.
  Command* suspension_ = nullptr;  // The end of a part, until it is known whether the next is here.
  bool remapsAttachments_ = false;  // In this pass.
  bool continuesPass_ = false;
  bool hasHeldPipeline_ = false;  // The one that is bound.
  bool mayStream_ = false;        // A draw of this pass.
  bool isBorrowed_ = false;       // A raster pipeline was bound since the last pass.
  Shadow shadow_;
  const Command* shadowed_ = &head_;
  VkResult result_ = VK_SUCCESS;
};

// Turns `f(CommandBuffer&, the command's other parameters...)` into the command.
template <auto Function>
struct Recorded;

template <class... Parameters, void (*Function)(CommandBuffer&, Parameters...)>
struct Recorded<Function> {
  static VKAPI_ATTR void VKAPI_CALL call(VkCommandBuffer handle, Parameters... parameters) {
    CommandBuffer& buffer = CommandBuffer::of(handle);
    try {
      Function(buffer, parameters...);
    } catch (...) {
      buffer.failFromException();
    }
  }
};

}  // namespace underpass::layer::stages
