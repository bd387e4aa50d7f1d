// Reads SPIR-V without the IR under test.
#pragma once

#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string_view>
#include <vector>

namespace underpass::test {

struct RawInstruction {
  spv::Op opcode;
  std::span<const uint32_t> operands;

  uint32_t operator[](size_t index) const { return index < operands.size() ? operands[index] : 0; }
  std::string_view text(size_t index) const;
};

// Stops where the code is malformed.
std::vector<RawInstruction> split(std::span<const uint32_t> code);

// Null if there is none.
const RawInstruction* findEntryPoint(std::span<const RawInstruction> module,
                                     spv::ExecutionModel model, std::string_view name);

// The instructions of a function and of all that it calls.
std::vector<RawInstruction> callTree(std::span<const RawInstruction> module, uint32_t function);

}  // namespace underpass::test
