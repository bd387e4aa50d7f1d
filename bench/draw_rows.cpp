// Recording draws, and drawing frames.

#include <cstdio>
#include <cstdlib>

#include "bench/rows.h"
#include "bench/shaders.h"
#include "bench/side.h"

namespace underpass::bench {

using namespace examples;

void pointerRows() {
  const Side native;
  setenv("VK_UNDERPASS_EXACT_CLIPPING", "false", 1);
  const Side layered(kDistances);
  unsetenv("VK_UNDERPASS_EXACT_CLIPPING");
  const std::vector<std::string> commands{"vkCmdDraw",
                                          "vkCmdDrawIndexed",
                                          "vkCmdDrawIndirect",
                                          "vkCmdDrawIndexedIndirect",
                                          "vkCmdDrawIndirectCount",
                                          "vkCmdDrawIndexedIndirectCount",
                                          "vkCmdBindPipeline",
                                          "vkCmdBindVertexBuffers",
                                          "vkCmdBindIndexBuffer",
                                          "vkCmdBindDescriptorSets",
                                          "vkCmdPushConstants",
                                          "vkCmdBeginRenderPass",
                                          "vkCmdEndRenderPass",
                                          "vkBeginCommandBuffer",
                                          "vkEndCommandBuffer",
                                          "vkQueueSubmit"};
  const auto isDrivers = [&](const std::string& name) {
    const PFN_vkVoidFunction own = vkGetDeviceProcAddr(native.device.handle(), name.c_str());
    return own && own == vkGetDeviceProcAddr(layered.device.handle(), name.c_str());
  };
  if (isDrivers("vkCreateGraphicsPipelines")) throw std::runtime_error("the layer is not at work");
  for (const std::string& name : commands) {
    if (!isDrivers(name)) throw std::runtime_error(name + " is not the driver's own");
  }
  std::printf("without exact clipping, all %zu drawing commands are the driver's own functions\n",
              commands.size());
}

void clippingRows() {
  Mesh screen;
  screen.addSurface(64, 36, [](float u, float v) {
    return Vertex{{2 * u - 1, 2 * v - 1, 0.5F}, normalize({u - 0.5F, v - 0.5F, -1})};
  });
  const Scene scene;
  const auto lit = MeshPipeline::program(kClippedVertex, kLitFragment);
  const auto flat = MeshPipeline::program(kTinyVertex, kFlatFragment);
  for (const VkSampleCountFlagBits samples : {VK_SAMPLE_COUNT_1_BIT, VK_SAMPLE_COUNT_4_BIT}) {
    const std::string name = "a clipped frame at " + std::to_string(samples) + "x, ";
    compareFrame(name + "lit", kDistances, {lit, screen, copyOf(scene), samples});
    compareFrame(name + "one colour", kDistances, {flat, screen, copyOf(scene), samples});
  }

  // The fragment test is exact for these, so exact clipping has nothing to add.
  for (const uint32_t draws : {1U, 1152U}) {
    const Frame frame{.program = lit, .mesh = screen, .uniforms = copyOf(scene), .draws = draws};
    setenv("VK_UNDERPASS_EXACT_CLIPPING", "false", 1);
    Painter without(kDistances, frame);
    unsetenv("VK_UNDERPASS_EXACT_CLIPPING");
    Painter with(kDistances, frame);
    compareFrame(std::to_string(draws) + " lit draws, against exact_clipping = false", without,
                 with);
  }
}

}  // namespace underpass::bench
