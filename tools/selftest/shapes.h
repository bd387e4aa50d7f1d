#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

// A picture is 64 pixels square, and mostly shows numbers as the colours of 64 tiles. Edges lie
// between pixels, so that any GPU covers the same ones.
namespace underpass::tools::selftest {

inline constexpr uint32_t kSide = 64;
inline constexpr uint32_t kTiles = 64;

using Colour = std::array<float, 4>;
using Point = std::array<float, 2>;  // In pixels.

struct Vertex {
  std::array<float, 4> position;
  Colour colour;
};

// The same in GLSL, as `shade`, `cellOf`, `at` and `tileCorner`.
extern const char* const kShapesInGlsl;
// No two nearby numbers look alike, and none is black.
Colour shade(uint32_t number);
// Where its eight by eight pixels start. The tile is the inner six by six.
Point cellOf(uint32_t tile);

// A reference: what a case must look like, as vertices that need no feature.
struct Shapes {
  void add(std::initializer_list<Point> points, Colour colour);
  void addRectangle(Point corner, Point size, Colour colour);
  void addTile(uint32_t tile, uint32_t number);

  bool areLines = false;
  std::vector<Vertex> vertices;
};

// Tile i shows number i.
Shapes tilesOf(std::span<const uint32_t> numbers);

}  // namespace underpass::tools::selftest
