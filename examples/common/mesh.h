#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "examples/common/vector.h"

namespace underpass::examples {

struct Vertex {
  Vec3 position;
  Vec3 normal;
};

struct IndexRange {
  uint32_t first = 0;
  uint32_t count = 0;
};

// The indexed triangles of a whole scene, counter-clockwise from the side that normals point to.
// Each add function returns the range that draws the new shape.
struct Mesh {
  std::vector<Vertex> vertices;
  std::vector<uint32_t> indices;

  // Samples `surface` on a grid over the unit square.
  IndexRange addSurface(uint32_t columns, uint32_t rows,
                        const std::function<Vertex(float u, float v)>& surface);

  // The same with a square grid of patches, each of which lists two corners and then the two above.
  IndexRange addPatches(uint32_t perSide, const std::function<Vertex(float u, float v)>& surface);

  // Centred on the origin.
  IndexRange addSphere(float radius);

  // A closed tube round a (2, 3) torus knot that winds about the y axis, within 0.8 of it.
  IndexRange addTrefoil(float tubeRadius);

  // The section that `plane` cuts through a hollow sphere around the origin.
  IndexRange addSection(Plane plane, float innerRadius, float outerRadius);

  // Flat-shaded; every three corners make one triangle.
  IndexRange addTriangles(const std::vector<Vec3>& corners);
};

}  // namespace underpass::examples
