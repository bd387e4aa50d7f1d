#pragma once

#include "passes/geometry/path.h"
#include "passes/geometry/slice.h"

namespace underpass::passes::geometry {

// Runs single instructions on a path: all but branches and calls.
class Stepper {
 public:
  Stepper(const Slice& slice, Evaluator& evaluator, Values& values, WorkBudget& budget,
          ir::Word verticesPerPrimitive)
      : slice_(slice),
        evaluator_(evaluator),
        values_(values),
        budget_(budget),
        verticesPerPrimitive_(verticesPerPrimitive) {}

  Value read(const Path& path, ir::Instruction* value);
  Value refine(const Path& path, Value value);
  void run(Path& path, ir::Instruction* instruction);

  // How often a path's facts have made a difference.
  size_t factsUsed() const { return factsUsed_; }

 private:
  Value addressOf(const ir::Instruction* variable);
  Value accessChain(const Path& path, const ir::Instruction* chain);
  Value load(const Path& path, Value pointer);
  void store(Path& path, Value pointer, Value value);
  size_t streamOf(const Path& path, const ir::Instruction* instruction);

  const Slice& slice_;
  Evaluator& evaluator_;
  Values& values_;
  WorkBudget& budget_;
  ir::Word verticesPerPrimitive_;
  std::unordered_map<const ir::Instruction*, Value> addresses_;
  size_t factsUsed_ = 0;
};

}  // namespace underpass::passes::geometry
