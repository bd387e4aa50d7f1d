#include "tests/support/test_driver/spirv_scan.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <vector>

namespace underpass::test {
namespace {

constexpr size_t kHeaderWords = 5;

struct Instruction {
  spv::Op opcode;
  std::span<const uint32_t> operands;

  uint32_t operator[](size_t index) const { return index < operands.size() ? operands[index] : 0; }

  std::string_view text(size_t index) const {
    if (index >= operands.size()) return {};
    const char* start = reinterpret_cast<const char*>(&operands[index]);
    return {start, strnlen(start, operands.subspan(index).size_bytes())};
  }
};

std::vector<Instruction> split(std::span<const uint32_t> code) {
  std::vector<Instruction> instructions;
  for (size_t at = kHeaderWords; at < code.size();) {
    const size_t length = code[at] >> spv::WordCountShift;
    if (length == 0 || length > code.size() - at) break;
    instructions.push_back(
        {static_cast<spv::Op>(code[at] & spv::OpCodeMask), code.subspan(at + 1, length - 1)});
    at += length;
  }
  return instructions;
}

// Follows one built-in through types and pointers. It relies on definitions preceding their uses.
class BuiltInTracker {
 public:
  explicit BuiltInTracker(spv::BuiltIn builtIn) : builtIn_(builtIn) {}

  void define(const Instruction& in) {
    switch (in.opcode) {
      case spv::OpDecorate:
        if (in[1] == spv::DecorationBuiltIn && in[2] == builtIn_) pointers_.insert(in[0]);
        break;
      case spv::OpMemberDecorate:
        if (in[2] == spv::DecorationBuiltIn && in[3] == builtIn_) memberOfBlock_[in[0]] = in[1];
        break;
      case spv::OpTypeArray: inner_[in[0]] = in[1]; break;
      case spv::OpTypePointer: inner_[in[0]] = in[2]; break;
      case spv::OpConstant: constants_[in[1]] = in[2]; break;
      case spv::OpVariable: pointee_[in[1]] = inner_[in[0]]; break;
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
      case spv::OpCopyObject:
        pointee_[in[1]] = inner_[in[0]];
        if (pointers_.contains(in[2]) || selectsMember(in)) pointers_.insert(in[1]);
        break;
      default: break;
    }
  }

  bool accesses(const Instruction& in) {
    switch (in.opcode) {
      case spv::OpLoad: return reaches(in[2]);
      case spv::OpStore: return reaches(in[0]);
      case spv::OpCopyMemory: return reaches(in[0]) || reaches(in[1]);
      default: return false;
    }
  }

 private:
  bool selectsMember(const Instruction& chain) {
    uint32_t type = pointee_[chain[2]];
    for (size_t i = 3; i < chain.operands.size(); ++i, type = inner_[type]) {
      if (memberOfBlock_.contains(type)) return memberOfBlock_[type] == constants_[chain[i]];
    }
    return false;
  }

  bool reaches(uint32_t pointer) {
    const uint32_t type = pointee_[pointer];
    return pointers_.contains(pointer) || memberOfBlock_.contains(type) ||
           memberOfBlock_.contains(inner_[type]);
  }

  uint32_t builtIn_;
  std::set<uint32_t> pointers_;  // To the built-in or into it.
  std::map<uint32_t, uint32_t> memberOfBlock_, inner_, pointee_, constants_;
};

}  // namespace

bool hasOpcode(std::span<const uint32_t> code, spv::Op opcode) {
  return std::ranges::any_of(split(code),
                             [&](const Instruction& in) { return in.opcode == opcode; });
}

bool hasCapability(std::span<const uint32_t> code, spv::Capability capability) {
  return std::ranges::any_of(split(code), [&](const Instruction& in) {
    return in.opcode == spv::OpCapability && in[0] == capability;
  });
}

bool hasDecoration(std::span<const uint32_t> code, spv::Decoration decoration) {
  return std::ranges::any_of(split(code), [&](const Instruction& in) {
    return (in.opcode == spv::OpDecorate && in[1] == decoration) ||
           (in.opcode == spv::OpMemberDecorate && in[2] == decoration);
  });
}

bool accessesBuiltIn(std::span<const uint32_t> code, spv::ExecutionModel model,
                     std::string_view entryPoint, spv::BuiltIn builtIn) {
  BuiltInTracker tracker(builtIn);
  std::vector<uint32_t> pending;
  std::map<uint32_t, std::vector<uint32_t>> callees;
  std::set<uint32_t> accessors;
  uint32_t function = 0;
  for (const Instruction& in : split(code)) {
    tracker.define(in);
    if (in.opcode == spv::OpEntryPoint && in[0] == model && in.text(2) == entryPoint) {
      pending.push_back(in[1]);
    }
    if (in.opcode == spv::OpFunction) function = in[1];
    if (in.opcode == spv::OpFunctionCall) callees[function].push_back(in[2]);
    if (tracker.accesses(in)) accessors.insert(function);
  }

  while (!pending.empty()) {
    function = pending.back();
    pending.pop_back();
    if (accessors.contains(function)) return true;
    pending.insert(pending.end(), callees[function].begin(), callees[function].end());
    callees.erase(function);
  }
  return false;
}

}  // namespace underpass::test
