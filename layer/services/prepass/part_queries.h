#pragma once

#include "layer/services/queries/spare_queries.h"

namespace underpass::layer {

// Who has made a draw's primitives.
enum class Maker : uint8_t { Driver, Kernels, Outliner };

// Has spares count for the queries that the driver cannot be given as they are: those that span
// several parts or layers, and those that would count a raster shader. Its functions append the
// commands for that, and are called before the part begins.
class PartQueries {
 public:
  explicit PartQueries(CommandBuffer& buffer) : buffer_(buffer) {}

  void start(std::span<const ActiveQuery> active, std::vector<const Command*>& commands,
             bool isExtraLayer);
  void add(const ActiveQuery& query);
  // Returns the query that the command ends, if it is one of these.
  std::optional<ActiveQuery> remove(const Command& command);
  // Before each command that may be counted.
  void count(Maker maker, uint32_t views);
  // Before a subpass ends.
  void stop();

  const std::vector<ActiveQuery>& active() const { return active_; }
  std::vector<SpareQuery> takeEnded() { return std::exchange(ended_, {}); }

 private:
  template <class Test>
  void stopIf(Test test);

  CommandBuffer& buffer_;
  std::vector<const Command*>* commands_ = nullptr;
  bool isExtraLayer_ = false;
  std::vector<ActiveQuery> active_;
  std::vector<SpareQuery> running_;
  std::vector<SpareQuery> ended_;
  std::optional<Maker> maker_;  // Of what the spares count.
};

}  // namespace underpass::layer
