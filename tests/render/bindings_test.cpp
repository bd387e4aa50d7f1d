// Lowered pipelines with the application's caches, and its newer ways of binding resources.

#include <gtest/gtest.h>

#include "tests/support/compare.h"
#include "tests/support/mesa.h"
#include "tests/support/programs.h"
#include "tests/support/renderer.h"
#include "tests/support/shapes.h"

namespace underpass::test {
namespace {

const Surface kCut{.planes = {kDiagonal}, .perspective = true};

TEST(PipelineCache, StaysRightWhenALoweringIsTurnedOnOrOff) {
  const Draw whole = drawWith({.clip = 0}, rectangle(kCut));
  const Stack plain{.hide = ""};
  const Stack cutting{.settings = {{"CLIP_PLANES", spelled(kCut.planes)}}};
  std::vector<char> saved;
  for (const bool cuts : {true, false, true}) {
    Device device(cuts ? cutting : plain);
    Objects objects(device);
    Draw draw = whole;
    draw.cache = objects.create(
        vkCreatePipelineCache, vkDestroyPipelineCache,
        {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, nullptr, 0, saved.size(), saved.data()});
    expectSame(renderOn(native(), {.draws = {cuts ? drawWith({}, rectangle(kCut)) : whole}}),
               render(device, {.draws = {draw}}));
    size_t size = 0;
    UNDERPASS_CHECK(vkGetPipelineCacheData(device.handle(), draw.cache, &size, nullptr));
    saved.resize(size);
    UNDERPASS_CHECK(vkGetPipelineCacheData(device.handle(), draw.cache, &size, saved.data()));
  }
}

// Debian 12's lavapipe has neither of these.
#if LAVAPIPE_IS_CURRENT() && defined(VK_EXT_descriptor_heap)

#define COMMAND(name) UNDERPASS_DEVICE_COMMAND(objects.device(), name)

constexpr VkFlags kAddressed = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
constexpr VkDescriptorType kUniforms = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;

// Its plane comes from a uniform buffer.
Draw drawWithUniformPlane() {
  return {.shaders = {vertexShader(R"(
            layout(binding = 0) uniform Plane { vec4 plane; };
            void main() { place(); gl_ClipDistance[0] = dot(plane, position); })"),
                      glslShader(Stage::Fragment, R"(
            layout(location = 0) in vec4 color;
            layout(location = 0) out vec4 outColor;
            void main() { outColor = color; })")},
          .vertices = rectangle(kCut)};
}

Buffer uploadPlane(Objects& objects) {
  return objects.bufferOf<Vec4>({kDiagonal.inClipSpace()},
                                kAddressed | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
}

// `bind` runs with the pipeline of `draw` bound.
void expectClipped(const Draw& draw, const Commands& bind) {
  const Scene reference{.draws = {drawWith({}, rectangle(kCut))}};
  Scene scene = reference;
  scene.draws[0].commands = [&](Objects& objects, VkCommandBuffer commands) {
    const PipelineInfo pipeline(objects.owner(), Target(objects), draw);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, objects.pipeline(pipeline.info));
    bind(objects, commands);
    vkCmdDraw(commands, 6, 1, 0, 0);
  };
  expectAsSpelledOut(reference, scene, {.routes = true});
}

TEST(DescriptorBuffers, FeedALoweredPipeline) {
  Objects objects(sharedDevice({.routes = true}));
  const VkDescriptorSetLayoutBinding binding{0, kUniforms, 1, VK_SHADER_STAGE_VERTEX_BIT};
  VkDescriptorSetLayout set =
      objects.create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                     {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr,
                      VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT, 1, &binding});
  Draw draw = drawWithUniformPlane();
  draw.layout =
      objects.create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                     {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set});
  draw.edit = [](auto& info) { info.flags = VK_PIPELINE_CREATE_DESCRIPTOR_BUFFER_BIT_EXT; };

