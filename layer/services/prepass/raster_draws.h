#pragma once

#include "layer/services/prepass/heap.h"
#include "layer/services/prepass/piece.h"
#include "layer/services/prepass/rounds.h"

namespace underpass::layer {

// Lists the commands that draw what the pre-pass has stored. Where primitives differ in their
// viewport or stencil state, it sorts them into draws that keep their order wherever they can meet.
class RasterDraws {
 public:
  RasterDraws(Rounds& rounds, Scratch& scratch) : rounds_(rounds), scratch_(scratch) {}

  // If the host orders them, it also joins their lines.
  void add(const Piece& piece, const Primitives& primitives);
  // After the kernels that make the primitives. It may wait for the GPU.
  void sort();
  std::vector<RasterCommand> take();

 private:
  struct Drawn {
    Piece piece;
    Primitives primitives;
    std::vector<BufferPlace> totals;  // Of each group, if a kernel sorts them.
    const std::byte* listed = nullptr;
  };

  void listCommands(const Drawn& drawn);
  void listInHostOrder(const Drawn& drawn);
  void list(const Drawn& drawn, const Command& command);
  void setState(const Drawn& drawn, size_t group);
  void bindIndices(const Drawn& drawn, const BufferPlace& indices);

  Rounds& rounds_;
  CommandBuffer& buffer_ = rounds_.buffer;
  Scratch& scratch_;
  std::vector<Drawn> drawn_;
  Batch<SortJob> sorts_, lists_;
  std::vector<RasterCommand> commands_;
};

}  // namespace underpass::layer
