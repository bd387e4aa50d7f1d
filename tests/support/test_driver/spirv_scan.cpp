#include "tests/support/test_driver/spirv_scan.h"

#include <algorithm>
#include <map>
#include <set>

#include "tests/support/test_driver/spirv_words.h"

namespace underpass::test {
namespace {

// Follows one built-in through types and pointers. It relies on definitions preceding their uses.
class BuiltInTracker {
 public:
  explicit BuiltInTracker(spv::BuiltIn builtIn) : builtIn_(builtIn) {}

  void define(const RawInstruction& in) {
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

  bool accesses(const RawInstruction& in) {
    switch (in.opcode) {
      case spv::OpLoad: return reaches(in[2]);
      case spv::OpStore: return reaches(in[0]);
      case spv::OpCopyMemory: return reaches(in[0]) || reaches(in[1]);
      default: return false;
    }
  }

 private:
  bool selectsMember(const RawInstruction& chain) {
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
                             [&](const RawInstruction& in) { return in.opcode == opcode; });
}

bool hasCapability(std::span<const uint32_t> code, spv::Capability capability) {
  return std::ranges::any_of(split(code), [&](const RawInstruction& in) {
    return in.opcode == spv::OpCapability && in[0] == capability;
  });
}

bool hasDecoration(std::span<const uint32_t> code, spv::Decoration decoration) {
  return std::ranges::any_of(split(code), [&](const RawInstruction& in) {
    return (in.opcode == spv::OpDecorate && in[1] == decoration) ||
           (in.opcode == spv::OpMemberDecorate && in[2] == decoration);
  });
}

bool accessesBuiltIn(std::span<const uint32_t> code, spv::ExecutionModel model,
                     std::string_view entryPoint, spv::BuiltIn builtIn) {
  const std::vector<RawInstruction> module = split(code);
  const RawInstruction* entry = findEntryPoint(module, model, entryPoint);
  if (!entry) return false;
  BuiltInTracker tracker(builtIn);
  for (const RawInstruction& in : module) tracker.define(in);
  return std::ranges::any_of(callTree(module, (*entry)[1]),
                             [&](const RawInstruction& in) { return tracker.accesses(in); });
}

}  // namespace underpass::test
