#pragma once

#include "ir/dominators.h"
#include "passes/edit/guard.h"
#include "passes/robustness/places.h"

namespace underpass::passes {

// Compares accesses to uniform and storage buffers with their ranges.
class BufferChecks {
 public:
  BufferChecks(Places& places, const RangeChecks& checks, bool hasNulls)
      : places_(places),
        checksUniform_(checks.uniformBuffers || hasNulls),
        checksStorage_(checks.storageBuffers || hasNulls),
        hasNulls_(hasNulls),
        mayOverread_(checks.uniformBuffers) {}

  // So that the part of a struct, an array or a matrix that is in range stays so.
  void splitComposites(const ir::EntryPoint& entry);
  void check(ir::Instruction* it, std::vector<Guard>& guards);
  // For the loads that need no branch. Returns their number.
  size_t chooseResults();

 private:
  uint64_t extentOf(ir::Instruction* type, MatrixLayout matrix);
  void noteProof(const ir::Instruction* branch);
  bool isProven(const ir::Instruction* access, const Place& place);

  Places& places_;
  bool checksUniform_;
  bool checksStorage_;
  bool hasNulls_;
  bool mayOverread_;  // The driver has plain robustness for uniform buffers.
  std::vector<Guard> choices_;
  std::unordered_map<const ir::Instruction*, ir::Word> lastMembers_;
  // A runtime array is known by its descriptor's word and its type.
  using RuntimeArray = std::pair<const ir::Instruction*, const ir::Instruction*>;
  std::unordered_map<const ir::Instruction*, RuntimeArray> lengths_;
  // The blocks that are entered only if an index is below an array's length.
  std::map<std::pair<const ir::Instruction*, RuntimeArray>, std::vector<ir::Block*>> proofs_;
  std::unordered_map<const ir::Function*, ir::Dominators> dominators_;
};

}  // namespace underpass::passes
