#pragma once

#include "layer/services/prepass/piece.h"

namespace underpass::layer {

// Reads back what a script's draws hand to the rasterizer, for those whose observers want it.
class VertexSaver {
 public:
  explicit VertexSaver(CommandBuffer& buffer) : buffer_(buffer) {}

  // Before the draw's first piece, since it may have none.
  void open(const StoredCommand& draw);
  void add(const Piece& piece, const Primitives& primitives);
  // After the kernels that make them. If it returns true, wait for the GPU and then collect.
  bool record(Dispatcher& dispatcher);
  void collect();
  // Tells the observers.
  void finish() const;

 private:
  struct Copy {
    SavedVertices& draw;
    BufferPlace total;
    BufferPlace records;
    uint32_t mostPrimitives;
  };

  CommandBuffer& buffer_;
  std::map<const StoredCommand*, SavedVertices> draws_;
  std::vector<Copy> copies_;
  Batch<SaveJob> jobs_;
};

}  // namespace underpass::layer
