#include "examples/common/mesh.h"

#include <algorithm>
#include <numbers>

namespace underpass::examples {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;

// Enough that a section meets its sphere to within a small fraction of a pixel.
constexpr uint32_t kSegments = 160;

// The last column must repeat the first one exactly, or the seam would leak samples.
float turn(float u) { return u == 1 ? 0 : 2 * kPi * u; }

}  // namespace

IndexRange Mesh::addSurface(uint32_t columns, uint32_t rows,
                            const std::function<Vertex(float u, float v)>& surface) {
  const IndexRange range{uint32_t(indices.size()), columns * rows * 6};
  for (uint32_t row = 0; row <= rows; ++row) {
    for (uint32_t column = 0; column <= columns; ++column) {
      const auto here = uint32_t(vertices.size());
      vertices.push_back(surface(float(column) / float(columns), float(row) / float(rows)));
      if (row < rows && column < columns) {
        const uint32_t above = here + columns + 1;
        indices.insert(indices.end(), {here, here + 1, above + 1, here, above + 1, above});
      }
    }
  }
  return range;
}

IndexRange Mesh::addPatches(uint32_t perSide,
                            const std::function<Vertex(float u, float v)>& surface) {
  const auto base = uint32_t(vertices.size());
  const uint32_t first = addSurface(perSide, perSide, surface).first;
  indices.resize(first);
  for (uint32_t patch = 0; patch < perSide * perSide; ++patch) {
    const uint32_t here = base + patch + patch / perSide;
    indices.insert(indices.end(), {here, here + 1, here + perSide + 1, here + perSide + 2});
  }
  return {first, 4 * perSide * perSide};
}

IndexRange Mesh::addSphere(float radius) {
  return addSurface(kSegments, kSegments / 2, [&](float u, float v) {
    const float width = std::sin(kPi * v);
    const Vec3 normal{width * std::sin(turn(u)), -std::cos(kPi * v), width * std::cos(turn(u))};
    return Vertex{normal * radius, normal};
  });
}

IndexRange Mesh::addTrefoil(float tubeRadius) {
  constexpr float kRingRadius = 0.54F;
  constexpr float kCoilRadius = 0.26F;
  constexpr Vec3 kUp{0, 1, 0};
  return addSurface(3 * kSegments, kSegments / 4, [&](float u, float v) {
    const float ring = 2 * turn(u);
    const float coil = 3 * turn(u);
    const Vec3 outward{std::sin(ring), 0, std::cos(ring)};
    const Vec3 offRing = outward * std::cos(coil) + kUp * std::sin(coil);
    const float fromAxis = kRingRadius + kCoilRadius * std::cos(coil);
    const Vec3 tangent = cross(kUp, outward) * (2 * fromAxis) +
                         (kUp * std::cos(coil) - outward * std::sin(coil)) * (3 * kCoilRadius);
    const Vec3 sideways = normalize(cross(offRing, tangent));
    const Vec3 normal = offRing * std::cos(turn(v)) + sideways * std::sin(turn(v));
    return Vertex{outward * kRingRadius + offRing * kCoilRadius + normal * tubeRadius, normal};
  });
}

IndexRange Mesh::addSection(Plane plane, float innerRadius, float outerRadius) {
  const Vec3 normal = plane.normal;
  const Vec3 across =
      normalize(cross(std::abs(normal.y) < 0.9F ? Vec3{0, 1, 0} : Vec3{1, 0, 0}, normal));
  const Vec3 up = cross(normal, across);
  return addSurface(kSegments, 1, [&](float u, float v) {
    const float sphere = std::lerp(outerRadius, innerRadius, v);
    const float radius = std::sqrt(std::max(0.0F, sphere * sphere - plane.offset * plane.offset));
    const Vec3 outward = across * std::cos(turn(u)) + up * std::sin(turn(u));
    return Vertex{outward * radius - normal * plane.offset, normal};
  });
}

IndexRange Mesh::addTriangles(const std::vector<Vec3>& corners) {
  const IndexRange range{uint32_t(indices.size()), uint32_t(corners.size())};
  for (size_t i = 0; i < corners.size(); ++i) {
    const Vec3* triangle = &corners[i - i % 3];
    const Vec3 normal = normalize(cross(triangle[1] - triangle[0], triangle[2] - triangle[0]));
    indices.push_back(uint32_t(vertices.size()));
    vertices.push_back({corners[i], normal});
  }
  return range;
}

}  // namespace underpass::examples
