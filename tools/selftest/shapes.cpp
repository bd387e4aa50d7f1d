#include "tools/selftest/shapes.h"

namespace underpass::tools::selftest {

const char* const kShapesInGlsl = R"(
vec4 shade(uint number) {
  const uint mixed = (number + 1u) * 0x9E3779B1u;
  return vec4(uvec3(mixed >> 24, mixed >> 16, mixed >> 8) & 255u | 32u, 255) / 255;
}
vec2 cellOf(uint tile) { return vec2(tile % 8u, tile / 8u) * 8; }
vec4 at(vec2 pixel) { return vec4(pixel / 32 - 1, 0, 1); }
// The first four are a strip, and all six a list.
vec2 cornerOf(uint corner) { return vec2(0x1Au >> corner % 6u & 1u, 0x2Cu >> corner % 6u & 1u); }
vec4 tileCorner(uint tile, uint corner) { return at(cellOf(tile) + 1 + 6 * cornerOf(corner)); }
)";

Colour shade(uint32_t number) {
  const uint32_t mixed = (number + 1) * 0x9E3779B1;
  auto channel = [&](int shift) { return static_cast<float>((mixed >> shift & 255) | 32) / 255; };
  return {channel(24), channel(16), channel(8), 1};
}

Point cellOf(uint32_t tile) {
  const uint32_t row = tile / 8;
  return {static_cast<float>(tile % 8 * 8), static_cast<float>(row * 8)};
}

void Shapes::add(std::initializer_list<Point> points, Colour colour) {
  for (const auto& [x, y] : points) vertices.push_back({{x / 32 - 1, y / 32 - 1, 0, 1}, colour});
}

void Shapes::addRectangle(Point corner, Point size, Colour colour) {
  const auto [left, top] = corner;
  const float right = left + size[0], bottom = top + size[1];
  add({corner, {right, top}, {left, bottom}, {right, bottom}, {right, top}, {left, bottom}},
      colour);
}

void Shapes::addTile(uint32_t tile, uint32_t number) {
  const auto [x, y] = cellOf(tile);
  addRectangle({x + 1, y + 1}, {6, 6}, shade(number));
}

Shapes tilesOf(std::span<const uint32_t> numbers) {
  Shapes shapes;
  for (uint32_t tile = 0; tile < numbers.size(); ++tile) shapes.addTile(tile, numbers[tile]);
  return shapes;
}

}  // namespace underpass::tools::selftest
