// The features of buffers and images.

#include "tools/selftest/cases.h"

namespace underpass::tools::selftest {
namespace {

// Each tile shows `number`, which the fragment shader computes from `tile` and the descriptors.
void drawReading(Canvas& canvas, const std::string& number,
                 const std::string& sampler = "sampler2D") {
  canvas.draw({.vertex = kTileVertex, .fragment = R"(
    layout(binding = 0) uniform Uniforms { uvec4 uniforms[64]; };
    layout(binding = 1) readonly buffer Storage { uvec4 storage[]; };
    layout(binding = 2) uniform )" + sampler + R"( image;
    void main() {
      const ivec2 cell = ivec2(gl_FragCoord.xy) / 8;
      const int tile = 8 * cell.y + cell.x;
      pixel = shade()" + number + "); }"},
              6 * kTiles);
}

// The buffer goes on after both ranges, which are multiples of the largest alignment.
void drawPastRanges(Canvas& canvas) {
  VkBuffer buffer =
      canvas
          .upload(VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                  numbersBy([](uint32_t i) { return i / 4 + 1; }, 4 * kTiles))
          .handle;
  canvas.setUniforms({buffer, 0, 256});
  canvas.setStorage({buffer, 0, 512});
  drawReading(canvas, "uniforms[tile].x + 100 * storage[tile].y");
}

Shapes withinRanges() {
  return tilesOf(numbersBy([](uint32_t i) { return (i + 1) * (i < 16 ? 101 : i < 32 ? 100 : 0); }));
}

void drawPastEdges(Canvas& canvas) {
  canvas.setTexture(
      canvas.texture(VK_FORMAT_R32_UINT, numbersBy([](uint32_t i) { return i + 1; }, 16)));
  drawReading(canvas,
              "texelFetch(image, cell - 2, 0).r + texelFetch(image, ivec2(0), 1 + tile % 2).r",
              "usampler2D");
}

Shapes withinEdges() {
  return tilesOf(numbersBy([](uint32_t i) {
    const uint32_t x = i % 8 - 2, y = i / 8 - 2;
    return x < 4 && y < 4 ? 4 * y + x + 1 : 0;
  }));
}

void drawNulls(Canvas& canvas) {
  canvas.setUniforms({VK_NULL_HANDLE, 0, VK_WHOLE_SIZE});
  canvas.setStorage({VK_NULL_HANDLE, 0, VK_WHOLE_SIZE});
  canvas.setTexture(VK_NULL_HANDLE);
  drawReading(canvas,
              "tile + uniforms[tile].x + storage[tile].x + storage.length() + "
              "uint(255 * texelFetch(image, cell, 0).r) + textureSize(image, 0).x");
}

// A block whose texels every decoder must get exactly.
struct Block {
  // Appends to its bits, from the lowest.
  Block& put(uint32_t value, uint32_t width) {
    for (uint32_t i = 0; i < width; ++i, ++bits) {
      if (bits % 32 == 0) words.push_back(0);
      words.back() |= (value >> i & 1) << bits % 32;
    }
    return *this;
  }

