#include "layer/services/prepass/capture_readers.h"

#include "ir/error.h"

namespace underpass::layer {

void CaptureReaders::noteDriversDraw(const Command& draw) {
  read_.merge(exposed_);
  exposed_.clear();
  if (const auto* it = draw.tryAs<cmd::DrawIndirectByteCountEXT>()) {
    read_.emplace(it->counterBuffer, it->counterBufferOffset);
  }
}

void CaptureReaders::overwrite(const Place& place) const {
  if (!read_.contains(place)) return;
  ir::unsupported(
      "transform feedback that runs in compute overwrites what a native draw of its own render "
      "pass reads");
}

// One that resumes only appends.
void CaptureReaders::begin(const cmd::BeginTransformFeedbackEXT& command,
                           std::span<const BoundBuffer> targets) {
  for (uint32_t i = 0; i < targets.size(); ++i) {
    if (targets[i].buffer == VK_NULL_HANDLE) continue;
    const uint32_t counter = i - command.firstCounterBuffer;
    const bool resumes = command.pCounterBuffers && counter < command.counterBufferCount &&
                         command.pCounterBuffers[counter] != VK_NULL_HANDLE;
    if (!resumes) overwrite({targets[i].buffer, targets[i].offset});
    captured_.emplace(targets[i].buffer, targets[i].offset);
  }
}

void CaptureReaders::end(const cmd::EndTransformFeedbackEXT& command) {
  for (uint32_t i = 0; command.pCounterBuffers && i < command.counterBufferCount; ++i) {
    overwrite({command.pCounterBuffers[i],
               command.pCounterBufferOffsets ? command.pCounterBufferOffsets[i] : 0});
  }
}

}  // namespace underpass::layer