  VkPhysicalDeviceDescriptorBufferPropertiesEXT sizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_PROPERTIES_EXT};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes};
  vkGetPhysicalDeviceProperties2(objects.owner().instance().gpu(), &properties);
  constexpr VkFlags kUsage = kAddressed | VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT;
  const Buffer descriptors = objects.buffer(4096, kUsage);
  const VkDescriptorAddressInfoEXT plane{VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT, nullptr,
                                         uploadPlane(objects).address, sizeof(Vec4)};
  const VkDescriptorGetInfoEXT wanted{
      VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT, nullptr, kUniforms, {.pUniformBuffer = &plane}};
  COMMAND(vkGetDescriptorEXT)
  (objects.device(), &wanted, sizes.uniformBufferDescriptorSize, descriptors.bytes.data());

  expectClipped(draw, [&](Objects&, VkCommandBuffer commands) {
    const VkDescriptorBufferBindingInfoEXT buffer{
        VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT, nullptr, descriptors.address, kUsage};
    const uint32_t index = 0;
    const VkDeviceSize offset = 0;
    COMMAND(vkCmdBindDescriptorBuffersEXT)(commands, 1, &buffer);
    COMMAND(vkCmdSetDescriptorBufferOffsetsEXT)
    (commands, VK_PIPELINE_BIND_POINT_GRAPHICS, draw.layout, 0, 1, &index, &offset);
  });
}

TEST(DescriptorHeaps, FeedALoweredPipeline) {
  Objects objects(sharedDevice({.routes = true}));
  VkPhysicalDeviceDescriptorHeapPropertiesEXT sizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_HEAP_PROPERTIES_EXT};
  VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes};
  vkGetPhysicalDeviceProperties2(objects.owner().instance().gpu(), &properties);
  constexpr uint32_t kOwnBytes = 4096;
  const Buffer heap = objects.buffer(kOwnBytes + sizes.minResourceHeapReservedRange,
                                     kAddressed | VK_BUFFER_USAGE_DESCRIPTOR_HEAP_BIT_EXT);
  const VkDeviceAddressRangeEXT plane{uploadPlane(objects).address, sizeof(Vec4)};
  const VkResourceDescriptorInfoEXT wanted{VK_STRUCTURE_TYPE_RESOURCE_DESCRIPTOR_INFO_EXT,
                                           nullptr,
                                           kUniforms,
                                           {.pAddressRange = &plane}};
  const VkHostAddressRangeEXT place{heap.bytes.data() + kOwnBytes / 2, sizes.bufferDescriptorSize};
  UNDERPASS_CHECK(COMMAND(vkWriteResourceDescriptorsEXT)(objects.device(), 1, &wanted, &place));

  const VkDescriptorSetAndBindingMappingEXT mapping{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_AND_BINDING_MAPPING_EXT,
      .bindingCount = 1,
      .resourceMask = VK_SPIRV_RESOURCE_TYPE_ALL_EXT,
      .source = VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_CONSTANT_OFFSET_EXT,
      .sourceData = {.constantOffset = {.heapOffset = kOwnBytes / 2}}};
  const VkShaderDescriptorSetAndBindingMappingInfoEXT mappings{
      VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT, nullptr, 1, &mapping};
  const VkPipelineCreateFlags2CreateInfo usesHeaps{
      VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, nullptr,
      VK_PIPELINE_CREATE_2_DESCRIPTOR_HEAP_BIT_EXT};
  Draw draw = drawWithUniformPlane();
  draw.chain = &usesHeaps;
  draw.edit = [&](VkGraphicsPipelineCreateInfo& info) {
    info.layout = VK_NULL_HANDLE;
    const_cast<VkPipelineShaderStageCreateInfo*>(info.pStages)->pNext = &mappings;
  };
  expectClipped(draw, [&](Objects&, VkCommandBuffer commands) {
    const VkBindHeapInfoEXT bound{VK_STRUCTURE_TYPE_BIND_HEAP_INFO_EXT,
                                  nullptr,
                                  {heap.address, heap.bytes.size()},
                                  kOwnBytes,
                                  sizes.minResourceHeapReservedRange};
    COMMAND(vkCmdBindResourceHeapEXT)(commands, &bound);
  });
}

#endif

}  // namespace
}  // namespace underpass::test
