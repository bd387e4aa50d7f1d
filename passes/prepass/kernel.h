#pragma once

#include <deque>

#include "passes/core/stage.h"
#include "passes/prepass/contract.h"
#include "passes/prepass/detached_stage.h"

namespace underpass::passes::prepass {

// Makes a compute shader of a stage. Each row of its groups has one StageJob.
class Kernel {
 public:
  // `isShared`: its invocations read each other's outputs.
  explicit Kernel(Stage& stage, bool isShared = false);

  ir::Module& module() const { return *stage_.module; }
  DetachedStage& shader() { return shader_; }
  // These take an offset into the job, in bytes: a word, and what an address there points to.
  Uint job(ir::Builder& b, size_t offset) const;
  const Memory& memory(size_t offset);
  const Memory& readOnly() const { return jobs_; }

  // Makes the new entry point, which runs `body` for each number below the job's count. With a
  // `groupSize`, whole groups are numbered.
  using Body = std::function<void(ir::Builder&, Uint number)>;
  void wrap(const Body& body, std::optional<ir::Word> groupSize = {});

 private:
  // Each is loaded once, at entry.
  Memory::Base addressAt(size_t offset);

  Stage& stage_;
  ir::Instruction* launch_;
  Memory jobs_;
  Memory written_;
  UintVariable firstWord_;  // Of the job.
  std::vector<std::pair<size_t, ir::Instruction*>> addresses_;
  std::deque<Memory> memories_;
  DetachedStage shader_;
};

}  // namespace underpass::passes::prepass
