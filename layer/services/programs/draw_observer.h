#pragma once

#include <cstdint>
#include <vector>

namespace underpass::passes::prepass {
struct PrepassPlan;
}

namespace underpass::layer {

struct Draw;

// What one draw command has handed to the rasterizer.
struct SavedVertices {
  static constexpr uint32_t kMostVertices = 4096;

  const passes::prepass::PrepassPlan& plan;
  uint32_t number;              // As the observer gave it.
  uint64_t primitives = 0;      // All, saved or not.
  std::vector<uint32_t> words;  // The record of each corner of the first primitives.
};

// Is told of the draws of one program. Any thread may call it.
class DrawObserver {
 public:
  virtual ~DrawObserver() = default;
  virtual void recorded(const Draw& draw) = 0;
  // The scratch memory ran out at one of its draws, so the render pass was split.
  virtual void tookRound() = 0;

  virtual bool wantsVertices() const = 0;
  // Numbers a draw that is about to run, from 1. It is 0 if its vertices are not wanted any more.
  virtual uint32_t numberSavedDraw() = 0;
  virtual void save(const SavedVertices& vertices) = 0;
};

}  // namespace underpass::layer
