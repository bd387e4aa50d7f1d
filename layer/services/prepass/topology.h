#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <span>
#include <vector>

namespace underpass::layer {

// How a draw's indices make primitives.
struct Topology {
  // `corners`: those that a primitive is to have. Throws ir::Error.
  Topology(VkPrimitiveTopology topology, uint32_t patchVertices, uint32_t corners,
           bool provokesLast);

  uint32_t primitivesIn(uint32_t vertices) const {
    return vertices < firstRun ? 0 : (vertices - firstRun) / step + 1;
  }
  // As the shaders work it out. `primitives` is the number in the strip.
  uint32_t positionOf(uint32_t primitive, uint32_t primitives, uint32_t corner) const;

  uint32_t corners;
  uint32_t firstRun;  // The vertices of a strip's first primitive,
  uint32_t step;      // and those that each further one adds.
  uint32_t evenCorners = 0;
  uint32_t oddCorners = 0;
  bool isPatch;
  bool isFan;
  bool reachesBack;  // It is a strip whose triangles see their neighbours.
};

// Primitives that the host has assembled, since their indices restart.
struct Mesh {
  uint32_t firstPrimitive = 0;
  uint32_t primitives = 0;
  std::vector<uint32_t> indices;  // Of its vertices.
  std::vector<uint32_t> corners;  // Places among those.
};

class MeshAssembler {
 public:
  MeshAssembler(const Topology& topology, std::span<const uint32_t> indices, uint32_t restart)
      : topology_(topology), rest_(indices), restart_(restart) {}

  // It has a primitive, unless none is left.
  Mesh next(uint32_t mostVertices);
  bool hasMore();

 private:
  const Topology& topology_;
  std::span<const uint32_t> strip_, rest_;
  uint32_t restart_;
  uint32_t inStrip_ = 0;  // These two count the primitives that are done.
  uint32_t inAll_ = 0;
};

}  // namespace underpass::layer
