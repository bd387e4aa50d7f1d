#include "tests/support/renderer.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "tests/support/libraries.h"
#include "tests/support/shader_objects.h"

namespace underpass::test {
namespace {

constexpr uint32_t kTextureLevels = std::bit_width(kSize);

// Multisampled images cannot be copied to a buffer, so a shader fetches every sample.
Spirv readBackShader(uint32_t samples) {
  return compileGlsl(Stage::Compute,
                     "#version 450\n#define SAMPLES " + std::to_string(samples) + R"(
    #if SAMPLES > 1
    #define sampler2DArray sampler2DMSArray
    #endif
    layout(local_size_x = 8, local_size_y = 8) in;
    layout(binding = 2) uniform sampler2DArray color;
    layout(binding = 3) uniform sampler2DArray depth;
    struct Sample { float r, g, b, a, depth; };
    layout(binding = 4) buffer Samples { Sample samples[]; };
    void main() {
      ivec3 at = ivec3(gl_GlobalInvocationID);
      int which = at.z % SAMPLES;
      at.z /= SAMPLES;
      uint size = gl_NumWorkGroups.x * 8;
      vec4 c = texelFetch(color, at, which);
      samples[((at.z * size + at.y) * size + at.x) * SAMPLES + which] =
          Sample(c.r, c.g, c.b, c.a, texelFetch(depth, at, which).r);
    })");
}

void waitForEverything(VkCommandBuffer commands) {
  const VkMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       &barrier, 0, nullptr, 0, nullptr);
}

// Leaves the buffer zero for the next picture.
template <typename T>
std::vector<T> takeContents(const Buffer& buffer) {
  std::vector<T> contents(buffer.bytes.size() / sizeof(T));
  if (contents.empty()) return contents;
  std::memcpy(contents.data(), buffer.bytes.data(), buffer.bytes.size());
  std::memset(buffer.bytes.data(), 0, buffer.bytes.size());
  return contents;
}

}  // namespace

Renderer::Renderer(Device& device, const Scene& scene)
    : scene_(scene), objects_(device), target_(objects_, scene) {
  color_ = objects_.image(kColorFormat, kSize, 1, scene.samples,
                          VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, scene.layers);
  depth_ = objects_.image(kDepthFormat, kSize, 1, scene.samples,
                          VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, scene.layers);
  texture_ = objects_.image(kColorFormat, kSize, kTextureLevels, VK_SAMPLE_COUNT_1_BIT, 0);
  storage_ = objects_.buffer(kSize * kSize * sizeof(uint32_t), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
  samples_ = objects_.buffer(kSize * kSize * scene.samples * scene.layers * sizeof(Sample),
                             VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
  if (scene.capturedFloats) {
    captured_ = objects_.buffer(scene.capturedFloats * sizeof(float),
                                VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT);
  }
  const VkImageView attachments[] = {depth_.view, color_.view};
  framebuffer_ = objects_.create(vkCreateFramebuffer, vkDestroyFramebuffer,
                                 {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                  .renderPass = target_.renderPass,
                                  .attachmentCount = scene.colorAttachment ? 2u : 1u,
                                  .pAttachments = attachments,
                                  .width = kSize,
                                  .height = kSize,
                                  .layers = scene.viewMask ? 1 : scene.layers});
  occlusion_ = objects_.create(vkCreateQueryPool, vkDestroyQueryPool,
                               {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                .queryType = VK_QUERY_TYPE_OCCLUSION,
                                .queryCount = 1});
  createDescriptors();
  readBack_ = objects_.computePipeline(readBackShader(scene.samples), target_.layout);
  for (const Draw& draw : scene.draws) {
    if (usesShaderObjects()) {
      binders_.push_back(makeShaderObjects(device, objects_, scene, draw));
      continue;
    }
    VkPipeline pipeline =
        scene.route == Route::Whole
            ? objects_.pipeline(PipelineInfo(device, target_, draw).info, draw.cache)
            : linkFromLibraries(device, objects_, scene, draw, target_.layout);
    binders_.emplace_back([pipeline](VkCommandBuffer commands) {
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    });
    received_.push_back(journal().pipelines.back());
  }
}

void Renderer::createDescriptors() {
  const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2},
                                        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 3}};
  const VkDescriptorSetAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = objects_.create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                        {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                         .maxSets = 1,
                                         .poolSizeCount = std::size(sizes),
                                         .pPoolSizes = sizes}),
      .descriptorSetCount = 1,
      .pSetLayouts = &target_.setLayout};
  UNDERPASS_CHECK(vkAllocateDescriptorSets(objects_.device(), &allocation, &set_));

  const auto write = [&](Binding binding, VkDescriptorType type, const VkDescriptorImageInfo& image,
                         const VkDescriptorBufferInfo& buffer) {
    const VkWriteDescriptorSet info{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                    .dstSet = set_,
                                    .dstBinding = binding,
                                    .descriptorCount = 1,
                                    .descriptorType = type,
                                    .pImageInfo = &image,
                                    .pBufferInfo = &buffer};
    vkUpdateDescriptorSets(objects_.device(), 1, &info, 0, nullptr);
  };
  VkSampler nearest = objects_.create(
      vkCreateSampler, vkDestroySampler,
      {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .maxLod = VK_LOD_CLAMP_NONE});
  for (const auto& [binding, image] :
       {std::pair{kTextureBinding, texture_}, {kColorBinding, color_}, {kDepthBinding, depth_}}) {
    write(binding, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
          {nearest, image.view, VK_IMAGE_LAYOUT_GENERAL}, {});
  }
  write(kStorageBinding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, {},
        {storage_.handle, 0, VK_WHOLE_SIZE});
  write(kSamplesBinding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, {},
        {samples_.handle, 0, VK_WHOLE_SIZE});
}

