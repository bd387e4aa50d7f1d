#include "tests/layer/workload.h"

#include <underpass/clip_planes.h>

#include "tests/support/libraries.h"
#include "tests/support/programs.h"
#include "tests/support/shader_objects.h"
#include "tests/support/shapes.h"

namespace underpass::test {

Stack workloadStack() {
  return {.validation = false,
          .hide = "clip_distance,cull_distance,draw_parameters",
          .settings = {{"LOG_FILE", "/dev/null"}},
          .planesExtension = true,
          .routes = true};
}

Draw drawWithValues() {
  static const VkPipelineClipPlanesCreateInfoUNDERPASS kDynamic{
      VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS, nullptr,
      VK_PIPELINE_CLIP_PLANES_DYNAMIC_BIT_UNDERPASS, 1};
  return {.shaders = {vertexShader("void main() { place(); outColor *= gl_BaseInstanceARB; }",
                                   "#extension GL_ARB_shader_draw_parameters : require\n"),
                      fragmentShader()},
          .chain = &kDynamic};
}

void createAndRecord(Device& device, const Draw& draw, Route route, uint32_t count) {
  const Scene scene{.route = route};
  Objects objects(device);
  const Target target(objects, scene);
  std::function<void(VkCommandBuffer)> bind;
  if (route >= Route::Objects) {
    bind = makeShaderObjects(device, objects, scene, draw);
  } else {
    VkPipeline pipeline = route == Route::Whole
                              ? objects.pipeline(PipelineInfo(device, target, draw).info)
                              : linkFromLibraries(device, objects, scene, draw, target.layout);
    bind = [pipeline](VkCommandBuffer commands) {
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    };
  }

  VkCommandBuffer commands =
      objects.beginCommands(route >= Route::Objects ? VK_NULL_HANDLE : target.renderPass);
  const VkRenderingInfo rendering{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                  .renderArea = {.extent = {kSize, kSize}},
                                  .layerCount = 1};
  if (route >= Route::Objects) vkCmdBeginRendering(commands, &rendering);
  bind(commands);
  const auto setPlanes = UNDERPASS_DEVICE_COMMAND(device.handle(), vkCmdSetClipPlanesUNDERPASS);
  for (uint32_t i = 0; i < count; ++i) {
    const VkClipPlaneUNDERPASS plane{1, 0, 0, static_cast<float>(i)};
    setPlanes(commands, 1, 1, &plane);
    vkCmdDraw(commands, 3, 1, 0, i);
  }
  if (route >= Route::Objects) vkCmdEndRendering(commands);
  UNDERPASS_CHECK(vkEndCommandBuffer(commands));
}

Stack stageStack() {
  return {.validation = false,
          .hide = "clip_distance,cull_distance,geometry,tessellation",
          .settings = {{"LOG_FILE", "/dev/null"}, {"SCRATCH_MIB", "4"}}};
}

std::vector<Draw> drawsWithStages() {
  const std::vector<Vertex> vertices = rectangle({.planes = {kKeepLeft}});
  return {drawWith({.geometry = true}, vertices), drawWith({.tessellation = true}, vertices),
          drawWith({.tessellation = true, .geometry = true}, vertices)};
}

uint64_t createAndSubmit(Device& device, const Draw& draw) {
  Objects objects(device);
  PipelineInfo described(device, Target(objects, {.colorAttachment = false}), draw);
  described.info.renderPass = VK_NULL_HANDLE;
  VkPipeline pipeline = objects.pipeline(described.info);
  const Buffer vertices = objects.bufferOf(draw.vertices, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
  const auto count = static_cast<uint32_t>(draw.vertices.size());
  const Buffer indirect = objects.bufferOf(std::vector<VkDrawIndirectCommand>{{count, 1, 0, 0}},
                                           VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
  VkQueryPool query = objects.create(vkCreateQueryPool, vkDestroyQueryPool,
                                     {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                      .queryType = VK_QUERY_TYPE_OCCLUSION,
                                      .queryCount = 1});

  VkCommandBuffer commands = objects.beginCommands();
  const VkRenderingInfo rendering{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                  .renderArea = {.extent = {kSize, kSize}},
                                  .layerCount = 1};
  const VkDeviceSize offset = 0;
  vkCmdResetQueryPool(commands, query, 0, 1);
  vkCmdBeginRendering(commands, &rendering);
  vkCmdBeginQuery(commands, query, 0, VK_QUERY_CONTROL_PRECISE_BIT);
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
  vkCmdBindVertexBuffers(commands, 0, 1, &vertices.handle, &offset);
  vkCmdDraw(commands, count, 1, 0, 0);
  vkCmdDrawIndirect(commands, indirect.handle, 0, 1, 0);
  vkCmdEndQuery(commands, query, 0);
  vkCmdEndRendering(commands);
  UNDERPASS_CHECK(vkEndCommandBuffer(commands));
  {
    // The application must keep its threads apart on a queue.
    static std::mutex queue;
    const std::lock_guard lock(queue);
    objects.submit(commands);
  }
  uint64_t samples = 0;
  UNDERPASS_CHECK(vkGetQueryPoolResults(device.handle(), query, 0, 1, sizeof(samples), &samples,
                                        sizeof(samples),
                                        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
  return samples;
}

}  // namespace underpass::test
