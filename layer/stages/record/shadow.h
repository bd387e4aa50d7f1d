#pragma once

#include "layer/stages/commands.h"
#include "layer/stages/pipelines.h"
#include "layer/stages/record/state_log.h"

namespace underpass::layer::stages {

struct BoundBuffer {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
  VkDeviceSize size = VK_WHOLE_SIZE;
};

// At the graphics bind point: a set with its dynamic offsets, or the pushes that make one up.
struct BoundSet {
  VkDescriptorSet set = VK_NULL_HANDLE;
  std::span<const uint32_t> offsets;
  uint64_t signature = 0;
  std::vector<const cmd::PushDescriptorSetKHR*> pushes;
};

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

void followDrawState(DrawState& state, const Command& command);

// The state that the application has set, as of some command.
struct Shadow {
  void follow(const Command& command);

  // What secondary command buffers leave undefined.
  struct Bound {
    StateLog log;
    const cmd::BindPipeline* pipeline = nullptr;
    DrawState dynamic;
    const cmd::SetVertexInputEXT* vertexInput = nullptr;
    std::vector<BoundBuffer> vertexBuffers;
    std::vector<VkDeviceSize> strides;
    BoundBuffer indexBuffer;
    VkIndexType indexType = VK_INDEX_TYPE_UINT16;
    std::vector<BoundBuffer> captureBuffers;
    // Jobs share these, so they are copied before a change.
    std::shared_ptr<std::vector<BoundSet>> sets = std::make_shared<std::vector<BoundSet>>();
    std::vector<std::byte> constants;

    const HeldPipeline* held() const {
      return pipeline ? static_cast<const HeldPipeline*>(pipeline->object) : nullptr;
    }
  };

  Bound bound;
  const cmd::BeginConditionalRenderingEXT* predicate = nullptr;
  std::vector<ActiveQuery> queries;
};

}  // namespace underpass::layer::stages
