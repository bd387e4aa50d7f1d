#include "tests/support/shapes.h"

#include <sstream>

namespace underpass::test {
namespace {

Vertex vertexOn(const Surface& surface, float x, float y, float w) {
  if (!surface.perspective) w = 1;
  Distances distances;
  distances.fill(1);
  for (size_t i = 0; i < surface.planes.size(); ++i) {
    const Plane& plane = surface.planes[i];
    distances.at(i) = (plane.a * x + plane.b * y + plane.c) / kSize * w;
  }
  return vertexAt(x, y, distances, surface.color, surface.depth, w);
}

}  // namespace

std::vector<Plane> octagon() {
  return {clearCut(1, 1, -33),  clearCut(-1, 0, 55), clearCut(1, -1, 31), clearCut(0, 1, -9),
          clearCut(-1, -1, 95), clearCut(1, 0, -9),  clearCut(-1, 1, 31), clearCut(0, -1, 55)};
}

std::string spelled(const std::vector<Plane>& planes) {
  std::ostringstream text;
  text.precision(12);
  for (const Plane& plane : planes) {
    for (const float number : plane.inClipSpace()) text << (text.tellp() > 0 ? "," : "") << number;
  }
  return text.str();
}

Vertex vertexAt(float x, float y, const Distances& distances, const Vec4& color, float depth,
                float w) {
  return {{(2 * x / kSize - 1) * w, (2 * y / kSize - 1) * w, depth * w, w}, color, distances};
}

std::vector<Vertex> rectangle(const Surface& surface) {
  const Vertex topLeft = vertexOn(surface, 4, 4, 1);
  const Vertex topRight = vertexOn(surface, 60, 4, 4);
  const Vertex bottomLeft = vertexOn(surface, 4, 60, 1);
  const Vertex bottomRight = vertexOn(surface, 60, 60, 4);
  return {topLeft, topRight, bottomLeft, bottomLeft, topRight, bottomRight};
}

std::vector<Vertex> wedge(const Surface& surface) {
  // Off the grid of samples, like the cuts.
  constexpr float kY = 32.0625f;
  return {vertexOn(surface, 4, kY, 1), vertexOn(surface, 60, kY - 28, 2),
          vertexOn(surface, 60, kY, 4)};
}

std::vector<Vertex> cullGrid(int first, int count) {
  constexpr float kCornerX[] = {0.5f, 7.5f, 0.5f};
  constexpr float kCornerY[] = {0.5f, 0.5f, 7.5f};
  std::vector<Vertex> vertices;
  for (int row = 0; row < count; ++row) {
    for (int signs = 0; signs < 8; ++signs) {
      for (int corner = 0; corner < 3; ++corner) {
        Distances distances;
        distances.fill(1);
        distances.at(first + row) = signs >> corner & 1 ? -1.0f : 0.25f;
        vertices.push_back(vertexAt(8 * signs + kCornerX[corner], 8 * row + kCornerY[corner],
                                    distances, kGreen, 0.25f, 1 << corner));
      }
    }
  }
  return vertices;
}

std::vector<Vertex> operator+(std::vector<Vertex> a, const std::vector<Vertex>& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

}  // namespace underpass::test
