#pragma once

#include "ir/builder.h"
#include "ir/entry_point.h"
#include "passes/prepass/prepass.h"

namespace underpass::passes::prepass {

// How much a geometry shader can emit. The size of its vertices is left for the caller.
GeometryPlan planGeometry(const ir::EntryPoint& entry);

// Whether it names a vertex stream other than the first.
bool usesLaterStreams(const ir::EntryPoint& entry);
// For one that does not: it then names none.
void dropStreams(const ir::EntryPoint& entry);

// Each gets the vertex stream. `emit` fills a function, once for each stream, and may branch.
using EmitCode = std::function<void(ir::Builder&, ir::Word stream)>;
void replaceEmits(const ir::EntryPoint& entry, const EmitCode& emit, const EmitCode& endPrimitive);

}  // namespace underpass::passes::prepass
