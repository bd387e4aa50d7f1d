// Every vertex format on offer. Each version of lavapipe misreads some of those that it offers, so
// the reference draws values that the host has decoded.

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "tests/render/stages/studio.h"

namespace underpass::test {
namespace {

using Formats = StageTest;
UNDERPASS_ON_ALL(Formats);

enum class Kind : uint8_t {
  Unorm,
  Snorm,
  Uscaled,
  Sscaled,
  Uint,
  Sint,
  Srgb,
  Float,
  SharedExponent
};

struct Format {
  int number;
  Kind kind;
  std::string channels;  // From the lowest bit up.
  std::vector<int> bits;

  // The prefix of the GLSL type that reads it.
  std::string prefix() const { return kind == Kind::Uint ? "u" : kind == Kind::Sint ? "i" : ""; }
};

// Those of Vulkan 1.0 up to 32 bits a channel, in the order of their numbers.
std::vector<Format> allFormats() {
  using enum Kind;
  std::vector<Format> all;
  int number = VK_FORMAT_R4G4_UNORM_PACK8;
  const auto add = [&](const std::string& channels, std::vector<int> bits,
                       const std::vector<Kind>& kinds) {
    bits.resize(channels.size(), int{bits[0]});
    for (const Kind kind : kinds) all.push_back({number++, kind, channels, bits});
  };
  for (const char* channels : {"gr", "abgr", "argb"}) add(channels, {4}, {Unorm});
  for (const char* channels : {"bgr", "rgb"}) add(channels, {5, 6, 5}, {Unorm});
  for (const char* channels : {"abgr", "argb"}) add(channels, {1, 5, 5, 5}, {Unorm});
  add("bgra", {5, 5, 5, 1}, {Unorm});
  for (const char* channels : {"r", "rg", "rgb", "bgr", "rgba", "bgra", "rgba"}) {
    add(channels, {8}, {Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Srgb});
  }
  for (const char* channels : {"bgra", "rgba"}) {
    add(channels, {10, 10, 10, 2}, {Unorm, Snorm, Uscaled, Sscaled, Uint, Sint});
  }
  for (const char* channels : {"r", "rg", "rgb", "rgba"}) {
    add(channels, {16}, {Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float});
  }
  for (const char* channels : {"r", "rg", "rgb", "rgba"}) add(channels, {32}, {Uint, Sint, Float});
  number = VK_FORMAT_B10G11R11_UFLOAT_PACK32;
  add("rgb", {11, 11, 10}, {Float});
  add("rgb", {9}, {SharedExponent});
  return all;
}

float decodeFloat(uint32_t value, int bits) {
  if (bits == 32) return std::bit_cast<float>(value);
  const int fraction = bits == 16 ? 10 : bits - 5;
  const int exponent = value >> fraction & 31;
  const uint32_t mantissa = (value & ((1u << fraction) - 1)) | (exponent ? 1u << fraction : 0);
  return std::ldexp(value >> 15 ? -1.0f * mantissa : mantissa,
                    std::max(exponent, 1) - 15 - fraction);
}

// The bits that the shader gets.
std::array<uint32_t, 4> decode(const Format& format, const uint32_t* words) {
  std::array<uint32_t, 4> result = {0, 0, 0,
                                    format.prefix().empty() ? std::bit_cast<uint32_t>(1.0f) : 1};
  int at = 0;
  for (size_t i = 0; i < format.channels.size(); at += format.bits[i++]) {
    const int bits = format.bits[i];
    const uint32_t most = ~0u >> (32 - bits);
    const uint32_t value = words[at / 32] >> at % 32 & most;
    const int32_t withSign = static_cast<int32_t>(value << (32 - bits)) >> (32 - bits);
    const size_t channel = std::string_view("rgba").find(format.channels[i]);
    const auto set = [&](float number) { result[channel] = std::bit_cast<uint32_t>(number); };
    const float unit = static_cast<float>(value) / most;
    switch (format.kind) {
      case Kind::Unorm: set(unit); break;
      case Kind::Snorm: set(std::max(-1.0f, static_cast<float>(withSign) / (most >> 1))); break;
      case Kind::Uscaled: set(value); break;
      case Kind::Sscaled: set(withSign); break;
      case Kind::Uint: result[channel] = value; break;
      case Kind::Sint: result[channel] = withSign; break;
      case Kind::Srgb:
        set(channel == 3       ? unit
            : unit <= 0.04045f ? unit / 12.92f
                               : std::pow((unit + 0.055f) / 1.055f, 2.4f));
        break;
      case Kind::Float: set(decodeFloat(value, bits)); break;
      case Kind::SharedExponent:
        set(std::ldexp(value, static_cast<int>(words[0] >> 27) - 24));
        break;
    }
  }
  return result;
}

Recipe showing(const std::string& prefix) {
  // An integer is shown in two halves, as a float would round it.
  const std::string halves = prefix.empty()
                                 ? "color = value; more = vec4(1);"
                                 : "color = vec4(value & 0xffff); more = vec4(value >> 16);";
  return {.vertex = "layout(location = 0) in " + prefix + R"(vec4 value;
            layout(location = 0) out vec4 color;
            layout(location = 1) out vec4 more;
            void main() { gl_Position = vec4(0); gl_PointSize = 1; )" +
                    halves + "}",
          .geometry = geometryShader("points", "points, max_vertices = 2", R"(
            layout(location = 1) in vec4 more[];
            void main() {
              put(vec2(gl_PrimitiveIDIn, push.a) + 0.5, colors[0]);
              put(vec2(gl_PrimitiveIDIn + 32, push.a) + 0.5, more[0]);
            })"),
          .dynamic = {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT}};
}

// 32 vertices, 20 bytes apart from byte 4 on.
void drawRow(Studio& s, VkFormat format, const std::vector<uint32_t>& words) {
  const VkVertexInputBindingDescription2EXT binding{
      VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT,
      nullptr,
      0,
      20,
      VK_VERTEX_INPUT_RATE_VERTEX,
      1};
  const VkVertexInputAttributeDescription2EXT attribute{
      VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT, nullptr, 0, 0, format, 4};
  UNDERPASS_EXT(s, vkCmdSetVertexInputEXT)(s.commands, 1, &binding, 1, &attribute);
  s.bindVertices(s.objects.bufferOf(words, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT).handle);
  s.draw(32);
}

TEST_P(Formats, AreDecodedAsSpecified) {
  // The mask clears an exponent bit of each kind of float, so that all are finite.
  std::mt19937 random(1);
  std::vector<uint32_t> words(32 * 5);
  for (uint32_t& word : words) word = random() & 0xbbdbfbbb;

  const std::map<std::string, VkFormat> plain = {{"", VK_FORMAT_R32G32B32A32_SFLOAT},
                                                 {"u", VK_FORMAT_R32G32B32A32_UINT},
                                                 {"i", VK_FORMAT_R32G32B32A32_SINT}};
  for (const auto& type : plain) {
    std::vector<Format> formats = allFormats();
    std::erase_if(formats, [&](const Format& format) {
      VkFormatProperties properties;
      vkGetPhysicalDeviceFormatProperties(sharedDevice(stack()).instance().gpu(),
                                          static_cast<VkFormat>(format.number), &properties);
      return format.prefix() != type.first ||
             !(properties.bufferFeatures & VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT);
    });
    ASSERT_GT(formats.size(), 8u);
    const auto drawAll = [&](Studio& s, bool decoded) {
      s.use(showing(type.first));
      s.beginPass();
      for (size_t first = 0; first < formats.size(); first += kBandHeight) {
        const auto group = std::span(formats).subspan(
            first, std::min<size_t>(kBandHeight, formats.size() - first));
        std::string name = "formats";
        for (const Format& format : group) name += " " + std::to_string(format.number);
        s.band(name);
        for (int row = 0; const Format& format : group) {
          std::vector<uint32_t> input = words;
          for (size_t at = 1; decoded && at < words.size(); at += 5) {
            std::ranges::copy(decode(format, &words[at]), &input[at]);
          }
          s.push({row++});
          drawRow(s, decoded ? type.second : static_cast<VkFormat>(format.number), input);
        }
      }
      s.endPass();
    };
    expectSameOutcome(performNatively([&](Studio& s) { drawAll(s, true); }),
                      perform(stack(), [&](Studio& s) { drawAll(s, false); }));
  }
}

}  // namespace
}  // namespace underpass::test
