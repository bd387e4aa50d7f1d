#include "layer/pipeline/planes_request.h"

namespace underpass::layer {

static_assert(VK_MAX_CLIP_PLANES_UNDERPASS == passes::kMaxDistances);

ir::Result<passes::ClipPlanes> planesRequest(const VkPipelineClipPlanesCreateInfoUNDERPASS& info) {
  constexpr VkFlags kDynamic = VK_PIPELINE_CLIP_PLANES_DYNAMIC_BIT_UNDERPASS;
  constexpr VkFlags kAppend = VK_PIPELINE_CLIP_PLANES_APPEND_BIT_UNDERPASS;
  constexpr VkFlags kByLocation = VK_PIPELINE_CLIP_PLANES_VERTEX_LOCATION_BIT_UNDERPASS;
  return ir::attempt([&] {
    if (info.flags & ~(kDynamic | kAppend | kByLocation)) {
      ir::unsupported("flags has a bit that this version does not know");
    }
    if (info.planeCount > 0 && !info.pPlanes) ir::unsupported("pPlanes is null");
    if (info.clipVertexLocation != 0 && !(info.flags & kByLocation)) {
      ir::unsupported("clipVertexLocation is set without its flag");
    }
    passes::ClipPlanes request{.mask = info.mask,
                               .perDraw = (info.flags & kDynamic) != 0,
                               .append = (info.flags & kAppend) != 0};
    // One too many is enough to be refused.
    for (uint32_t i = 0; i < info.planeCount && i <= passes::kMaxDistances; ++i) {
      const VkClipPlaneUNDERPASS& plane = info.pPlanes[i];
      request.planes.push_back({plane.a, plane.b, plane.c, plane.d});
    }
    if (info.flags & kByLocation) request.clipVertex.location = info.clipVertexLocation;
    if (info.pClipVertexName) request.clipVertex.name = info.pClipVertexName;
    if (const std::string fault = passes::faultOf(request); !fault.empty()) ir::unsupported(fault);
    return request;
  });
}

}  // namespace underpass::layer
