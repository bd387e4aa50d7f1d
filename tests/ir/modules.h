// Small modules for the tests of the IR and its passes, and ways to look into them.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ir/module.h"
#include "tests/support/shader_tools.h"

namespace underpass::test {

// No version of SPIR-V has this opcode.
inline constexpr auto kFutureOp = static_cast<spv::Op>(0x7FF0);
// Assembly for such an instruction, to be followed by its one operand. The OpNop stops the previous
// instruction from taking the number as an operand.
inline const std::string kFutureUseOf = " OpNop !0x00027FF0 ";

// Assembly for the parts of a vertex shader. The frame around them declares %void, %bool, %int,
// %uint, %float, %vec2, %true, %i0 to %i2, %f0 to %f2, %minus1, the pointer type %local, the float
// variables %in and %out, and the set %glsl. `body` starts in the block %entry, after which
// OpReturn is added.
struct Parts {
  std::string capabilities;
  std::string imports;
  std::string debug;
  std::string decorations;
  std::string globals;
  std::string body;
  std::string functions;
};
Spirv shader(const Parts& parts);

// A fragment shader with loops, a switch, calls, buffers, images and specialization constants.
Spirv busyShader(const GlslOptions& options = {});
// The assembly of that name in tests/ir/producers.
Spirv producerShader(const std::string& name, int spirvMinor);

// Where the first such instruction starts.
size_t offsetOf(const Spirv& words, spv::Op op);
// Makes the first such instruction one that no build knows.
Spirv withFutureOp(Spirv words, spv::Op op);

// These throw std::runtime_error when they fail.
std::unique_ptr<ir::Module> load(const Spirv& words);
ir::Instruction* named(ir::Module& module, const std::string& name);
ir::Instruction* first(ir::Module& module, spv::Op op);

std::vector<ir::Instruction*> all(ir::Module& module, spv::Op op);
// What our verifier or else SPIRV-Tools' validator objects to; empty if neither does.
std::string faults(const ir::Module& module);
// The description of the error that `work` raises; empty if it raises none.
std::string errorOf(const std::function<void()>& work);
// `part` if `text` contains it and otherwise `text`, so that a failed comparison shows both.
std::string excerpt(const std::string& text, const std::string& part);

}  // namespace underpass::test
