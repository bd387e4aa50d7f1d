/* VK_UNDERPASS_clip_planes: user clip planes, as OpenGL has them. The device extension is provided
 * by VK_LAYER_UNDERPASS_lowering, whose manual lists the extensions that cannot be enabled beside
 * it, such as mesh shaders. This header is C99, and under the MIT licence.
 */
#ifndef UNDERPASS_CLIP_PLANES_H_
#define UNDERPASS_CLIP_PLANES_H_

#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VK_UNDERPASS_clip_planes 1
#define VK_UNDERPASS_CLIP_PLANES_SPEC_VERSION 1
#define VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME "VK_UNDERPASS_clip_planes"

#define VK_MAX_CLIP_PLANES_UNDERPASS 8U

/* Not registered with Khronos, and far from every number that is. */
#define VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS ((VkStructureType)1999999000)

/* Keeps the points (x, y, z, w) where a x + b y + c z + d w >= 0. */
typedef struct VkClipPlaneUNDERPASS {
  float a, b, c, d;
} VkClipPlaneUNDERPASS;

typedef enum VkPipelineClipPlanesFlagBitsUNDERPASS {
  /* vkCmdSetClipPlanesUNDERPASS applies to the pipeline. */
  VK_PIPELINE_CLIP_PLANES_DYNAMIC_BIT_UNDERPASS = 0x1,
  /* A shader that writes clip distances gets the planes after them, and is not left alone. */
  VK_PIPELINE_CLIP_PLANES_APPEND_BIT_UNDERPASS = 0x2,
  /* clipVertexLocation is used. */
  VK_PIPELINE_CLIP_PLANES_VERTEX_LOCATION_BIT_UNDERPASS = 0x4,
  VK_PIPELINE_CLIP_PLANES_FLAG_BITS_MAX_ENUM_UNDERPASS = 0x7FFFFFFF
} VkPipelineClipPlanesFlagBitsUNDERPASS;
typedef VkFlags VkPipelineClipPlanesFlagsUNDERPASS;

/* Extends VkGraphicsPipelineCreateInfo (of libraries: the pre-rasterization one, or the link), and
 * the VkShaderCreateInfoEXT of a stage before the rasterizer. */
typedef struct VkPipelineClipPlanesCreateInfoUNDERPASS {
  VkStructureType sType;
  const void* pNext;
  VkPipelineClipPlanesFlagsUNDERPASS flags;
  /* Bit i enables plane i. In a dynamic pipeline: the planes that a command can enable. */
  uint32_t mask;
  /* A dynamic pipeline uses these until a command sets others, and may have none. */
  uint32_t planeCount;
  const VkClipPlaneUNDERPASS* pPlanes;
  /* The planes apply to Position, unless one of these names a vec3 or vec4 output of the last stage
   * before the rasterizer. */
  uint32_t clipVertexLocation;
  const char* pClipVertexName;
} VkPipelineClipPlanesCreateInfoUNDERPASS;

/* Sets the planes and mask for the later draws with dynamic pipelines in this command buffer. A bad
 * argument is logged, and makes vkEndCommandBuffer fail. Get it with vkGetDeviceProcAddr. */
typedef void(VKAPI_PTR* PFN_vkCmdSetClipPlanesUNDERPASS)(VkCommandBuffer commandBuffer,
                                                         uint32_t mask, uint32_t planeCount,
                                                         const VkClipPlaneUNDERPASS* pPlanes);

#ifdef __cplusplus
}
#endif

#endif
