#pragma once

#include "layer/services/prepass/heap.h"
#include "layer/services/prepass/rounds.h"

namespace underpass::layer {

// The last level of the pre-pass. It runs geometry shaders, captures, clips and joins lines, and
// lists the raster shader's draws.
class PrimitiveLevel {
 public:
  PrimitiveLevel(Rounds& rounds, Heap& heap, const Scratch& below)
      : rounds_(rounds), scratch_(heap, &below, true) {}

  void add(const Piece& piece);
  void flush();

 private:
  void addPart(const Piece& piece, const Primitives& source);
  std::vector<Primitives> emit(const Piece& piece, const Primitives& source);
  void count(const StoredCommand& draw, std::span<const Primitives> streams);
  Primitives clip(const Piece& piece, const Primitives& source);
  Primitives join(const Primitives& source);
  // Takes memory for the list that the job makes of loose indices.
  Primitives compact(Batch<CompactJob>& batch, CompactJob job, Primitives made);
  Address totalOf(const Primitives& primitives) const;
  void draw(const Piece& piece, const Primitives& primitives);

  Rounds& rounds_;
  CommandBuffer& buffer_ = rounds_.buffer;
  Scratch scratch_;
  bool isEmpty_ = true;
  Rounds::ShaderJobs geometry_;
  Batch<RemakeJob> clips_, joins_;
  Batch<CompactJob> ofGeometry_, ofClips_, ofJoins_;
  std::vector<RasterCommand> rasters_;
};

// The most that it takes for one of the primitives that it gets.
uint64_t bytesForPrimitive(const PrepassPlan& plan);

}  // namespace underpass::layer
