// Runs a debugging pass as the layer does.
#pragma once

#include <gtest/gtest.h>

#include "ir/spirv/writer.h"
#include "passes/core/stage.h"
#include "passes/optimize/load_stage.h"
#include "tests/ir/modules.h"

namespace underpass::test {

using DebugPass = std::function<bool(const ir::EntryPoint&)>;

inline passes::Shader firstShaderOf(const Spirv& code) {
  const auto module = load(code);
  const ir::EntryPoint entry = ir::entryPoints(*module).at(0);
  return {.stage = entry.stage(), .entryPoint = entry.name(), .code = code, .name = "the original"};
}

inline Spirv glsl(Stage stage, const std::string& source, const GlslOptions& options = {}) {
  return compileGlsl(stage, "#version 450\n" + source, options);
}

// A fragment shader that may store 16-bit numbers, but has no such constants or arithmetic.
inline Spirv narrowOutputs() {
  const auto module = load(glsl(Stage::Fragment, R"(
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(location = 0) in vec4 given;
    layout(location = 0) out f16vec4 real;
    layout(location = 1) out i16vec2 whole;
    layout(location = 2) out uint16_t natural;
    void main() {
      real = f16vec4(given);
      whole = i16vec2(ivec2(given));
      natural = uint16_t(uint(given.x));
    })"));
  module->removeCapability(spv::CapabilityFloat16);
  module->removeCapability(spv::CapabilityInt16);
  return ir::spirv::write(*module);
}

// Expects a change, and a valid result.
inline std::unique_ptr<ir::Module> changedBy(const DebugPass& pass, const Spirv& code) {
  EXPECT_EQ(validate(code), "");
  const passes::Stage stage = passes::loadStage(firstShaderOf(code));
  EXPECT_TRUE(pass(stage.entry));
  auto module = load(finishStage(stage));
  EXPECT_EQ(faults(*module), "");
  return module;
}

inline bool isLeftAloneBy(const DebugPass& pass, const Spirv& code) {
  const auto module = load(code);
  return !pass(ir::entryPoints(*module).at(0)) && ir::spirv::write(*module) == code;
}

// `compileGlsl` has no task and mesh stages.
inline Spirv taskShader() {
  return assemble(R"(
    OpCapability MeshShadingEXT
    OpExtension "SPV_EXT_mesh_shader"
    OpMemoryModel Logical GLSL450
    OpEntryPoint TaskEXT %main "main" %payload
    OpExecutionMode %main LocalSize 1 1 1
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %one = OpConstant %uint 1
    %shared = OpTypePointer TaskPayloadWorkgroupEXT %uint
    %payload = OpVariable %shared TaskPayloadWorkgroupEXT
    %main = OpFunction %void None %action
    %entry = OpLabel
    OpEmitMeshTasksEXT %one %one %one %payload
    OpFunctionEnd)",
                  4);
}

inline Spirv meshShader() {
  return assemble(R"(
    OpCapability MeshShadingEXT
    OpExtension "SPV_EXT_mesh_shader"
    OpMemoryModel Logical GLSL450
    OpEntryPoint MeshEXT %main "main" %vertices
    OpExecutionMode %main LocalSize 1 1 1
    OpExecutionMode %main OutputVertices 1
    OpExecutionMode %main OutputPrimitivesNV 1
    OpExecutionMode %main OutputPoints
    OpMemberDecorate %vertex 0 BuiltIn Position
    OpDecorate %vertex Block
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %vec4 = OpTypeVector %float 4
    %zero = OpConstant %uint 0
    %one = OpConstant %uint 1
    %origin = OpConstantNull %vec4
    %vertex = OpTypeStruct %vec4
    %array = OpTypeArray %vertex %one
    %toArray = OpTypePointer Output %array
    %toVec4 = OpTypePointer Output %vec4
    %vertices = OpVariable %toArray Output
    %main = OpFunction %void None %action
    %entry = OpLabel
    OpSetMeshOutputsEXT %one %one
    %position = OpAccessChain %toVec4 %vertices %zero %zero
    OpStore %position %origin
    OpReturn
    OpFunctionEnd)",
                  4);
}

}  // namespace underpass::test
