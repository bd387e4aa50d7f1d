// BaseVertex, BaseInstance, DrawIndex and the vertex id, under every kind of draw.

#include <gtest/gtest.h>

#include "tests/support/compare.h"
#include "tests/support/pipeline.h"
#include "tests/support/programs.h"
#include "tests/support/shapes.h"

namespace underpass::test {
namespace {

constexpr const char* kHeader = "#extension GL_ARB_shader_draw_parameters : require\n";

// A point for each vertex, whose colour shows the values. Each vertex brings its own pixel.
Shader showing(const std::string& values) {
  return vertexShader("vec3 values() { return vec3(" + values + R"(); }
    void main() {
      place();
      gl_Position.y += gl_InstanceIndex * 2.0 / 64;
      gl_PointSize = 1;
      outColor = vec4(values(), 1);
    })",
                      kHeader);
}

Draw points(const Shader& vertex, Commands commands) {
  Draw draw{.shaders = {vertex, fragmentShader()},
            .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
            .commands = std::move(commands)};
  for (uint32_t x = 0; x < kSize; ++x) draw.vertices.push_back(vertexAt(x + 0.5f, 0.5f, {}));
  return draw;
}

void bindIndices(Objects& objects, VkCommandBuffer commands) {
  const std::vector<uint32_t> indices{20, 22, 21, 30, 31, 33};
  vkCmdBindIndexBuffer(commands, objects.bufferOf(indices, VK_BUFFER_USAGE_INDEX_BUFFER_BIT).handle,
                       0, VK_INDEX_TYPE_UINT32);
}

// Two commands of each kind, after a gap and with a gap between them.
const std::vector<int32_t> kIndirect{0, 0, 3, 2, 7,  10, 0, 0, 4, 1, 40, 13, 0,
                                     0, 3, 1, 0, -9, 16, 0, 3, 2, 3, 11, 18, 0};

void drawIndirect(VkCommandBuffer commands, VkBuffer buffer) {
  vkCmdDrawIndirect(commands, buffer, 8, 2, 24);
  vkCmdDrawIndexedIndirect(commands, buffer, 56, 2, 24);
}

void directAndIndirect(Objects& objects, VkCommandBuffer commands) {
  bindIndices(objects, commands);
  vkCmdDraw(commands, 3, 1, 5, 0);
  vkCmdDraw(commands, 2, 2, 0, 1);
  vkCmdDrawIndexed(commands, 3, 1, 0, -17, 4);
  vkCmdDrawIndexed(commands, 3, 2, 3, 6, 6);
  drawIndirect(commands, objects.bufferOf(kIndirect, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT).handle);
  vkCmdDraw(commands, 3, 1, 5, 22);
}

void multiDraws(Objects& objects, VkCommandBuffer commands) {
  bindIndices(objects, commands);
  const VkMultiDrawInfoEXT plain[] = {{5, 3}, {0, 0}, {20, 0}, {0, 0}, {30, 2}};
  const auto draw = UNDERPASS_DEVICE_COMMAND(objects.device(), vkCmdDrawMultiEXT);
  draw(commands, 3, plain, 2, 1, 2 * sizeof plain[0]);
  const VkMultiDrawIndexedInfoEXT indexed[] = {{0, 3, -4}, {3, 3, 9}};
  const int32_t sharedOffset = 2;
  const auto drawIndexed = UNDERPASS_DEVICE_COMMAND(objects.device(), vkCmdDrawMultiIndexedEXT);
  drawIndexed(commands, 2, indexed, 1, 5, sizeof indexed[0], nullptr);
  drawIndexed(commands, 2, indexed, 1, 7, sizeof indexed[0], &sharedOffset);
}

Shader showingParameters() { return showing("gl_BaseVertexARB, gl_BaseInstanceARB, gl_DrawIDARB"); }

Stack lacking() { return {.hide = "draw_parameters", .synchronizationValidation = true}; }
Stack swiftShader() { return {.driver = Driver::SwiftShader, .hide = ""}; }

TEST(DrawParameters, AreThoseOfDirectAndIndirectDraws) {
  const Scene scene{.draws = {points(showingParameters(), directAndIndirect)}, .submissions = 2};
  for (const Stack& stack :
       {lacking(), swiftShader(), Stack{.hide = "", .emulate = "draw_parameters"}}) {
    const Picture picture = expectAsSpelledOut(scene, scene, stack);
    EXPECT_EQ(picture.at(5, 0).color, (Vec4{5, 0, 0, 1}));
    EXPECT_EQ(picture.at(3, 4).color, (Vec4{-17, 4, 0, 1}));
    EXPECT_EQ(picture.at(40, 13).color, (Vec4{40, 13, 1, 1}));
    EXPECT_EQ(picture.at(11, 16).color, (Vec4{-9, 16, 0, 1}));
    EXPECT_EQ(picture.at(41, 19).color, (Vec4{11, 18, 1, 1}));
  }
}

TEST(DrawParameters, AreThoseOfMultiDraws) {
  const Picture picture = renderOn(lacking(), {.draws = {points(showingParameters(), multiDraws)}});
  EXPECT_EQ(picture.occlusion, 22u);
  EXPECT_EQ(picture.at(5, 2).color, (Vec4{5, 1, 0, 1}));
  EXPECT_EQ(picture.at(30, 1).color, (Vec4{30, 1, 2, 1}));
  EXPECT_EQ(picture.at(16, 5).color, (Vec4{-4, 5, 0, 1}));
  EXPECT_EQ(picture.at(39, 5).color, (Vec4{9, 5, 1, 1}));
  EXPECT_EQ(picture.at(32, 7).color, (Vec4{2, 7, 1, 1}));
}

TEST(DrawParameters, MergeWithDynamicVertexStateInSecondaries) {
  for (const VkDynamicState state :
       {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE}) {
    Scene scene{.draws = {points(showingParameters(), directAndIndirect)}, .secondaries = true};
    scene.draws[0].dynamic = {state};
    expectAsSpelledOut(scene, scene, lacking());
  }
}

// Synchronization validation fails the test if the barrier leaves out the layer's own reads.
TEST(DrawParameters, WaitForCommandsThatTheGpuWrites) {
  for (const bool newerBarrier : {false, true}) {
    VkBuffer buffer{};
    Scene scene{
        .draws = {points(showingParameters(), [&](Objects& objects, VkCommandBuffer commands) {
          bindIndices(objects, commands);
          drawIndirect(commands, buffer);
        })}};
    scene.beforePass = [&](Objects& objects, VkCommandBuffer commands) {
      const size_t size = kIndirect.size() * sizeof kIndirect[0];
      buffer =
          objects
              .buffer(size, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)
              .handle;
      vkCmdUpdateBuffer(commands, buffer, 0, size, kIndirect.data());
      const VkMemoryBarrier2 both{
          VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,  nullptr,
          VK_PIPELINE_STAGE_TRANSFER_BIT,      VK_ACCESS_TRANSFER_WRITE_BIT,
          VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, VK_ACCESS_INDIRECT_COMMAND_READ_BIT};
      const VkDependencyInfo dependency{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                        .memoryBarrierCount = 1,
                                        .pMemoryBarriers = &both};
      if (newerBarrier) return vkCmdPipelineBarrier2(commands, &dependency);
      const VkMemoryBarrier access{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                   VK_ACCESS_TRANSFER_WRITE_BIT,
                                   VK_ACCESS_INDIRECT_COMMAND_READ_BIT};
      vkCmdPipelineBarrier(commands, both.srcStageMask, both.dstStageMask, 0, 1, &access, 0,
                           nullptr, 0, nullptr);
    };
    expectAsSpelledOut(scene, scene, lacking());
  }
}

// The layer borrows the highest binding. Here the application has a buffer waiting in it.
TEST(DrawParameters, GiveBackTheApplicationsBinding) {
  Scene scene{.draws = {points(showingParameters(), {}), points(showing("1, 2, 3"), {})}};
  uint32_t highest = 0;
  scene.draws[0].commands = [&](Objects& objects, VkCommandBuffer commands) {
    const std::vector<Vertex> waiting{vertexAt(9.5f, 9.5f, {})};
    VkBuffer buffer = objects.bufferOf(waiting, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT).handle;
    const VkDeviceSize start = 0;
    vkCmdBindVertexBuffers(commands, highest, 1, &buffer, &start);
    vkCmdDraw(commands, 1, 1, 5, 0);
  };
  scene.draws[1].dynamic = {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT};
  scene.draws[1].commands = [&](Objects& objects, VkCommandBuffer commands) {
    setVertexInput(objects.device(), commands, highest);
    vkCmdDraw(commands, 1, 1, 0, 0);
  };
  highest = sharedDevice(lacking()).instance().limits().maxVertexInputBindings - 1;
  EXPECT_EQ(renderOn(lacking(), scene).at(9, 9).color, (Vec4{1, 2, 3, 1}));
}

TEST(DrawParameters, GiveBackTheApplicationsStride) {
  Device& device = sharedDevice(lacking());
  const uint32_t highest = device.instance().limits().maxVertexInputBindings - 1;
  Objects kept(device);
  Draw later = drawWith({.clip = 0}, {});
  later.dynamic = {VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE};
  PipelineInfo pipeline(device, Target(kept), later);
  VkPipelineVertexInputStateCreateInfo input = *pipeline.info.pVertexInputState;
  std::vector attributes(input.pVertexAttributeDescriptions,
                         input.pVertexAttributeDescriptions + 4);
  for (VkVertexInputAttributeDescription& attribute : attributes) attribute.binding = highest;
  const VkVertexInputBindingDescription binding{highest};
  input.pVertexBindingDescriptions = &binding;
  input.pVertexAttributeDescriptions = attributes.data();
  pipeline.info.pVertexInputState = &input;

  Draw draw = points(showingParameters(), [&](Objects& objects, VkCommandBuffer commands) {
    VkBuffer buffer = objects.bufferOf(rectangle({}), VK_BUFFER_USAGE_VERTEX_BUFFER_BIT).handle;
    const VkDeviceSize start = 0;
    const VkDeviceSize stride = sizeof(Vertex);
    vkCmdBindVertexBuffers2(commands, highest, 1, &buffer, &start, nullptr, &stride);
    vkCmdDraw(commands, 1, 1, 0, 0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, kept.pipeline(pipeline.info));
    vkCmdDraw(commands, 6, 1, 0, 0);
  });
  draw.dynamic = {VK_DYNAMIC_STATE_VERTEX_INPUT_EXT, VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE};
  EXPECT_EQ(renderOn(lacking(), {.draws = {draw}}).occlusion, 1u + 56 * 56);
}

void expectVertexId(const std::string& lowering, const std::string& spelledOut) {
  const Scene expected{
      .draws = {points(showing(spelledOut + ", gl_BaseVertexARB, 0"), directAndIndirect)}};
  const Shader withBase = showing("gl_VertexIndex, gl_BaseVertexARB, 0");
  for (Stack stack : {Stack{.hide = ""}, lacking(), swiftShader()}) {
    stack.settings = {{"LOWER", lowering}};
    expectAsSpelledOut(expected, {.draws = {points(withBase, directAndIndirect)}}, stack);
  }

  const Scene alone{.draws = {points(showing(spelledOut), directAndIndirect)}};
  const Shader plain = showing("gl_VertexIndex");
  expectAsSpelledOut(alone,
                     {.draws = {points(afterOpt(plain, "--lower " + lowering), directAndIndirect)}},
                     native());
  // These applications enable no draw parameters.
  for (const uint32_t version : {VK_API_VERSION_1_0, VK_API_VERSION_1_1}) {
    for (const char* hidden : {"", "draw_parameters"}) {
      expectAsSpelledOut(alone, {.draws = {points(plain, directAndIndirect)}},
                         {.hide = hidden,
                          .emulate = "none",
                          .apiVersion = version,
                          .settings = {{"LOWER", lowering}}});
    }
  }
}

TEST(VertexId, GetsItsBaseAdded) {
  expectVertexId("vertex_id_add_base", "gl_VertexIndex + gl_BaseVertexARB");
}

TEST(VertexId, GetsItsBaseSubtracted) {
  expectVertexId("vertex_id_zero_base", "gl_VertexIndex - gl_BaseVertexARB");
}

}  // namespace
}  // namespace underpass::test
