#include "tests/support/compare.h"

#include <gtest/gtest.h>
#include <png.h>

#include <algorithm>
#include <cmath>

#include "tests/support/renderer.h"
#include "tests/support/test_driver/spirv_scan.h"

namespace underpass::test {
namespace {

// Vulkan's standard positions for four samples.
constexpr float kSampleX[] = {0.375f, 0.875f, 0.125f, 0.625f};
constexpr float kSampleY[] = {0.125f, 0.375f, 0.625f, 0.875f};

bool agree(const Sample& a, const Sample& b) {
  return isWithinRounding(a.depth, b.depth) &&
         std::ranges::equal(a.color, b.color, isWithinRounding);
}

std::ostream& operator<<(std::ostream& out, const Sample& sample) {
  return out << testing::PrintToString(sample.color) << " at depth " << sample.depth;
}

// Colour above depth, with the samples of a pixel averaged.
std::string writePng(const Picture& left, const Picture& right) {
  constexpr uint32_t kZoom = 4;
  constexpr uint32_t kSide = 2 * kSize * kZoom;
  std::vector<uint8_t> bytes;
  for (uint32_t pixel = 0; pixel < kSide * kSide; ++pixel) {
    const uint32_t x = pixel % kSide / kZoom;
    const uint32_t y = pixel / kSide / kZoom;
    const Picture& picture = x < kSize ? left : right;
    for (int channel = 0; channel < 3; ++channel) {
      float sum = 0;
      for (uint32_t i = 0; i < picture.samplesPerPixel; ++i) {
        const Sample& sample = picture.at(x % kSize, y % kSize, i);
        sum += std::clamp(y < kSize ? sample.color[channel] : sample.depth, 0.0f, 1.0f);
      }
      bytes.push_back(static_cast<uint8_t>(255 * sum / picture.samplesPerPixel));
    }
  }

  static int written = 0;
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  std::string name = std::string(test.test_suite_name()) + "." + test.name();
  std::replace(name.begin(), name.end(), '/', '.');
  const std::string path = FAILURE_FOLDER "/" + name + "." + std::to_string(++written) + ".png";
  png_image image{
      .version = PNG_IMAGE_VERSION, .width = kSide, .height = kSide, .format = PNG_FORMAT_RGB};
  return png_image_write_to_file(&image, path.c_str(), 0, bytes.data(), 0, nullptr) ? path
                                                                                    : image.message;
}

}  // namespace

// A native clipper makes new vertices, and the rasterizer snaps them to 1/256 of a pixel. That
// moves a value which changes by 1 across 64 pixels by up to this much.
bool isWithinRounding(float expected, float actual) {
  return std::abs(expected - actual) <= 1.0f / 256 / kSize;
}

std::string difference(const Picture& expected, const Picture& actual, const Excuse& excuse) {
  constexpr size_t kListed = 4;
  std::ostringstream out;
  const uint32_t perPixel = expected.samplesPerPixel;
  size_t differing = 0;
  int64_t excusedFragments = 0;
  for (size_t i = 0; i < expected.samples.size(); ++i) {
    const Sample& want = expected.samples[i];
    const Sample& got = actual.samples.at(i);
    if (agree(want, got)) continue;
    const size_t column = i / perPixel % kSize;
    const size_t row = i / perPixel / kSize;
    const float x = column + (perPixel == 1 ? 0.5f : kSampleX[i % perPixel]);
    const float y = row + (perPixel == 1 ? 0.5f : kSampleY[i % perPixel]);
    if (excuse && excuse(x, y)) {
      excusedFragments += std::lround(got.color[3] - want.color[3]);
    } else if (++differing <= kListed) {
      out << "(" << x << ", " << y << ") is " << got << ", not " << want << "\n";
    }
  }
  if (differing) out << differing << " samples differ\n";
  if (actual.occlusion != expected.occlusion + excusedFragments) {
    out << "the occlusion count is " << actual.occlusion << ", not "
        << expected.occlusion + excusedFragments << "\n";
  }
  for (size_t i = 0; i < expected.storage.size(); ++i) {
    if (actual.storage[i] == expected.storage[i]) continue;
    out << "the first wrong store is at (" << i % kSize << ", " << i / kSize
        << "): " << actual.storage[i] << ", not " << expected.storage[i] << "\n";
    break;
  }
  if (actual.captured != expected.captured) {
    out << "captured " << testing::PrintToString(actual.captured) << ", not "
        << testing::PrintToString(expected.captured) << "\n";
  }
  return out.str();
}

void expectSame(const Picture& expected, const Picture& actual, const Excuse& excuse) {
  const std::string found = difference(expected, actual, excuse);
  if (found.empty()) return;
  ADD_FAILURE() << found << "expected (left) and actual: " << writePng(expected, actual);
}

Picture renderOn(const Stack& stack, const Scene& scene) {
  Device& device = sharedDevice(stack);
  const auto expectSilence = [&] {
    for (const Message& message : device.instance().takeMessages()) {
      EXPECT_LT(message.severity, VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT) << message.text;
    }
  };
  try {
    Picture picture = render(device, scene);
    expectSilence();
    return picture;
  } catch (const std::runtime_error&) {
    expectSilence();  // Shows why the call failed.
    throw;
  }
}

Picture renderReference(const Scene& scene) {
  Renderer renderer(sharedDevice(native()), scene);
  Picture picture = renderer.draw();
  Picture whole = renderer.draw([](Vertex& vertex) { vertex.distances.fill(1); });
  EXPECT_GT(picture.occlusion, 0u) << "the scene draws nothing";
  EXPECT_NE(picture.occlusion, whole.occlusion) << "the distances remove nothing";
  return picture;
}

Picture expectAsNative(const Scene& scene, const Stack& stack, const Excuse& excuse) {
  const Picture reference = renderReference(scene);
  Picture picture = renderOn(stack, scene);
  expectSame(reference, picture, excuse);
  return picture;
}

Picture expectAsSpelledOut(const Scene& spelledOut, const Scene& scene, const Stack& stack) {
  const Picture reference = renderOn(native(), spelledOut);
  EXPECT_TRUE(std::ranges::any_of(reference.samples, &Sample::drawn)) << "nothing is drawn";
  Picture picture = renderOn(stack, scene);
  expectSame(reference, picture);
  return picture;
}

bool canDropSamples(const ReceivedPipeline& pipeline) {
  const Spirv code = codeOf(pipeline, Stage::Fragment);
  return hasOpcode(code, spv::OpKill) || hasOpcode(code, spv::OpTerminateInvocation) ||
         hasOpcode(code, spv::OpDemoteToHelperInvocation) ||
         accessesBuiltIn(code, spv::ExecutionModelFragment, "main", spv::BuiltInSampleMask);
}

void expectUntouched(const Draw& draw, const ReceivedPipeline& pipeline) {
  EXPECT_EQ(pipeline.size(), draw.shaders.size());
  for (const Shader& shader : draw.shaders) {
    const Spirv code = codeOf(pipeline, shader.stage);
    EXPECT_TRUE(code == shader.code) << "the driver got:\n" << disassemble(code);
  }
}

}  // namespace underpass::test
