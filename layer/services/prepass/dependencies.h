#pragma once

#include "layer/services/compute/compute.h"

namespace underpass::layer {

// How a dependency that ends before the rasterizer rests on what its own pass writes.
struct SelfDependency {
  enum Degree : uint8_t { kNo, kPossible, kStated };

  Degree onDriver = kNo;   // On shaders and attachments, which the pre-pass comes too early for.
  bool onCapture = false;  // On transform feedback, which the pre-pass can do first.
  bool exposesCapture = false;  // Its vertices, to any other stage.

  void add(SelfDependency other) {
    onDriver = std::max(onDriver, other.onDriver);
    onCapture |= other.onCapture;
    exposesCapture |= other.exposesCapture;
  }
};

// Nothing, unless it is a pipeline barrier.
SelfDependency selfDependencyOf(const Command& command);

struct SubpassDependencies {
  explicit SubpassDependencies(const RenderPass& pass);

  Scope external{};                       // What its first stages wait for.
  std::vector<SelfDependency> subpasses;  // On earlier ones.
};

}  // namespace underpass::layer
