#pragma once

#include <map>
#include <memory>

#include "layer/core/draw_state.h"
#include "layer/core/state_commands.h"
#include "layer/vk/arena.h"

namespace underpass::layer {

class Objects;

struct BoundBuffer {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  VkDeviceSize size = VK_WHOLE_SIZE;
  std::optional<VkDeviceSize> stride;  // Of a vertex buffer, if a command has set one.
  bool isBound = false;                // By a command, which may have named no buffer.

  bool operator==(const BoundBuffer&) const = default;
};

// At the graphics bind point: a set with its dynamic offsets, the pushes that make one up, a place
// in a descriptor buffer, or embedded samplers.
struct BoundSet {
  VkDescriptorSet set = VK_NULL_HANDLE;
  std::span<const uint32_t> offsets;
  uint64_t signature = 0;
  std::vector<const cmd::PushDescriptorSet*> pushes;
  const Command* buffers = nullptr;  // The command that has bound them.
  uint32_t bufferIndex = 0;
  VkDeviceSize bufferOffset = 0;
  bool embedsSamplers = false;
};
using BoundSets = std::shared_ptr<const std::vector<BoundSet>>;

struct ActiveQuery {
  VkQueryPool pool;
  uint32_t query;
  uint32_t stream;
  VkQueryControlFlags flags;
  const Command* begin;
};

std::optional<ActiveQuery> queryBegunBy(const Command& command);
// Removes the one that the command ends, if it is there.
std::optional<ActiveQuery> takeEnded(std::vector<ActiveQuery>& queries, const Command& command);

bool setsVertexBindings(const Command& command);

// The state that the application has set in a command buffer, as of some command.
struct BoundState {
  void follow(const Command& command, Arena& arena, const Objects& objects);

  // What secondary command buffers leave undefined.
  struct Bound {
    const cmd::BindPipeline* pipeline = nullptr;  // The graphics one.
    std::map<VkShaderStageFlagBits, VkShaderEXT> shaders;
    DrawState dynamic;
    std::vector<BoundBuffer> vertexBuffers;
    const Command* lastOfVertexInput = nullptr;  // That has changed those, or how they are read.
    BoundBuffer indexBuffer;
    VkIndexType indexType = VK_INDEX_TYPE_UINT16;
    std::vector<BoundBuffer> captureBuffers;
    // Readers may share these, so they are copied before a change.
    std::shared_ptr<std::vector<BoundSet>> sets = std::make_shared<std::vector<BoundSet>>();
    std::vector<std::byte> constants;  // Of the stages before the rasterizer.
    const Command* descriptorBuffers = nullptr;
    StateCommands commands;
  };

  Bound bound;
  const cmd::BeginConditionalRenderingEXT* predicate = nullptr;
  std::vector<ActiveQuery> queries;
  std::map<const void*, const void*> privateState;  // By slot.
};

}  // namespace underpass::layer
