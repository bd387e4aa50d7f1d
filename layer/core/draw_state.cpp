#include "layer/core/draw_state.h"

namespace underpass::layer {

DrawState DrawState::completedBy(const DrawState& dynamic) const {
  auto either = [&](auto member) { return this->*member ? this->*member : dynamic.*member; };
  return {either(&DrawState::vertexInput),
          either(&DrawState::topology),
          either(&DrawState::restarts),
          either(&DrawState::patchVertices),
          either(&DrawState::hasLowerLeftOrigin),
          either(&DrawState::provokesLast),
          either(&DrawState::rasterStream),
          either(&DrawState::polygonMode),
          either(&DrawState::movesSamples),
          either(&DrawState::stipples),
          either(&DrawState::discards)};
}

void DrawState::follow(const Command& command) {
  if (const auto* input = command.tryAs<cmd::SetVertexInputEXT>()) {
    vertexInput = {{input->pVertexBindingDescriptions, input->vertexBindingDescriptionCount},
                   {input->pVertexAttributeDescriptions, input->vertexAttributeDescriptionCount}};
  }
  if (const auto* it = command.tryAs<cmd::SetPrimitiveTopology>()) topology = it->primitiveTopology;
  if (const auto* it = command.tryAs<cmd::SetPrimitiveRestartEnable>()) {
    restarts = it->primitiveRestartEnable;
  }
  if (const auto* it = command.tryAs<cmd::SetPatchControlPointsEXT>()) {
    patchVertices = it->patchControlPoints;
  }
  if (const auto* it = command.tryAs<cmd::SetTessellationDomainOriginEXT>()) {
    hasLowerLeftOrigin = it->domainOrigin == VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT;
  }
  if (const auto* it = command.tryAs<cmd::SetProvokingVertexModeEXT>()) {
    provokesLast = it->provokingVertexMode == VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT;
  }
  if (const auto* it = command.tryAs<cmd::SetRasterizationStreamEXT>()) {
    rasterStream = it->rasterizationStream;
  }
  if (const auto* it = command.tryAs<cmd::SetPolygonModeEXT>()) polygonMode = it->polygonMode;
  if (const auto* it = command.tryAs<cmd::SetSampleLocationsEnableEXT>()) {
    movesSamples = it->sampleLocationsEnable;
  }
  if (const auto* it = command.tryAs<cmd::SetLineStippleEnableEXT>()) {
    stipples = it->stippledLineEnable;
  }
  if (const auto* it = command.tryAs<cmd::SetRasterizerDiscardEnable>()) {
    discards = it->rasterizerDiscardEnable;
  }
}

}  // namespace underpass::layer