void Renderer::clearImages(VkCommandBuffer commands) const {
  constexpr VkImageLayout kLayout = VK_IMAGE_LAYOUT_GENERAL;
  for (const Image& image : {color_, depth_, texture_}) {
    const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                       .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                       .newLayout = kLayout,
                                       .image = image.handle,
                                       .subresourceRange = image.range};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr, 1, &barrier);
  }
  const VkClearColorValue nothing{};
  vkCmdClearColorImage(commands, color_.handle, kLayout, &nothing, 1, &color_.range);
  const VkClearDepthStencilValue farthest{.depth = 1};
  vkCmdClearDepthStencilImage(commands, depth_.handle, kLayout, &farthest, 1, &depth_.range);
  for (uint32_t level = 0; level < kTextureLevels; ++level) {
    const VkClearColorValue value{.float32 = {static_cast<float>(level), 0, 0, 1}};
    const VkImageSubresourceRange range{VK_IMAGE_ASPECT_COLOR_BIT, level, 1, 0, 1};
    vkCmdClearColorImage(commands, texture_.handle, kLayout, &value, 1, &range);
  }
}

void Renderer::bindSet(VkCommandBuffer commands, VkPipelineBindPoint point) const {
  vkCmdBindDescriptorSets(commands, point, target_.layout, 0, 1, &set_, 0, nullptr);
}

void Renderer::setDynamicState(VkCommandBuffer commands, const Draw& draw) const {
  VkDevice device = objects_.device();
  for (const VkDynamicState state : draw.dynamic) {
    if (state == VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY) {
      vkCmdSetPrimitiveTopology(commands, draw.topology);
    } else if (state == VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) {
      vkCmdSetRasterizerDiscardEnable(commands, draw.rasterizerDiscard);
    } else if (state == VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT) {
      UNDERPASS_DEVICE_COMMAND(device, vkCmdSetRasterizationSamplesEXT)(commands, scene_.samples);
    } else if (state == VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT) {
      UNDERPASS_DEVICE_COMMAND(device, vkCmdSetPatchControlPointsEXT)(commands, draw.controlPoints);
    } else if (state == VK_DYNAMIC_STATE_VERTEX_INPUT_EXT) {
      setVertexInput(device, commands);
    }
  }
}

