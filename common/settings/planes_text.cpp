#include "common/settings/planes_text.h"

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "common/text.h"

namespace underpass {
namespace {

using passes::ClipVertex;
using passes::Plane;

constexpr std::string_view kSeparators = ",; \t\r\n";

std::errc parseWhole(std::string_view text, uint32_t& value, int base = 10) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  return end == text.data() + text.size() ? error : std::errc::invalid_argument;
}

// The NDK's libc++ has no from_chars for floating-point numbers.
float parseCoefficient(std::string_view text) {
  static const locale_t kPlainLocale = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string terminated(text);
  char* end = nullptr;
  // A double, so that a number too small for a float becomes 0.
  const double value = strtod_l(terminated.c_str(), &end, kPlainLocale);
  if (end != terminated.c_str() + text.size() || text.find_first_of("xX\f\v") != text.npos) {
    ir::unsupported(inQuotes(text) + " is not a number");
  }
  if (!(std::abs(value) <= std::numeric_limits<float>::max())) {
    ir::unsupported(inQuotes(text) + " is not a finite number that fits a float");
  }
  return static_cast<float>(value);
}

std::vector<float> parseCoefficients(std::string_view text) {
  const bool hasCommas = text.find(',') != std::string_view::npos;
  std::vector<float> numbers;
  bool looksLikeDecimalCommas = true;  // As in "0,5, 0,5, 0,5, 0,5".
  while (!text.empty()) {
    if (numbers.size() == 4 * passes::kMaxDistances) ir::unsupported(passes::tooManyPlanes());
    const std::string_view number = text.substr(0, text.find_first_of(kSeparators));
    text.remove_prefix(number.size());
    const std::string_view gap = text.substr(0, text.find_first_not_of(kSeparators));
    text.remove_prefix(gap.size());
    const auto commas = std::ranges::count(gap, ',');
    if (number.empty() || commas > 1) ir::unsupported("a number is missing before a comma");
    numbers.push_back(parseCoefficient(number));
    // "0,5 0,5 0,5 0,5" must not pass for two planes.
    if (hasCommas && commas == 0 && !text.empty() && numbers.size() % 4 != 0) {
      ir::unsupported("the separators change after " + inQuotes(number) +
                      "; write decimals with a point, and commas between the numbers");
    }
    if (!text.empty()) looksLikeDecimalCommas &= (gap == ",") == (numbers.size() % 2 == 1);
  }
  if (looksLikeDecimalCommas && numbers.size() >= 4) {
    ir::unsupported("every other comma looks like a decimal one; write decimals with a point");
  }
  return numbers;
}

}  // namespace

ir::Result<std::vector<float>> parseNumbers(std::string_view text) {
  return ir::attempt([&] { return parseCoefficients(trim(text)); });
}

ir::Result<std::vector<Plane>> parsePlanes(std::string_view text) {
  return ir::attempt([&] {
    const std::vector<float> numbers = parseCoefficients(trim(text));
    if (numbers.size() % 4 != 0) {
      ir::unsupported("each plane takes four numbers, and there are " +
                      std::to_string(numbers.size()) + "; decimals are written with a point");
    }
    std::vector<Plane> planes(numbers.size() / 4);
    for (size_t i = 0; i < numbers.size(); ++i) planes[i / 4][i % 4] = numbers[i];
    return planes;
  });
}

ir::Result<uint32_t> parsePlaneMask(std::string_view text) {
  std::string_view digits = trim(text);
  int base = 10;
  if (digits.starts_with("0x") || digits.starts_with("0X")) base = 16;
  if (digits.starts_with("0b") || digits.starts_with("0B")) base = 2;
  uint32_t mask = 0;
  if (parseWhole(digits.substr(base == 10 ? 0 : 2), mask, base) == std::errc()) return mask;
  return ir::Error{ir::ErrorKind::Unsupported,
                   inQuotes(text) + " is not a mask, such as 5, 0x5 or 0b101"};
}

ClipVertex parseClipVertex(std::string_view text) {
  text = trim(text);
  uint32_t location = 0;
  if (parseWhole(text, location) == std::errc()) return {.location = location};
  return {.name = std::string(text)};
}

}  // namespace underpass