  VkFormat format;
  std::vector<uint32_t> words;
  uint32_t bits = 0;
  std::array<Colour, 16> texels{};
};

bool isOnChequer(uint32_t texel) { return (texel + texel / 4) % 2 == 1; }

// Yellow and cyan, as in BC1.
void putColours(Block& block) {
  block.put(0xFFE0, 16).put(0x07FF, 16);
  for (uint32_t i = 0; i < 16; ++i) {
    block.put(isOnChequer(i), 2);
    const float red = isOnChequer(i) ? 0 : 1;
    block.texels[i] = {red, 1, 1 - red, block.texels[i][3]};
  }
}

// Fifths from 0 to 1, as in BC4.
void putRamp(Block& block, size_t channel, uint32_t step) {
  constexpr uint32_t kIndices[] = {0, 2, 3, 4, 5, 1};
  block.put(0, 8).put(255, 8);
  for (uint32_t i = 0; i < 16; ++i) {
    block.put(kIndices[i * step % 6], 3);
    block.texels[i][channel] = float(i * step % 6) / 5;
  }
}

// Mode 11 has one pair of 10-bit colours, in which 495 stands for 1.
void putBc6h(Block& block) {
  block.put(3, 5).put(495, 10).put(0, 10).put(495, 10).put(0, 10).put(495, 10).put(0, 10);
  for (uint32_t i = 0; i < 16; ++i) {
    block.put(isOnChequer(i) ? 15 : 0, i == 0 ? 3 : 4);
    block.texels[i] = isOnChequer(i) ? Colour{0, 1, 0, 1} : Colour{1, 0, 1, 1};
  }
}

// Mode 6 has one pair of colours, here a clear black and an opaque white, and 16 weights.
void putBc7(Block& block) {
  block.put(1 << 6, 7);
  for (int channel = 0; channel < 4; ++channel) block.put(0, 7).put(127, 7);
  block.put(0, 1).put(1, 1);
  for (uint32_t i = 0; i < 16; ++i) {
    block.put(i, i == 0 ? 3 : 4);
    const uint32_t weight = (64 * i + 7) / 15;
    block.texels[i].fill(float((255 * weight + 32) >> 6) / 255);
  }
}

std::vector<Block> blocks() {
  std::vector<Block> all;
  auto add = [&](VkFormat format) -> Block& {
    Block& block = all.emplace_back(Block{format});
    block.texels.fill({0, 0, 0, 1});
    return block;
  };
  putColours(add(VK_FORMAT_BC1_RGBA_UNORM_BLOCK));
  Block& explicitAlpha = add(VK_FORMAT_BC2_UNORM_BLOCK);
  for (uint32_t i = 0; i < 16; ++i) explicitAlpha.put(i, 4).texels[i][3] = float(i) / 15;
  putColours(explicitAlpha);
  putRamp(add(VK_FORMAT_BC3_UNORM_BLOCK), 3, 1);
  putColours(all.back());
  putRamp(add(VK_FORMAT_BC4_UNORM_BLOCK), 0, 1);
  putRamp(add(VK_FORMAT_BC5_UNORM_BLOCK), 0, 1);
  putRamp(all.back(), 1, 5);
  putBc6h(add(VK_FORMAT_BC6H_UFLOAT_BLOCK));
  putBc7(add(VK_FORMAT_BC7_UNORM_BLOCK));
  return all;
}

// Each block is a row of the picture: its colours on the left, and its alpha on the right.
void drawBlocks(Canvas& canvas) {
  VkPipeline pipeline = canvas.pipeline({.vertex = R"(
    void main() {
      gl_Position = at((vec2(0, gl_InstanceIndex) + cornerOf(gl_VertexIndex)) * vec2(64, 8));
      colour = vec4(0);
    })",
                                         .fragment = R"(
    layout(binding = 2) uniform sampler2D image;
    void main() {
      const ivec2 cell = ivec2(gl_FragCoord.xy) / ivec2(8, 2);
      const vec4 texel = texelFetch(image, cell % 4, 0);
      pixel = vec4(cell.x < 4 ? texel.rgb : texel.aaa, 1);
    })"});
  uint32_t row = 0;
  for (const Block& block : blocks()) {
    canvas.setTexture(canvas.texture(block.format, block.words));
    canvas.pass(pipeline, [&](VkCommandBuffer commands) { vkCmdDraw(commands, 6, 1, 0, row++); });
  }
}

Shapes decoded() {
  Shapes shapes;
  uint32_t texels = 0;
  for (const Block& block : blocks()) {
    for (const auto& [red, green, blue, alpha] : block.texels) {
      const uint32_t row = texels / 4;
      const auto x = float(texels++ % 4 * 8), y = float(row * 2);
      shapes.addRectangle({x, y}, {8, 2}, {red, green, blue, 1});
      shapes.addRectangle({x + 32, y}, {8, 2}, {alpha, alpha, alpha, 1});
    }
  }
  return shapes;
}

}  // namespace

std::vector<Case> resourceCases() {
  return {
      {"robust_buffer_access2",
       {"robustBufferAccess2", "robustBufferAccess"},
       drawPastRanges,
       withinRanges},
      {"robust_image_access2", {"robustImageAccess2"}, drawPastEdges, withinEdges},
      {"null_descriptor", {"nullDescriptor"}, drawNulls, allTiles},
      {"texture_compression_bc", {"textureCompressionBC"}, drawBlocks, decoded},
  };
}

}  // namespace underpass::tools::selftest
