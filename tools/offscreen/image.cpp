#include "tools/offscreen/image.h"

#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

namespace underpass::offscreen {
namespace {

constexpr Image::Pixel kBlack{0, 0, 0, 255};
constexpr Image::Pixel kWhite{255, 255, 255, 255};

png_image headerOf(const Image& image) {
  return {.version = PNG_IMAGE_VERSION,
          .width = image.width,
          .height = image.height,
          .format = PNG_FORMAT_RGBA};
}

}  // namespace

Image sideBySide(const Image& left, const Image& right) {
  Image both{left.width + right.width, left.height};
  for (size_t row = 0; row < both.height; ++row) {
    for (const Image* half : {&left, &right}) {
      const Image::Pixel* start = half->pixels.data() + row * half->width;
      both.pixels.insert(both.pixels.end(), start, start + half->width);
    }
  }
  return both;
}

Image stacked(Image upper, const Image& lower) {
  upper.height += lower.height;
  upper.pixels.insert(upper.pixels.end(), lower.pixels.begin(), lower.pixels.end());
  return upper;
}

Image differences(const Image& a, const Image& b, int tolerance) {
  const auto close = [&](int x, int y) { return std::abs(x - y) <= tolerance; };
  Image marks{a.width, a.height};
  for (size_t i = 0; i < a.pixels.size(); ++i) {
    marks.pixels.push_back(std::ranges::equal(a.pixels[i], b.pixels[i], close) ? kBlack : kWhite);
  }
  return marks;
}

size_t countDifferences(const Image& a, const Image& b, int tolerance) {
  return std::ranges::count(differences(a, b, tolerance).pixels, kWhite);
}

std::vector<uint8_t> pngOf(const Image& image) {
  png_image png = headerOf(image);
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::vector<uint8_t> bytes(size);
  if (!png_image_write_to_memory(&png, bytes.data(), &size, 0, image.pixels.data(), 0, nullptr)) {
    throw std::runtime_error(fmt::format("cannot make a PNG: {}", png.message));
  }
  bytes.resize(size);
  return bytes;
}

void writePng(const Image& image, const std::string& path) {
  png_image png = headerOf(image);
  if (!png_image_write_to_file(&png, path.c_str(), 0, image.pixels.data(), 0, nullptr)) {
    throw std::runtime_error(fmt::format("cannot write {}: {}", path, png.message));
  }
}

}  // namespace underpass::offscreen
