#include "tests/layer/workload.h"

#include <underpass/clip_planes.h>

#include "tests/support/libraries.h"
#include "tests/support/programs.h"
#include "tests/support/shader_objects.h"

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

}  // namespace underpass::test
