#pragma once

#include "layer/services/prepass/raster_draws.h"

namespace underpass::layer {

// The last level of the pre-pass. It runs geometry shaders, captures, clips, outlines and joins
// lines, and hands what is left on to be drawn.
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
  RemakeJob remake(const Piece& piece, const Primitives& source, uint32_t parts, Primitives& made);
  Primitives outline(const Piece& piece, const Primitives& source, const Outlining& outlining);
  Primitives clip(const Piece& piece, const Primitives& source);
  Primitives join(const Primitives& source);
  // Takes memory for the list that the job makes of loose indices.
  Primitives compact(Batch<CompactJob>& batch, CompactJob job, Primitives made);

  Rounds& rounds_;
  CommandBuffer& buffer_ = rounds_.buffer;
  Scratch scratch_;
  bool isEmpty_ = true;
  Rounds::ShaderJobs geometry_;
  Batch<RemakeJob> clips_, joins_;
  Batch<CompactJob> ofGeometry_, ofClips_, ofJoins_;
  std::map<uint32_t, Batch<OutlineJob>> outlines_;  // By the kernel's constant.
  RasterDraws draws_{rounds_, scratch_};
};

// The most that it takes for one of the primitives that it gets.
uint64_t bytesForPrimitive(const PrepassPlan& plan);

}  // namespace underpass::layer
