#include "tests/support/test_driver/spirv_words.h"

#include <cstring>
#include <map>
#include <utility>

namespace underpass::test {

std::string_view RawInstruction::text(size_t index) const {
  if (index >= operands.size()) return {};
  const char* start = reinterpret_cast<const char*>(&operands[index]);
  return {start, strnlen(start, operands.subspan(index).size_bytes())};
}

std::vector<RawInstruction> split(std::span<const uint32_t> code) {
  constexpr size_t kHeaderWords = 5;
  std::vector<RawInstruction> instructions;
  for (size_t at = kHeaderWords; at < code.size();) {
    const size_t length = code[at] >> spv::WordCountShift;
    if (length == 0 || length > code.size() - at) break;
    instructions.push_back(
        {static_cast<spv::Op>(code[at] & spv::OpCodeMask), code.subspan(at + 1, length - 1)});
    at += length;
  }
  return instructions;
}

const RawInstruction* findEntryPoint(std::span<const RawInstruction> module,
                                     spv::ExecutionModel model, std::string_view name) {
  for (const RawInstruction& in : module) {
    if (in.opcode == spv::OpEntryPoint && in[0] == model && in.text(2) == name) return &in;
  }
  return nullptr;
}

std::vector<RawInstruction> callTree(std::span<const RawInstruction> module, uint32_t function) {
  std::map<uint32_t, std::span<const RawInstruction>> bodies;
  const RawInstruction* start = module.data();
  for (const RawInstruction& in : module) {
    if (in.opcode == spv::OpFunction) start = &in;
    if (in.opcode == spv::OpFunctionEnd) bodies[(*start)[1]] = {start, &in};
  }
  std::vector<RawInstruction> tree;
  const auto add = [&](uint32_t id) {
    const std::span body = std::exchange(bodies[id], {});
    tree.insert(tree.end(), body.begin(), body.end());
  };
  add(function);
  for (size_t i = 0; i < tree.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    if (tree[i].opcode == spv::OpFunctionCall) add(tree[i][2]);
  }
  return tree;
}

}  // namespace underpass::test
