#include "passes/core/planes.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

namespace underpass::passes {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";
constexpr std::string_view kSeparators = ",; \t\r\n";

std::string_view withoutBlanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string inQuotes(std::string_view text) { return '"' + std::string(text.substr(0, 40)) + '"'; }

std::string tooMany() {
  return "there can be at most " + std::to_string(kMaxDistances) + " planes";
}

template <class T, class... Base>
std::errc parseWhole(std::string_view text, T& value, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return end == text.data() + text.size() ? error : std::errc::invalid_argument;
}

float parseCoefficient(std::string_view text) {
  const bool hasPlus = text.starts_with('+') && !text.starts_with("+-");
  double value = 0;  // So that a number too small for a float becomes 0.
  const std::errc error = parseWhole(text.substr(hasPlus ? 1 : 0), value);
  if (error == std::errc::invalid_argument) ir::unsupported(inQuotes(text) + " is not a number");
  if (error != std::errc() || !(std::abs(value) <= std::numeric_limits<float>::max())) {
    ir::unsupported(inQuotes(text) + " is not a finite number that fits a float");
  }
  return static_cast<float>(value);
}

std::vector<float> parseCoefficients(std::string_view text) {
  const bool hasCommas = text.find(',') != std::string_view::npos;
  std::vector<float> numbers;
  bool looksLikeDecimalCommas = true;  // As in "0,5, 0,5, 0,5, 0,5".
  while (!text.empty()) {
    if (numbers.size() == 4 * kMaxDistances) ir::unsupported(tooMany());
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

std::string faultOf(const ClipPlanes& request) {
  if (request.planes.size() > kMaxDistances) return tooMany();
  for (size_t i = 0; i < request.planes.size(); ++i) {
    if (!std::ranges::all_of(request.planes[i], [](float x) { return std::isfinite(x); })) {
      return "plane " + std::to_string(i) + " holds NaN or infinity";
    }
  }
  const size_t highest = std::bit_width(request.mask);
  if (highest > (request.perDraw ? kMaxDistances : request.planes.size())) {
    return "the mask enables plane " + std::to_string(highest - 1) + " (counting from 0), but " +
           (highest > kMaxDistances ? tooMany() : "that plane is not given");
  }
  if (request.clipVertex.location && !request.clipVertex.name.empty()) {
    return "the clip vertex is given both by location and by name";
  }
  return {};
}

ir::Result<std::vector<float>> parseNumbers(std::string_view text) {
  return ir::attempt([&] { return parseCoefficients(withoutBlanks(text)); });
}

ir::Result<std::vector<Plane>> parsePlanes(std::string_view text) {
  return ir::attempt([&] {
    const std::vector<float> numbers = parseCoefficients(withoutBlanks(text));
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
  std::string_view digits = withoutBlanks(text);
  int base = 10;
  if (digits.starts_with("0x") || digits.starts_with("0X")) base = 16;
  if (digits.starts_with("0b") || digits.starts_with("0B")) base = 2;
  uint32_t mask = 0;
  if (parseWhole(digits.substr(base == 10 ? 0 : 2), mask, base) == std::errc()) return mask;
  return ir::Error{ir::ErrorKind::Unsupported,
                   inQuotes(text) + " is not a mask, such as 5, 0x5 or 0b101"};
}

ClipVertex parseClipVertex(std::string_view text) {
  text = withoutBlanks(text);
  uint32_t location = 0;
  if (parseWhole(text, location) == std::errc()) return {.location = location};
  return {.name = std::string(text)};
}

}  // namespace underpass::passes
