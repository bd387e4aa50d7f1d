#pragma once

#include <deque>

#include "layer/services/prepass/emulated_stages.h"
#include "layer/services/prepass/layer_views.h"
#include "layer/services/prepass/rasterization.h"
#include "layer/services/prepass/topology.h"
#include "layer/services/queries/queries.h"

namespace underpass::layer {

struct CountingQuery {
  std::shared_ptr<const QueryPool> pool;
  uint32_t query;
  uint32_t stream;
};

// Those that count primitives or statistics, which kernels must add to.
std::vector<CountingQuery> countingAmong(const Device& device,
                                         std::span<const ActiveQuery> queries);

// The commands of an indirect draw.
struct IndirectDraws {
  BoundBuffer commands;  // Or a byte count.
  uint32_t most = 0;
  uint32_t stride = 0;
  BoundBuffer count;  // If it has one.
  const cmd::DrawIndirectByteCountEXT* ofBytes = nullptr;
};

// A draw command whose vertices the pre-pass stores, with all that it needs of the state.
struct StoredCommand {
  const EmulatedStages& stages;
  const Command& command;
  Topology topology;
  Assembly assembly;  // All that its parameters do not say.
  Address sources;
  std::optional<IndirectDraws> indirect;
  std::optional<BoundBuffer> restartingIndices;
  const VkConditionalRenderingBeginInfoEXT* predicate = nullptr;
  BoundSets sets;
  uint32_t rasterStream = 0;                   // Or kNone.
  std::optional<Rasterization> rasterization;  // If the plan has sort keys.
  uint32_t viewMask = 1;                       // Those for which it runs.
  uint32_t viewsOfRun = 1;                     // Queries count each run for so many.
  std::vector<CountingQuery> queries;
  std::optional<Tally> tally;  // If it is captured.
  Address captures = 0;
  uint32_t captureCount = 0;
  DrawObserver* observer = nullptr;
  bool savesVertices = false;

  const PrepassPlan& plan() const { return stages.plan; }
};

// One of these three.
struct Step {
  const Command* command = nullptr;
  const StoredCommand* stored = nullptr;
  const Tally* captureMark = nullptr;  // Where transform feedback in compute begins or ends.
  bool sortsLayers = false;
};

// Steps whose compute work needs nothing of each other, and so can run before all of them.
struct Stretch {
  size_t firstStep;
  Batch<RewriteJob> rewrites;
  Batch<GateJob> gates;
};

// A render pass, with what the layer must add to it. It points into the recording that it is from.
struct Script {
  uint32_t viewMaskOf(uint32_t subpass) const;

  std::vector<const Command*> initialState;
  const Command* predicate = nullptr;  // These two began before the pass.
  std::vector<ActiveQuery> queries;
  std::shared_ptr<const RenderPass> renderPass;  // Null for dynamic rendering.
  uint32_t layers = 1;                           // That it is played for, one by one.

  std::vector<Step> steps;         // The first begins the pass, and the last ends it.
  std::vector<Stretch> stretches;  // None if nothing runs in compute.
  std::deque<StoredCommand> stored;
  std::deque<Tally> captureMarks;
  Address captureOffsets = 0;

  Scope awaited{};         // What the pass's own dependencies make its first stages wait for.
  Scope otherReaders{};    // The stages whose work the kernels do besides the shaders'.
  bool needsHost = false;  // It cannot be recorded before it is submitted.
};

// Null for dynamic rendering.
const VkRenderPassBeginInfo* beginInfoOf(const Command& begin);
bool startsSubpass(const Command& command);

}  // namespace underpass::layer
