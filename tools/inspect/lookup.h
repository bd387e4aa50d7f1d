#pragma once

#include "tools/inspect/catalog.h"
#include "tools/inspect/shader.h"

// Finds what a person names on the command line.
namespace underpass::tools {

// Fails, with advice, if `folder` is empty.
Dump openDump(const std::string& folder, const std::string& wanted);

// The pipeline whose id starts with `name`, unless a shader's hash does too.
const PipelineRecord* findPipeline(const Catalog& catalog, const std::string& name);

// The file in the dump whose hash starts with `name`: the application's, or else any other.
std::string findShaderFile(const Catalog& catalog, const std::string& name);

// Whether `name` is to be opened, and not looked up in a dump.
bool namesFile(const std::string& name);

ShaderCode loadDumpedShader(const Dump& dump, const std::string& file,
                            const std::string& entryPoint = "");

}  // namespace underpass::tools
