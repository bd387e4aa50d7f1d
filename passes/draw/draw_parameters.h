#pragma once

#include "ir/interface.h"
#include "passes/core/parameters.h"

namespace underpass::passes {

inline constexpr std::string_view kDrawParametersFeature = "draw_parameters";
inline constexpr std::string_view kDrawParametersPass = "draw_parameters";

// BaseVertex, BaseInstance or DrawIndex.
bool isDrawParameter(const ir::InterfaceItem& item);
// Whether lowering them would change it.
bool mentionsDrawParameters(const ir::EntryPoint& entry);

// Add and remove the capability, with its extension.
void declareDrawParameters(ir::Module& module);
bool undeclareDrawParameters(ir::Module& module);

// Replaces those built-ins by per-draw values, and removes the capability.
bool lowerDrawParameters(const ir::EntryPoint& entry, Parameters& parameters);

}  // namespace underpass::passes
