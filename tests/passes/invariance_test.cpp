#include "passes/prepass/invariance.h"

#include <gtest/gtest.h>

#include "ir/annotations.h"
#include "ir/constants.h"
#include "ir/spirv/reader.h"
#include "ir/types.h"
#include "tests/support/shader_tools.h"

namespace underpass::test {
namespace {

using namespace ir;

// Only the position needs the product, and only the colour needs the difference.
class Invariance : public testing::Test {
 protected:
  const Instruction* only(spv::Op op) const {
    for (const Instruction* instruction : entry.instructions()) {
      if (instruction->is(op)) return instruction;
    }
    throw std::logic_error("the shader has no such instruction");
  }

  std::unique_ptr<Module> module = spirv::readOrFail(compileGlsl(Stage::Vertex, R"(#version 450
    invariant gl_Position;
    layout(location = 0) in vec4 a;
    layout(location = 0) out vec4 color;
    void square(out vec4 result) { result = a * a; }
    void main() { vec4 p; square(p); gl_Position = p; color = a - 1; })"));
  EntryPoint entry = entryPoints(*module).at(0);
};

TEST_F(Invariance, ReachesOnlyWhatGoesIntoTheOutput) {
  EXPECT_TRUE(passes::prepass::keepInvariance(entry));
  EXPECT_TRUE(decoration(only(spv::OpFMul), spv::DecorationNoContraction));
  EXPECT_FALSE(decoration(only(spv::OpFSub), spv::DecorationNoContraction));
}

// As in DXVK 3's shaders, where NoContraction is not allowed.
TEST_F(Invariance, NarrowsAFastMathDefault) {
  const Word assumed = spv::FPFastMathModeNSZMask;
  const Word allowed = Word{spv::FPFastMathModeAllowContractMask} | assumed;
  module->add(Section::ExecutionModes, spv::OpExecutionModeId, nullptr,
              {entry.function(), spv::ExecutionModeFPFastMathDefault, floatType(*module),
               uintConstant(*module, allowed)});
  EXPECT_TRUE(passes::prepass::keepInvariance(entry));
  EXPECT_FALSE(decoration(only(spv::OpFMul), spv::DecorationNoContraction));
  EXPECT_EQ(decoration(only(spv::OpFMul), spv::DecorationFPFastMathMode), assumed);
  EXPECT_FALSE(decoration(only(spv::OpFSub), spv::DecorationFPFastMathMode));
}

}  // namespace
}  // namespace underpass::test
