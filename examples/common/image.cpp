#include "examples/common/image.h"

#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

namespace underpass::examples {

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

size_t countDifferences(const Image& a, const Image& b, int tolerance) {
  const auto close = [&](int x, int y) { return std::abs(x - y) <= tolerance; };
  size_t count = 0;
  for (size_t i = 0; i < a.pixels.size(); ++i) {
    count += !std::ranges::equal(a.pixels[i], b.pixels[i], close);
  }
  return count;
}

void writePng(const Image& image, const std::string& path) {
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = image.width,
                .height = image.height,
                .format = PNG_FORMAT_RGBA};
  if (!png_image_write_to_file(&png, path.c_str(), 0, image.pixels.data(), 0, nullptr)) {
    throw std::runtime_error(fmt::format("cannot write {}: {}", path, png.message));
  }
}

}  // namespace underpass::examples
