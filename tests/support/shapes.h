// Geometry for scenes, in pixels.
#pragma once

#include <vector>

#include "tests/support/scene.h"

namespace underpass::test {

constexpr Vec4 kRed = {1, 0, 0, 1};
constexpr Vec4 kGreen = {0, 1, 0, 1};
constexpr Vec4 kOrange = {1, 0.5f, 0.25f, 1};

// The distance (a x + b y + c) / kSize over the picture.
struct Plane {
  float a, b, c;

  Plane operator-() const { return {-a, -b, -c}; }
  // What gives that distance, times w, as its dot product with Position.
  Vec4 inClipSpace() const { return {a / 2, b / 2, 0, (a + b) / 2 + c / kSize}; }
};

// Samples lie on a grid of 1/8 pixel, so with whole a, b and c this passes clear of them all, and
// no rounding can decide a sample. Pictures can then be compared exactly.
constexpr Plane clearCut(int a, int b, int c) {
  return {static_cast<float>(a), static_cast<float>(b), static_cast<float>(c) + 1.0f / 16};
}

constexpr Plane kKeepLeft = clearCut(-1, 0, 33);
constexpr Plane kDiagonal = clearCut(-2, -1, 95);

// Eight cuts, each of which takes its own piece off rectangle().
std::vector<Plane> octagon();

// As the clip_planes setting and --clip-planes take them.
std::string spelled(const std::vector<Plane>& planes);

struct Surface {
  std::vector<Plane> planes;
  Vec4 color = kOrange;
  float depth = 0.5f;
  bool perspective = false;  // Varies w; the cuts stay where they are on screen.
};

Vertex vertexAt(float x, float y, const Distances& distances, const Vec4& color = kOrange,
                float depth = 0.5f, float w = 1);

// Two triangles that leave a margin of four pixels.
std::vector<Vertex> rectangle(const Surface& surface);

// One triangle, of which kKeepLeft keeps a triangle. A native clipper splits any other remainder,
// and shades pixels on the seam once for each part, with only that part's samples.
std::vector<Vertex> wedge(const Surface& surface);

// A row of small triangles for each of `count` distances from `first` on, through every
// combination of signs of that distance. The other distances are positive.
std::vector<Vertex> cullGrid(int first, int count);

std::vector<Vertex> operator+(std::vector<Vertex> a, const std::vector<Vertex>& b);

}  // namespace underpass::test
