#pragma once

#include "layer/services/prepass/captures.h"
#include "layer/services/prepass/part_player.h"
#include "layer/services/prepass/vertex_saver.h"
#include "layer/services/submissions/late_work.h"

namespace underpass::layer {

// Takes turns between the compute work for a script and the parts of its render pass. As long as
// all fits the heap and depends on nothing in the pass, that is one round.
class Rounds {
 public:
  // `late` is null while the application records.
  Rounds(CommandBuffer& buffer, const Script& script, LateRecording* late);

  // Before work that leaves the heap alone.
  void openCompute();
  // Before a level takes its first piece. Its memory may hold what is still to be drawn.
  void enterCompute(size_t step);
  // Plays the steps before this one, and the raster commands so far.
  void playUpTo(size_t step);
  // Only for late work. Afterwards the host sees what the kernels and transfers have written.
  void waitForGpu();
  // When no level holds a piece. Late work would otherwise hold ever more of the host's memory.
  void recycleUploads(size_t step);
  void finish();

  // Jobs of one of the application's shaders.
  struct ShaderJobs {
    void add(const StoredCommand& draw, const StageJob& job, uint32_t invocations,
             uint32_t groupSize = kGroupSize);

    // Each has draws with the same pipeline and descriptors.
    std::vector<std::pair<const StoredCommand*, Batch<StageJob>>> batches;
  };
  void runShader(spv::ExecutionModel stage, ShaderJobs& jobs);

  std::vector<CountingQuery> queriesOf(const StoredCommand& draw) const;
  void addStatistic(const StoredCommand& draw, VkQueryPipelineStatisticFlags which, uint64_t count);

  CommandBuffer& buffer;
  const Script& script;
  Dispatcher dispatcher{buffer};
  Captures captures{script};
  Additions additions;
  VertexSaver saver{buffer};
  std::vector<RasterCommand> rasters;
  const Inherited inherited;

 private:
  Scope outside() const;

  LateRecording* late_;
  std::vector<CountingQuery> inheritedQueries_;
  PartPlayer player_;
  bool isInCompute_ = false;
};

}  // namespace underpass::layer
