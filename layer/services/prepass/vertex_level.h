#pragma once

#include "layer/services/prepass/patch_level.h"

namespace underpass::layer {

// The first level of the pre-pass. It cuts draws into pieces that fit, and runs vertex and control
// shaders.
class VertexLevel {
 public:
  VertexLevel(Rounds& rounds, Heap& heap)
      : rounds_(rounds), scratch_(heap, nullptr, false), next_(rounds, heap, scratch_) {}

  // One draw of the command at this step. `indices` are its own if they restart.
  void add(size_t step, const DirectDraw& draw, uint32_t number, std::span<const uint32_t> indices);
  void flush();

 private:
  // These take a piece that says only what is the same for the whole draw.
  void addRuns(Piece piece, const DirectDraw& draw);
  void addMeshes(Piece piece, const DirectDraw& draw, std::span<const uint32_t> indices);
  // As many instances as fit, of which there is at least one.
  void fitInstances(Piece& piece, uint32_t left);
  uint64_t room(uint64_t least, uint64_t liked);
  uint64_t mostInOnePiece() const;
  void keep(Piece piece);

  Rounds& rounds_;
  Scratch scratch_;
  PatchLevel next_;
  std::vector<Piece> pieces_;
  Rounds::ShaderJobs vertex_, control_;
};

// What it takes for so many vertices and primitives.
uint64_t bytesForVertices(const PrepassPlan& plan, uint64_t vertices, uint64_t primitives);

}  // namespace underpass::layer
