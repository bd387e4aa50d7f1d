#include "layer/core/hook.h"
#include "layer/services/draw_values/draw_values.h"
#include "layer/services/pipelines/pipelines.h"

namespace underpass::layer {
namespace {

static_assert(VK_MAX_CLIP_PLANES_UNDERPASS == passes::kMaxDistances);

// The application's planes as plain data. Throws an ir::Error that starts with `where`.
passes::ClipPlanes planesOf(const VkPipelineClipPlanesCreateInfoUNDERPASS& info,
                            const std::string& where) {
  constexpr VkFlags kDynamic = VK_PIPELINE_CLIP_PLANES_DYNAMIC_BIT_UNDERPASS;
  constexpr VkFlags kAppend = VK_PIPELINE_CLIP_PLANES_APPEND_BIT_UNDERPASS;
  constexpr VkFlags kByLocation = VK_PIPELINE_CLIP_PLANES_VERTEX_LOCATION_BIT_UNDERPASS;
  auto refuseIf = [&](bool isWrong, const std::string& fault) {
    if (isWrong) ir::unsupported(where + ": " + fault);
  };
  refuseIf(info.flags & ~(kDynamic | kAppend | kByLocation),
           "flags has a bit that this version does not know");
  refuseIf(info.planeCount > 0 && !info.pPlanes, "pPlanes is null");
  refuseIf(info.clipVertexLocation != 0 && !(info.flags & kByLocation),
           "clipVertexLocation is set without its flag");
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
  const std::string fault = passes::faultOf(request);
  refuseIf(!fault.empty(), fault);
  return request;
}

// The application's planes take the place of the settings'.
void describe(const Device&, const GraphicsState& state, LoweringRequest& request) {
  const auto* given = find<VkPipelineClipPlanesCreateInfoUNDERPASS>(state.info().pNext);
  if (!given) return;
  passes::ClipPlanes planes = planesOf(*given, "VkPipelineClipPlanesCreateInfoUNDERPASS");
  if (!request.has(spv::ExecutionModelVertex) || request.isSkipped()) return;
  request.state.clipPlanes = std::move(planes);
  request.asksForPlanes = request.needsLowering = true;
}

void setPlanes(CommandBuffer& buffer, uint32_t mask, uint32_t count,
               const VkClipPlaneUNDERPASS* planes) {
  setClipPlanes(buffer, planesOf({.mask = mask, .planeCount = count, .pPlanes = planes},
                                 "vkCmdSetClipPlanesUNDERPASS"));
}

void attach(Device& device, const VkDeviceCreateInfo&) {
  addPipelineStep(device, {.describe = describe});
}

PFN_vkVoidFunction findCommand(const DeviceDispatch&, std::string_view name) {
  if (name != "vkCmdSetClipPlanesUNDERPASS") return nullptr;
  return erased(Thunk<setPlanes, PFN_vkCmdSetClipPlanesUNDERPASS>::call);
}

}  // namespace

extern const Implementation kClipPlanesExtension{.attach = attach, .findCommand = findCommand};

}  // namespace underpass::layer
