// What an application is offered around the stages, and what that does to its other pipelines.

#include "tests/render/stages/triangles.h"
#include "tests/support/pipeline.h"

namespace underpass::test {
namespace {

constexpr VkBufferUsageFlags kCaptured = VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT;

Stack playing(const char* profile, const char* hide = "") {
  Stack stack = stackOf(Platform::Played);
  stack.play = profile;
  stack.hide = hide;
  return stack;
}

struct Offered {
  explicit Offered(const Stack& stack) {
    const Instance instance(stack);
    VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &core12};
    vkGetPhysicalDeviceFeatures2(instance.gpu(), &all);
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                           &ofCapture};
    vkGetPhysicalDeviceProperties2(instance.gpu(), &properties);
    core = all.features;
    limits = properties.properties.limits;
    extensions = instance.deviceExtensions();
  }

  VkPhysicalDeviceFeatures core;
  VkPhysicalDeviceLimits limits;
  VkPhysicalDeviceTransformFeedbackFeaturesEXT capture{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT};
  VkPhysicalDeviceVulkan12Features core12{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                          &capture};
  VkPhysicalDeviceTransformFeedbackPropertiesEXT ofCapture{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_PROPERTIES_EXT};
  std::vector<std::string> extensions;
};

TEST(SuppliedFeatures, AreOfferedOnEveryDriver) {
  for (const Stack& stack :
       {playing("panvk-g610"), playing("panvk-g52"), playing("arm-g715-r54"),
        playing("arm-g57-r49"), playing("v3dv-pi5"), stackOf(Platform::SwiftShader)}) {
    SCOPED_TRACE(stack.play);
    const Offered it(stack);
    EXPECT_TRUE(it.core.multiViewport && it.core.fillModeNonSolid && it.core.multiDrawIndirect);
    EXPECT_TRUE(it.core.vertexPipelineStoresAndAtomics &&
                it.core.shaderTessellationAndGeometryPointSize);
    EXPECT_TRUE(it.core12.drawIndirectCount && it.core12.shaderOutputLayer &&
                it.core12.shaderOutputViewportIndex);
    EXPECT_TRUE(it.capture.transformFeedback && it.capture.geometryStreams);
    EXPECT_EQ(it.limits.maxViewports, 16U);
    EXPECT_GE(it.limits.maxDrawIndirectCount, 65535U);
    EXPECT_EQ(it.ofCapture.maxTransformFeedbackStreams, 4U);
    EXPECT_EQ(it.ofCapture.maxTransformFeedbackBuffers, 4U);
    EXPECT_GE(it.ofCapture.maxTransformFeedbackBufferSize, 1U << 27);
    EXPECT_TRUE(it.ofCapture.transformFeedbackQueries && it.ofCapture.transformFeedbackDraw);
    for (const char* name :
         {VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME, VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME,
          VK_EXT_SHADER_VIEWPORT_INDEX_LAYER_EXTENSION_NAME,
          VK_EXT_PRIMITIVES_GENERATED_QUERY_EXTENSION_NAME}) {
      EXPECT_EQ(std::ranges::count(it.extensions, name), 1) << name;
    }
  }
}

TEST(SuppliedFeatures, CanBeDisabled) {
  Stack stack = playing("panvk-g610");
  stack.settings["DISABLE"] = "geometry_streams,multi_viewport,fill_mode_non_solid,vertex_stores";
  const Offered it(stack);
  EXPECT_FALSE(it.core.multiViewport || it.core.fillModeNonSolid ||
               it.core.vertexPipelineStoresAndAtomics);
  EXPECT_FALSE(it.capture.geometryStreams || it.core12.shaderOutputViewportIndex);
  EXPECT_TRUE(it.capture.transformFeedback);
  EXPECT_EQ(it.ofCapture.maxTransformFeedbackStreams, 1U);
}

TEST(SuppliedFeatures, LeaveOrdinaryPipelinesAsTheyAre) {
  for (const char* profile : {"panvk-g610", "arm-g715-r54", "v3dv-pi5"}) {
    Recipe recipe = trianglesFrom(Stage::Vertex);
    std::map<Stage, Spirv> given;
    recipe.edit = [&](const std::map<Stage, Spirv>& code) { given = code; };
    const int before = journal().dispatches;
    perform(playing(profile), [&](Studio& s) {
      s.use(recipe);
      s.beginPass();
      s.draw(bindTriangles(s, overlappingTriangles(2)));
      s.endPass();
    });
    EXPECT_EQ(journal().dispatches, before);
    for (const auto& [stage, code] : given)
      EXPECT_EQ(codeOf(journal().pipelines.back(), stage), code);
  }
}

