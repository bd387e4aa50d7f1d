#pragma once

#include "tools/selftest/canvas.h"

namespace underpass::tools::selftest {

struct Case {
  const char* feature;  // As `underpass doctor` names it.
  std::vector<const char*> needs;
  void (*draw)(Canvas& canvas);
  Shapes (*reference)();
  uint32_t layers = 1;
};

std::vector<Case> stageCases();
std::vector<Case> drawCases();
std::vector<Case> resourceCases();

// Six vertices make a tile, which shows its own number.
inline constexpr char kTileVertex[] = R"(
  void main() {
    gl_Position = tileCorner(gl_VertexIndex / 6, gl_VertexIndex);
    colour = shade(gl_VertexIndex / 6);
  })";

// number(i) for each tile.
template <class Number>
std::vector<uint32_t> numbersBy(Number number, uint32_t count = kTiles) {
  std::vector<uint32_t> numbers(count);
  for (uint32_t i = 0; i < count; ++i) numbers[i] = number(i);
  return numbers;
}

// The tiles for which `isShown` holds, each with its own number.
template <class IsShown>
Shapes tilesWhere(IsShown isShown) {
  Shapes shapes;
  for (uint32_t tile = 0; tile < kTiles; ++tile) {
    if (isShown(tile)) shapes.addTile(tile, tile);
  }
  return shapes;
}

inline Shapes allTiles() {
  return tilesWhere([](uint32_t) { return true; });
}

// Shows what the GPU has written.
inline void showWords(Canvas& canvas, const offscreen::Buffer& buffer, size_t count = kTiles) {
  canvas.draw(tilesOf({static_cast<const uint32_t*>(buffer.data), count}));
}

}  // namespace underpass::tools::selftest
