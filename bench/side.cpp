#include "bench/side.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "bench/shaders.h"

namespace underpass::bench {
namespace {

using namespace examples;

Route routeFor(const char* emulate) {
  // Both are named, since that decides their order.
  if (std::getenv("UNDERPASS_TEST_PLAY")) {
    const std::string above = emulate ? "VK_LAYER_UNDERPASS_lowering:" : "";
    setenv("VK_INSTANCE_LAYERS", (above + "VK_LAYER_UNDERPASS_test_driver").c_str(), 1);
  }
  if (!emulate) return Route::kNative;
  setenv("VK_UNDERPASS_EMULATE", emulate, 1);
  return Route::kThroughLayer;
}

// Processor time says nothing of a real GPU's work.
Device openSoftware(const Instance& instance, Extras extras) {
  const std::optional<Gpu> gpu =
      instance.bestGpu([](const VkPhysicalDeviceFeatures&) { return true; });
  if (!gpu || !(gpu->name.starts_with("llvmpipe") || gpu->name.starts_with("SwiftShader"))) {
    throw std::runtime_error("lavapipe must be the only driver: use scripts/bench");
  }
  VkPhysicalDeviceFeatures features;
  vkGetPhysicalDeviceFeatures(gpu->handle, &features);
  features.robustBufferAccess = extras == Extras::Robustness;
  if (extras == Extras::None) return {gpu->handle, features};
  if (extras == Extras::Robustness) {
    const VkPhysicalDeviceRobustness2FeaturesEXT all{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT, nullptr, VK_TRUE, VK_TRUE,
        VK_TRUE};
    return {gpu->handle, features, {VK_EXT_ROBUSTNESS_2_EXTENSION_NAME}, &all};
  }
  VkPhysicalDevicePrimitivesGeneratedQueryFeaturesEXT queries{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIMITIVES_GENERATED_QUERY_FEATURES_EXT, nullptr, VK_TRUE};
  const VkPhysicalDeviceTransformFeedbackFeaturesEXT capture{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT, &queries, VK_TRUE,
      VK_TRUE};
  return {
      gpu->handle,
      features,
      {VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME, VK_EXT_PRIMITIVES_GENERATED_QUERY_EXTENSION_NAME},
      &capture};
}

}  // namespace

Side::Side(const char* emulate, Extras extras)
    : instance(routeFor(emulate)), device(openSoftware(instance, extras)) {}

PlayedDriver::PlayedDriver(const char* profile, const char* kept) {
  const char* given = std::getenv("VK_LAYER_PATH");
  if (!given) throw std::runtime_error("the layer is missing: use scripts/bench");
  layerPath_ = given;
  setenv("VK_LAYER_PATH", (layerPath_ + ":" TEST_DRIVER_FOLDER).c_str(), 1);
  setenv("UNDERPASS_TEST_PLAY", profile, 1);
  setenv("UNDERPASS_TEST_KEEP", kept, 1);
}

PlayedDriver::~PlayedDriver() {
  for (const char* name : {"VK_INSTANCE_LAYERS", "UNDERPASS_TEST_PLAY", "UNDERPASS_TEST_KEEP"}) {
    unsetenv(name);
  }
  setenv("VK_LAYER_PATH", layerPath_.c_str(), 1);
}

void printRow(const std::string& name, double baselineSeconds, double layeredSeconds) {
  std::printf("%-62s baseline %8.3f ms, layer %8.3f ms: %.3fx\n", name.c_str(),
              baselineSeconds * 1e3, layeredSeconds * 1e3, layeredSeconds / baselineSeconds);
}

void compare(const std::string& name, const Work& baseline, const Work& layered) {
  const std::vector<double> seconds = bestSeconds({baseline, layered});
  printRow(name, seconds[0], seconds[1]);
}

Painter::Painter(const char* emulate, const Frame& frame)
    : indicesPerDraw(uint32_t(frame.mesh.indices.size()) / frame.draws),
      side_(emulate, frame.enablesCapture ? Extras::Capture : Extras::None),
      target_(side_.device, frame.extent, frame.samples),
      pipeline_(side_.device, target_, frame.program, frame.mesh, frame.uniforms),
      draws_(frame.draws),
      passes_(frame.passes) {
  if (frame.capturedBytes > 0) {
    captured_ = side_.device
                    .createBuffer(VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT,
                                  frame.mesh.indices.size() * frame.capturedBytes)
                    .handle;
  }
  if (!frame.isIndirect) return;
  std::vector<VkDrawIndexedIndirectCommand> commands(draws_);
  for (uint32_t i = 0; i < draws_; ++i) commands[i] = {indicesPerDraw, 1, i * indicesPerDraw};
  indirect_ =
      side_.device.upload(VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, std::as_bytes(std::span(commands)));
}

void Painter::recordDraws(VkCommandBuffer commands, uint32_t first, uint32_t count) const {
  if (indirect_) {
    constexpr uint32_t kStride = sizeof(VkDrawIndexedIndirectCommand);
    vkCmdPushConstants(commands, pipeline_.layout(), VK_SHADER_STAGE_ALL_GRAPHICS, 0,
                       sizeof kIdentity, kIdentity);
    return vkCmdDrawIndexedIndirect(commands, indirect_, VkDeviceSize{first} * kStride, count,
                                    kStride);
  }
  for (uint32_t i = first; i < first + count; ++i) {
    pipeline_.draw(commands, {i * indicesPerDraw, indicesPerDraw}, bytesOf(kIdentity));
  }
}

void Painter::draw() {
#define COMMAND(name) \
  reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(side_.device.handle(), #name))
  const uint32_t each = draws_ / passes_;
  side_.device.run([&](VkCommandBuffer commands) {
    for (uint32_t pass = 0; pass < passes_; ++pass) {
      target_.recordPass(commands, {}, [&](VkCommandBuffer) {
        pipeline_.bind(commands);
        if (!captured_) return recordDraws(commands, pass * each, each);
        const VkDeviceSize start = 0;
        COMMAND(vkCmdBindTransformFeedbackBuffersEXT)(commands, 0, 1, &captured_, &start, nullptr);
        COMMAND(vkCmdBeginTransformFeedbackEXT)(commands, 0, 0, nullptr, nullptr);
        recordDraws(commands, pass * each, each);
        COMMAND(vkCmdEndTransformFeedbackEXT)(commands, 0, 0, nullptr, nullptr);
      });
    }
  });
}

void compareFrame(const std::string& name, Painter& baseline, Painter& layered) {
  // The driver compiles at the first draw.
  baseline.draw();
  layered.draw();
  const Image expected = baseline.read();
  const size_t total = expected.pixels.size();
  const size_t empty = std::ranges::count(expected.pixels, Image::Pixel{});
  constexpr int kRoundingSteps = 2;
  if (empty == total || countDifferences(expected, layered.read(), kRoundingSteps) > total / 5000) {
    throw std::runtime_error(name + ": the pictures differ, or are empty");
  }
  compare(
      name + " (" + std::to_string((100 * empty + total / 2) / total) + "% empty)",
      [&] { baseline.draw(); }, [&] { layered.draw(); });
}

void compareFrame(const std::string& name, const char* emulate, const Frame& frame) {
  Painter native(nullptr, frame);
  Painter layered(emulate, frame);
  compareFrame(name, native, layered);
}

}  // namespace underpass::bench
