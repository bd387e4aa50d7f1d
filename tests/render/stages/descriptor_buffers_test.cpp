// Emulated stages that find their descriptors in a descriptor buffer.

#include "tests/render/stages/patches.h"
#include "tests/support/mesa.h"

#if LAVAPIPE_IS_CURRENT()
namespace underpass::test {
namespace {

std::string reading(const char* name, int binding) {
  return "layout(set = 0, binding = " + std::to_string(binding) + ") uniform U { float " + name +
         "; };";
}

// Each stage has a binding that only it can see, and there are two sets of them.
void drawWithTwoSets(Studio& s, Recipe recipe) {
  constexpr auto kUniform = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
  VkDevice device = s.objects.device();
  VkDescriptorSetLayout setLayout =
      s.setLayout({{1, kUniform, 1, VK_SHADER_STAGE_VERTEX_BIT},
                   {2, kUniform, 1, VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT},
                   {3, kUniform, 1, VK_SHADER_STAGE_GEOMETRY_BIT},
                   {4, kUniform, 1, VK_SHADER_STAGE_FRAGMENT_BIT}},
                  VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT);
  VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes};
  vkGetPhysicalDeviceProperties2(s.objects.owner().instance().gpu(), &all);
  constexpr VkFlags kUsage = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT |
                             VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  constexpr VkDeviceSize kSetBytes = 4096;
  const Buffer descriptors = s.objects.buffer(2 * kSetBytes, kUsage);
  for (uint32_t i = 0; i < 8; ++i) {
    const Buffer value = s.objects.bufferOf<float>(
        {1.0F + i, 0, 0, 0},
        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
    const VkDescriptorAddressInfoEXT range{VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT, nullptr,
                                           value.address, 16};
    const VkDescriptorGetInfoEXT info{
        VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT, nullptr, kUniform, {.pUniformBuffer = &range}};
    VkDeviceSize offset = 0;
    UNDERPASS_EXT(s, vkGetDescriptorSetLayoutBindingOffsetEXT)
    (device, setLayout, 1 + i % 4, &offset);
    UNDERPASS_EXT(s, vkGetDescriptorEXT)
    (device, &info, sizes.uniformBufferDescriptorSize,
     &descriptors.bytes[i / 4 * kSetBytes + offset]);
  }

  recipe.vertex = reading("v", 1) + R"(
    layout(location = 0) out vec4 color;
    void main() { gl_Position = vec4(0); gl_PointSize = 1; color = vec4(v, 0, 0, 1); })";
  recipe.fragment = reading("f", 4) + R"(
    layout(location = 0) flat in vec4 color;
    layout(location = 0) out vec4 result;
    void main() { result = color + vec4(0, 0, 0, f); })";
  recipe.attributes = {};
  recipe.flags = VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT;
  recipe.layout = s.pipelineLayout({setLayout});
  s.use(recipe);
  const VkDescriptorBufferBindingInfoEXT binding{
      VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT, nullptr, descriptors.address, kUsage};
  UNDERPASS_EXT(s, vkCmdBindDescriptorBuffersEXT)(s.commands, 1, &binding);
  s.beginPass();
  for (const VkDeviceSize offset : {VkDeviceSize{0}, kSetBytes}) {
    const uint32_t index = 0;
    UNDERPASS_EXT(s, vkCmdSetDescriptorBufferOffsetsEXT)
    (s.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, recipe.layout, 0, 1, &index, &offset);
    s.band("a set");
    s.draw(6);
  }
  s.endPass();
}

TEST(StageDescriptorBuffers, ServeEachStageInEachPlan) {
  const Script script = [](Studio& s) {
    drawWithTwoSets(
        s, {.geometry = geometryShader("points", "points, max_vertices = 1", reading("g", 3) + R"(
      void main() { put(vec2(gl_PrimitiveIDIn, 0) + 0.5, colors[0] + vec4(0, g, 0, 0)); })")});
    Recipe patches = tiles();
    patches.evaluation = evaluationShader("quads", reading("e", 2) + R"(
      layout(location = 0) patch in vec4 sum;
      void main() { tile(sum + vec4(0, 0, e, 0)); })");
    drawWithTwoSets(s, patches);
  };
  Stack reference = native(), layered = stackOf(Platform::PoorLavapipe);
  reference.stageFeatures = reference.routes = layered.routes = true;
  const Outcome expected = perform(reference, script);
  EXPECT_EQ(expected.pixels[kBandHeight * kWidth], (Vec4{5, 7, 0, 9}));
  for (const char* fuses : {"true", "false"}) {
    layered.settings["FUSE_STAGES"] = fuses;
    expectSameOutcome(expected, perform(layered, script));
  }
}

}  // namespace
}  // namespace underpass::test
#endif
