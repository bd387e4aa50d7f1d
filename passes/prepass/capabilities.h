#pragma once

#include "ir/module.h"
#include "passes/core/state.h"

namespace underpass::passes {

inline constexpr std::string_view kGeometryShaderFeature = "geometry_shader";
inline constexpr std::string_view kTessellationShaderFeature = "tessellation_shader";
inline constexpr std::string_view kTransformFeedbackFeature = "transform_feedback";
inline constexpr std::string_view kGeometryStreamsFeature = "geometry_streams";
inline constexpr std::string_view kMultiViewportFeature = "multi_viewport";
inline constexpr std::string_view kViewportIndexLayerFeature = "viewport_index_layer";
inline constexpr std::string_view kFillModeFeature = "fill_mode_non_solid";
inline constexpr std::string_view kVertexStoresFeature = "vertex_stores";
inline constexpr std::string_view kStagePointSizeFeature = "stage_point_size";
// The pre-pass, as dumps name it.
inline constexpr std::string_view kStreamsPass = "streams";

}  // namespace underpass::passes

// The SPIR-V capabilities that go with the features of the pre-pass.
namespace underpass::passes::prepass {

bool isEmulated(spv::ExecutionModel stage, const Target& target);
bool declaresEmulatedStage(const ir::Module& module, const Target& target);
// The emulated features whose capabilities the module declares.
std::vector<std::string_view> declaredFeatures(const ir::Module& module, const Target& target);
// Returns whether there was one. The caller must remove their uses.
bool dropCapabilitiesOfFeatures(ir::Module& module, const Target& target);
// Whether the driver has only the first vertex stream.
bool lacksStreams(const Target& target);
// All that a compute shader, or the raster shader, cannot use or declares for itself.
void dropGraphicsCapabilities(ir::Module& module);
// For Layer and ViewportIndex outside geometry shaders.
void declareLayerOutput(ir::Module& module);

}  // namespace underpass::passes::prepass
