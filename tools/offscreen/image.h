#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace underpass::offscreen {

struct Image {
  using Pixel = std::array<uint8_t, 4>;  // sRGB and alpha.

  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<Pixel> pixels;  // Rows from the top.
};

// Each takes images whose sizes fit.
Image sideBySide(const Image& left, const Image& right);
Image stacked(Image upper, const Image& lower);
// White where some channel differs by more than `tolerance`, and black elsewhere.
Image differences(const Image& a, const Image& b, int tolerance);
size_t countDifferences(const Image& a, const Image& b, int tolerance);

std::vector<uint8_t> pngOf(const Image& image);
void writePng(const Image& image, const std::string& path);

}  // namespace underpass::offscreen
