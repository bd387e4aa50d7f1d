#pragma once

#include "layer/core/command_buffer.h"

namespace underpass::layer {

bool endsPass(const Command& command);

// Forwards the commands outside render passes at once. Those inside one wait for its end, when all
// that must run before it is known. A service that has such work derives from this.
class PassHolder : public CommandBuffer::Holder {
 public:
  PassHolder(CommandBuffer& buffer, VkCommandBufferBeginInfo& info);

  void take(Command& command) final;
  void end() final;

 protected:
  // Returns whether it has taken over a command outside a pass.
  virtual bool withholds(const Command& command) = 0;
  // Whether it gives its pass work, whatever the pipeline.
  virtual bool bringsWork(const Command& command) const = 0;
  // Gives the driver the whole of a pass that may have work, with its secondaries inline. It leaves
  // the command buffer's state at the end of the pass.
  virtual void playPass(const Command& begin) = 0;

  CommandBuffer& buffer_;

 private:
  void append(Command& command);
  void note(const Command& command);
  bool joinsParts(Command& command);
  void endSuspendedPass();
  void finishPass();

  const bool continuesPass_;
  bool isInPass_;
  bool programHasWork_ = false;  // The one that is bound.
  bool passHasWork_ = false;
  VkRenderingInfo* rendering_ = nullptr;  // Of this pass, if it is dynamic.
  Command* suspension_ = nullptr;  // The end of a part, until it is known whether the next is here.
  bool remapsAttachments_ = false;  // In this pass.
};

}  // namespace underpass::layer
