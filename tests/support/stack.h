#pragma once

#include <vulkan/vulkan_core.h>

#include <map>
#include <string>

namespace underpass::test {

enum class Driver { Lavapipe, SwiftShader };

// The driver that lavapipe plays in stacks that are made now; empty for none. The option --play
// sets it.
std::string& playedProfile();

// What a test runs on: application -> Underpass -> validation -> test driver -> real driver.
// The default is the layer over a lavapipe without clip and cull distances.
struct Stack {
  Driver driver = Driver::Lavapipe;
  bool layer = true;
  bool validation = true;
  std::string hide = "clip_distance,cull_distance";  // UNDERPASS_TEST_HIDE
  std::string emulate;                               // VK_UNDERPASS_EMULATE, unless empty
  uint32_t apiVersion = VK_API_VERSION_1_3;
  // Whether the application enables sampleRateShading and demote. Otherwise the layer has to.
  bool shadingFeatures = false;
  std::map<std::string, std::string> settings;  // The layer's other settings, by upper-case key.
  bool planesExtension = false;                 // Whether the application enables ours.
  bool synchronizationValidation = false;
  bool routes = false;  // Whether it enables libraries, shader objects and all the other routes.
  // Whether it enables all that bears on the stages before the rasterizer, in place of what scenes
  // use.
  bool stageFeatures = false;
  bool robust = false;           // With those, all of robustness2.
  bool robustPipelines = false;  // With those, pipelineRobustness.
  bool memoryModel = false;      // With those, Vulkan's memory model without its device scope.
  std::string play = playedProfile();  // UNDERPASS_TEST_PLAY, on lavapipe
  std::string keep;                    // UNDERPASS_TEST_KEEP

  bool operator==(const Stack&) const = default;
};

// The reference: no layer, and all that it emulates is native.
inline Stack native() {
  return {.layer = false,
          .hide = "",
          .shadingFeatures = true,
          .keep =
              "clip_distance,cull_distance,draw_parameters,geometry,tessellation,transform_"
              "feedback,geometry_streams,primitives_generated,layer_output,fill_modes,multi_draw_"
              "indirect,draw_indirect_count,vertex_stores,stage_point_size,pipeline_library,"
              "robust_buffers,robust_images,null_descriptors,robustness2,texture_compression_bc"};
}

}  // namespace underpass::test
