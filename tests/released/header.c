/* What a program that was compiled with the released header relies on. */

#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <underpass/clip_planes.h>

#if VK_UNDERPASS_clip_planes != 1 || VK_UNDERPASS_CLIP_PLANES_SPEC_VERSION < 1 || \
    VK_MAX_CLIP_PLANES_UNDERPASS != 8 || !defined(UNDERPASS_CLIP_PLANES_H_)
#error A macro differs from the release.
#endif

typedef VkClipPlaneUNDERPASS Plane;
typedef VkPipelineClipPlanesCreateInfoUNDERPASS Info;

static int failures;

static void expect(int holds, const char* claim) {
  if (holds) return;
  printf("no longer true: %s\n", claim);
  ++failures;
}

#define EXPECT(claim) expect(claim, #claim)
#define BY_POINTER_SIZE(of64, of32) (sizeof(void*) == 8 ? (of64) : (of32))
/* Comparing pointers to different types does not compile. */
#define HAS_TYPE(object, Type) (sizeof(&(object) == (Type*)0) && sizeof(object) == sizeof(Type))
#define EXPECT_MEMBER(Struct, member, Type, offset) \
  EXPECT(offsetof(Struct, member) == (offset) && HAS_TYPE(((Struct*)0)->member, Type))

typedef void(VKAPI_PTR* SetPlanes)(VkCommandBuffer, uint32_t, uint32_t, const Plane*);

int main(void) {
  PFN_vkCmdSetClipPlanesUNDERPASS command;
  EXPECT(HAS_TYPE(command, SetPlanes));

  EXPECT(!strcmp(VK_UNDERPASS_CLIP_PLANES_EXTENSION_NAME, "VK_UNDERPASS_clip_planes"));
  EXPECT(VK_STRUCTURE_TYPE_PIPELINE_CLIP_PLANES_CREATE_INFO_UNDERPASS == 1999999000);
  EXPECT(VK_PIPELINE_CLIP_PLANES_DYNAMIC_BIT_UNDERPASS == 1);
  EXPECT(VK_PIPELINE_CLIP_PLANES_APPEND_BIT_UNDERPASS == 2);
  EXPECT(VK_PIPELINE_CLIP_PLANES_VERTEX_LOCATION_BIT_UNDERPASS == 4);
  EXPECT(VK_PIPELINE_CLIP_PLANES_FLAG_BITS_MAX_ENUM_UNDERPASS == 0x7FFFFFFF);
  EXPECT(sizeof(VkPipelineClipPlanesFlagBitsUNDERPASS) == 4);
  EXPECT(sizeof(enum VkPipelineClipPlanesFlagBitsUNDERPASS) == 4);
  EXPECT(sizeof(VkPipelineClipPlanesFlagsUNDERPASS) == 4);

  EXPECT(sizeof(struct VkClipPlaneUNDERPASS) == 16);
  EXPECT_MEMBER(Plane, a, float, 0);
  EXPECT_MEMBER(Plane, b, float, 4);
  EXPECT_MEMBER(Plane, c, float, 8);
  EXPECT_MEMBER(Plane, d, float, 12);

  EXPECT(sizeof(struct VkPipelineClipPlanesCreateInfoUNDERPASS) == BY_POINTER_SIZE(56, 32));
  EXPECT_MEMBER(Info, sType, VkStructureType, 0);
  EXPECT_MEMBER(Info, pNext, const void*, BY_POINTER_SIZE(8, 4));
  EXPECT_MEMBER(Info, flags, uint32_t, BY_POINTER_SIZE(16, 8));
  EXPECT_MEMBER(Info, mask, uint32_t, BY_POINTER_SIZE(20, 12));
  EXPECT_MEMBER(Info, planeCount, uint32_t, BY_POINTER_SIZE(24, 16));
  EXPECT_MEMBER(Info, pPlanes, const Plane*, BY_POINTER_SIZE(32, 20));
  EXPECT_MEMBER(Info, clipVertexLocation, uint32_t, BY_POINTER_SIZE(40, 24));
  EXPECT_MEMBER(Info, pClipVertexName, const char*, BY_POINTER_SIZE(48, 28));
  return failures != 0;
}
