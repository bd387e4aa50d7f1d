// The driver always fills. In the other modes the pre-pass turns triangles into lines or points.

#include "layer/core/command_buffer.h"
#include "layer/core/device_request.h"
#include "layer/core/implementation.h"
#include "layer/services/pipelines/pipelines.h"

namespace underpass::layer {
namespace {

using passes::Outline;

constexpr std::string_view kDynamicMode = "extendedDynamicState3PolygonMode";

struct FillModes {
  bool keepsDynamicMode = false;
};

Outline outlineOf(std::optional<VkPolygonMode> mode) {
  if (mode == VK_POLYGON_MODE_LINE) return Outline::Edges;
  return mode == VK_POLYGON_MODE_POINT ? Outline::Corners : Outline::None;
}

void describe(const Device&, const GraphicsState& state, LoweringRequest& request) {
  request.state.raster.fillsPolygons = true;
  request.state.outline = outlineOf(state.fixed.polygonMode);
}

template <Outline Kind>
VariantRule ruleFor() {
  return {[](const Draw& draw) { return outlineOf(draw.state.polygonMode) == Kind; },
          [](passes::PipelineState& state) { state.outline = Kind; }};
}

void vary(const GraphicsState& state, const PipelinePlan& plan, Program& program) {
  const LoweringRequest& request = plan.request;
  const bool mayHaveTriangles = request.state.raster.primitive == passes::Primitive::Triangles ||
                                request.has(spv::ExecutionModelGeometry);
  if (state.fixed.polygonMode || !request.state.raster.mayRasterize || !mayHaveTriangles) return;
  program.rules.insert(program.rules.end(),
                       {ruleFor<Outline::Edges>(), ruleFor<Outline::Corners>()});
}

// For a driver whose stencil operations cannot be dynamic.
void varyByFace(const GraphicsState& state, const PipelinePlan&, Program& program) {
  if (state.fixed.polygonMode == VK_POLYGON_MODE_FILL) return;
  program.rules.push_back({[](const Draw& draw) { return draw.isOfBacks; },
                           [](passes::PipelineState& it) { it.outlinesBacks = true; }});
}

void edit(PipelineBuild& build) {
  GraphicsState& state = build.state;
  if (!build.device.service<FillModes>().keepsDynamicMode) {
    state.makeStatic({VK_DYNAMIC_STATE_POLYGON_MODE_EXT});
  }
  const auto* given = state.info().pRasterizationState;
  if (!given || given->polygonMode == VK_POLYGON_MODE_FILL) return;
  state.edit(&VkGraphicsPipelineCreateInfo::pRasterizationState).polygonMode = VK_POLYGON_MODE_FILL;
}

bool setFilling(const CommandBuffer& buffer, const Command&) {
  buffer.device.driver.CmdSetPolygonModeEXT(buffer.handle, VK_POLYGON_MODE_FILL);
  return true;
}

// With the driver's own dynamic state, a pipeline that lists it can stay as it is.
void request(const Offer& offer, DeviceRequest& request) {
  request.enable("extendedDynamicState");
  request.set(kDynamicMode, offer.driver().has(kDynamicMode));
}

void attach(Device& device, const VkDeviceCreateInfo& info) {
  const bool isDynamic = device.services.get<FillModes>().keepsDynamicMode =
      enables(info, kDynamicMode);
  addPipelineStep(device, {describe, vary, edit});
  if (!device.offer.driver().has("extendedDynamicState"))
    addPipelineStep(device, {.vary = varyByFace});
  device.withhold(cmd::SetPolygonModeEXT::kId, isDynamic ? setFilling : Device::always);
}

}  // namespace

extern const Implementation kFillModeNonSolid{.request = request, .attach = attach};

}  // namespace underpass::layer
