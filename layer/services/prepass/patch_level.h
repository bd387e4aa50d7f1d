#pragma once

#include "layer/services/prepass/primitive_level.h"

namespace underpass::layer {

// The middle level of the pre-pass. It tessellates patches and runs evaluation shaders. Other
// pieces only keep their order in it.
class PatchLevel {
 public:
  PatchLevel(Rounds& rounds, Heap& heap, const Scratch& below)
      : rounds_(rounds), scratch_(heap, &below, false), next_(rounds, heap, scratch_) {}

  void add(const Piece& piece);
  void flush();

 private:
  void keep(const Piece& piece);
  // `rows` are those of the patches from `first` on, with one after the last.
  void addPatches(Piece piece, uint32_t first, const std::vector<PatchRow>& rows);

  Rounds& rounds_;
  Scratch scratch_;
  PrimitiveLevel next_;
  std::vector<Piece> pieces_;
  std::map<uint32_t, Batch<TessellatorJob>> tessellators_;  // By the kernel's constant.
  Rounds::ShaderJobs evaluation_;
};

inline constexpr size_t kLevelBytes = 32;  // Of each patch.

}  // namespace underpass::layer
