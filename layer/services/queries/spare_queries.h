#pragma once

#include "layer/services/queries/queries.h"

namespace underpass::layer {

// Counts in the place of one of the application's queries, for one stretch of its commands.
struct SpareQuery {
  // Outside a render pass, since it resets the spare. In multiview each view takes a query.
  static SpareQuery take(CommandBuffer& buffer, const ActiveQuery& query, uint32_t views);

  const Command& begin(CommandBuffer& buffer) const;
  const Command& end(CommandBuffer& buffer) const;

  ActiveQuery own;
  ActiveQuery spare;
  uint32_t views;
  VkQueryPipelineStatisticFlags counted = ~0U;  // The other statistics are left out.
};

// Outside a render pass, with no query active. The work may be kept for each submission.
void runQueryKernels(CommandBuffer& buffer, std::function<void(Dispatcher&)> work);

// These two are for outside a render pass. The first adds what ended spares have counted.
void addSpares(Dispatcher& dispatcher, std::span<const SpareQuery> spares);
// Makes available a query that the driver has not seen, once all has been added to it.
void completeQuery(CommandBuffer& buffer, const ActiveQuery& query, uint32_t views);

// The queries that begin outside a render pass. They may span the layer's own work, so only spares
// count for them, and the driver sees them at their end.
class OpenQueries {
 public:
  static OpenQueries& of(CommandBuffer& buffer) {
    return buffer.recordingData.get<OpenQueries>(buffer);
  }
  explicit OpenQueries(CommandBuffer& buffer) : buffer_(buffer) {}

  // Returns whether it has taken the command from the driver.
  bool take(const Command& command);
  const std::vector<ActiveQuery>& all() const { return open_; }
  // Nothing is counted between these.
  void pause();
  void resume();

 private:
  void start(const ActiveQuery& query);

  CommandBuffer& buffer_;
  std::vector<ActiveQuery> open_;
  std::vector<SpareQuery> running_;
  std::vector<SpareQuery> ended_;
};

}  // namespace underpass::layer