void Renderer::recordDraw(VkCommandBuffer commands, size_t index,
                          const std::function<void(Vertex&)>& edit) {
  VkDevice device = objects_.device();
  const Draw& draw = scene_.draws[index];
  binders_[index](commands);
  setDynamicState(commands, draw);

  std::vector<Vertex> vertices = draw.vertices;
  if (edit) std::ranges::for_each(vertices, edit);
  VkBuffer buffer = objects_.bufferOf(vertices, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT).handle;
  const VkDeviceSize start = 0;
  const VkDeviceSize stride = sizeof(Vertex);
  if (std::ranges::count(draw.dynamic, VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE)) {
    vkCmdBindVertexBuffers2(commands, 0, 1, &buffer, &start, nullptr, &stride);
  } else {
    vkCmdBindVertexBuffers(commands, 0, 1, &buffer, &start);
  }
  if (captured_.handle) {
    const auto bind = UNDERPASS_DEVICE_COMMAND(device, vkCmdBindTransformFeedbackBuffersEXT);
    const VkDeviceSize size = captured_.bytes.size();
    bind(commands, 0, 1, &captured_.handle, &start, &size);
    UNDERPASS_DEVICE_COMMAND(device, vkCmdBeginTransformFeedbackEXT)(commands, 0, 0, {}, {});
  }
  if (draw.commands) {
    draw.commands(objects_, commands);
  } else {
    vkCmdDraw(commands, vertices.size(), 1, 0, 0);
  }
  if (captured_.handle) {
    UNDERPASS_DEVICE_COMMAND(device, vkCmdEndTransformFeedbackEXT)(commands, 0, 0, {}, {});
  }
}

void Renderer::beginPass(VkCommandBuffer commands) const {
  const VkRenderPassBeginInfo pass{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderPass = target_.renderPass,
                                   .framebuffer = framebuffer_,
                                   .renderArea = {.extent = {kSize, kSize}}};
  if (!usesShaderObjects()) {
    return vkCmdBeginRenderPass(commands, &pass,
                                scene_.secondaries ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS
                                                   : VK_SUBPASS_CONTENTS_INLINE);
  }
  const VkRenderingAttachmentInfo color{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, nullptr,
                                        color_.view, VK_IMAGE_LAYOUT_GENERAL};
  VkRenderingAttachmentInfo depth = color;
  depth.imageView = depth_.view;
  const VkRenderingInfo rendering{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                  .renderArea = pass.renderArea,
                                  .layerCount = scene_.layers,
                                  .viewMask = scene_.viewMask,
                                  .colorAttachmentCount = 1,
                                  .pColorAttachments = &color,
                                  .pDepthAttachment = &depth};
  vkCmdBeginRendering(commands, &rendering);
}

void Renderer::recordPass(VkCommandBuffer commands, const std::function<void(Vertex&)>& edit) {
  beginPass(commands);
  if (scene_.secondaries) {
    for (size_t i = 0; i < binders_.size(); ++i) {
      VkCommandBuffer secondary = objects_.beginCommands(target_.renderPass);
      bindSet(secondary, VK_PIPELINE_BIND_POINT_GRAPHICS);
      recordDraw(secondary, i, edit);
      UNDERPASS_CHECK(vkEndCommandBuffer(secondary));
      vkCmdExecuteCommands(commands, 1, &secondary);
    }
  } else {
    if (counts()) vkCmdBeginQuery(commands, occlusion_, 0, VK_QUERY_CONTROL_PRECISE_BIT);
    bindSet(commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
    for (size_t i = 0; i < binders_.size(); ++i) recordDraw(commands, i, edit);
    if (counts()) vkCmdEndQuery(commands, occlusion_, 0);
  }
  (usesShaderObjects() ? vkCmdEndRendering : vkCmdEndRenderPass)(commands);
}

Picture Renderer::draw(const std::function<void(Vertex&)>& edit) {
  VkCommandBuffer commands = objects_.beginCommands();
  waitForEverything(commands);
  clearImages(commands);
  vkCmdResetQueryPool(commands, occlusion_, 0, 1);
  waitForEverything(commands);
  if (scene_.beforePass) scene_.beforePass(objects_, commands);
  recordPass(commands, edit);
  waitForEverything(commands);

  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, readBack_);
  bindSet(commands, VK_PIPELINE_BIND_POINT_COMPUTE);
  vkCmdDispatch(commands, kSize / 8, kSize / 8, scene_.samples * scene_.layers);
  waitForEverything(commands);
  UNDERPASS_CHECK(vkEndCommandBuffer(commands));
  for (int i = 0; i < scene_.submissions; ++i) objects_.submit(commands);

  Picture picture{.samplesPerPixel = scene_.samples,
                  .samples = takeContents<Sample>(samples_),
                  .storage = takeContents<uint32_t>(storage_),
                  .captured = takeContents<float>(captured_),
                  .received = received_};
  if (!counts()) return picture;
  UNDERPASS_CHECK(vkGetQueryPoolResults(objects_.device(), occlusion_, 0, 1, sizeof(uint64_t),
                                        &picture.occlusion, sizeof(uint64_t),
                                        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
  return picture;
}

}  // namespace underpass::test
