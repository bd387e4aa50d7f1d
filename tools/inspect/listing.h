#pragma once

#include "tools/inspect/catalog.h"

// A dump's records as text for a terminal.
namespace underpass::tools {

std::string listDump(const Catalog& catalog);
std::string describePipeline(const PipelineRecord& pipeline);

}  // namespace underpass::tools
