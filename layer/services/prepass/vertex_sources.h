#pragma once

#include "layer/services/programs/program.h"
#include "passes/prepass/contract.h"

// Describes the application's vertex input to shaders that fetch their own vertices.
namespace underpass::layer {

// The formats that a shader is compiled for. `draw` is null when the pipeline is created. Throws
// ir::Error.
std::vector<passes::VertexFormat> formatsOf(const VertexInput& input, const Draw* draw);

// Where a draw's attribute is. A location that nothing feeds gets zeros from `readable`.
passes::prepass::AttributeSource sourceOf(const Draw& draw, uint32_t location,
                                          VkDeviceAddress readable);

}  // namespace underpass::layer