// Uses all that a wrapper fakes, and more. Lavapipe draws the corners that clipping makes only in
// the first viewport, and leaves their index uninitialized unless the fragment shader reads it.
void useEverything(Studio& s, Stage last) {
  Recipe recipe = trianglesFrom(
      last,
      "gl_ViewportIndex = choice; gl_ClipDistance[0] = 4 * choice + gl_Position.w * "
      "0.3125 + gl_Position.x;"
      "atomicAdd(stores[choice], 1); gl_PointSize = 2; kept = value;",
      "gl_ViewportIndex", "layout(location = 2, xfb_buffer = 0, xfb_offset = 0) out vec4 kept;");
  recipe.viewports = 2;
  recipe.polygonMode = VK_POLYGON_MODE_POINT;
  recipe.fix = [](const FixedState& state) {
    for (const uint32_t i : {0, 1}) state.viewports[i] = panel(i);
  };
  s.use(recipe);
  s.freshStores();
  const VkDeviceSize start = 0;
  const Buffer captured = s.output(256, kCaptured);
  UNDERPASS_EXT(s, vkCmdBindTransformFeedbackBuffersEXT)
  (s.commands, 0, 1, &captured.handle, &start, nullptr);
  bindTriangles(s, overlappingTriangles(4, 2));
  VkBuffer draws =
      s.objects.bufferOf<uint32_t>({6, 1, 0, 0, 6, 1, 6, 0, 2}, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT)
          .handle;
  s.band("the first viewport");
  s.beginPass();
  UNDERPASS_EXT(s, vkCmdBeginTransformFeedbackEXT)(s.commands, 0, 0, nullptr, nullptr);
  vkCmdDrawIndirectCount(s.commands, draws, 0, draws, 32, 2, 16);
  UNDERPASS_EXT(s, vkCmdEndTransformFeedbackEXT)(s.commands, 0, 0, nullptr, nullptr);
  s.endPass();
}

Script everythingFrom(Stage last) {
  return [=](Studio& s) { useEverything(s, last); };
}

TEST(SuppliedFeatures, CanEachBeForced) {
  const Outcome reference = performNatively(everythingFrom(Stage::Vertex));
  for (const char* name :
       {"transform_feedback", "geometry_streams,primitives_generated_query,pipeline_library",
        "multi_viewport", "viewport_index_layer,vertex_stores", "fill_mode_non_solid",
        "multi_draw_indirect,stage_point_size", "draw_indirect_count"}) {
    SCOPED_TRACE(name);
    Stack stack = playing("");
    stack.emulate = name;
    expectSameOutcome(reference, perform(stack, everythingFrom(Stage::Vertex)));
  }
}

TEST(Wrappers, AreNotTrusted) {
  const Outcome reference = performNatively(everythingFrom(Stage::Vertex));
  for (const char* wrapper : {"vortek", "arm_wrapper"}) {
    Stack stack = playing("arm-g715-r54", wrapper);
    expectSameOutcome(reference, perform(stack, everythingFrom(Stage::Geometry)));
    stack.layer = false;
    EXPECT_TRUE(Offered(stack).core.fillModeNonSolid) << "the test driver fakes nothing";
  }
}

using NativeStages = StageTest;
UNDERPASS_ON(NativeStages, Platform::Played, Platform::OwnStages);

TEST_P(NativeStages, StoreAndAddInEachStage) {
  compare([](Studio& s) {
    s.beginPass();
    s.band("above them", true);
    s.band("the triangles");
    for (const Stage last : kLastStages) {
      s.freshStores();
      // A vertex may be shaded more than once.
      s.use(trianglesFrom(
          last,
          "atomicOr(stores[choice], 1 << int(4 * fract(value.w))); stores[8 + choice] = choice;"));
      s.draw(bindTriangles(s, overlappingTriangles(6, 4)));
    }
    s.endPass();
  });
}

TEST_P(NativeStages, ReadStorageThatIsNotMarkedReadOnly) {
  const int before = journal().dispatches;
  compare([](Studio& s) {
    s.bindStores(s.objects.bufferOf<uint32_t>({3, 5}, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT));
    s.use(trianglesFrom(Stage::Vertex, "mark = stores[choice];"));
    s.beginPass();
    s.band("above them", true);
    s.band("the triangles");
    s.draw(bindTriangles(s, overlappingTriangles(2, 2)));
    s.endPass();
  });
  EXPECT_EQ(journal().dispatches, before);
  EXPECT_NE(disassemble(codeOf(journal().pipelines.back(), Stage::Vertex)).find("NonWritable"),
            std::string::npos);
}

TEST_P(NativeStages, SizeTheirPoints) {
  compare([](Studio& s) {
    s.use({.geometry = R"(
      layout(points) in;
      layout(points, max_vertices = 1) out;
      layout(location = 0) in vec4 colors[];
      layout(location = 0) out vec4 color;
      void main() {
        gl_Position = gl_in[0].gl_Position;
        gl_PointSize = gl_in[0].gl_PointSize + 2 * (gl_PrimitiveIDIn % 2);
        color = colors[0];
        EmitVertex();
      })"});
    s.beginPass();
    s.band("two sizes");
    s.draw(8);
    s.endPass();
  });
}

}  // namespace
}  // namespace underpass::test
