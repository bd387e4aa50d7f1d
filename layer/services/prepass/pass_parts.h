#pragma once

#include "layer/services/prepass/script.h"

// Begins a render pass, or one of the parts that it is split into.
namespace underpass::layer {

// A part that is followed by another stores all its attachments, and that one loads them. A part of
// a render pass object goes through all its subpasses, and is empty in those of the other parts.
struct PassPart {
  std::optional<uint32_t> resumesIn;  // These two are subpasses.
  std::optional<uint32_t> suspendsIn;
  uint32_t layer = 0;  // If the script has several.
};

// Outside a render pass. Throws DriverFailure.
const Command& makeBegin(CommandBuffer& buffer, const Script& script, const PassPart& part);

// The layers of a pass's framebuffer.
uint32_t layersOf(const Device& device, const Command& begin);
// Whether a shader of that subpass could sample an attachment that has had another layout since the
// pass was split in `from`, or began.
bool changesSampledLayout(const RenderPass& pass, std::optional<uint32_t> from, uint32_t subpass);

}  // namespace underpass::layer
