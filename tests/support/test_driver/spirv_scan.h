// Questions about SPIR-V, answered without the IR under test. Input is in the host's byte order;
// a scan stops where it is malformed.
#pragma once

#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string_view>

namespace underpass::test {

bool hasOpcode(std::span<const uint32_t> code, spv::Op opcode);
bool hasCapability(std::span<const uint32_t> code, spv::Capability capability);
bool hasDecoration(std::span<const uint32_t> code, spv::Decoration decoration);

// Whether the entry point's call tree reads or writes the built-in, alone or with its whole block.
bool accessesBuiltIn(std::span<const uint32_t> code, spv::ExecutionModel model,
                     std::string_view entryPoint, spv::BuiltIn builtIn);

}  // namespace underpass::test
