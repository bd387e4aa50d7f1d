#include "passes/geometry/count_emits.h"

#include <algorithm>

#include "ir/geometry.h"
#include "passes/geometry/walk_paths.h"

namespace underpass::passes {
namespace {

using namespace ir;
using namespace geometry;

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
// Or the fuzzer would spend its time on endless loops.
constexpr size_t kBudget = size_t{1} << 13;
#else
constexpr size_t kBudget = size_t{1} << 21;
#endif
// Proofs that a constant does not matter share one more budget between them.
constexpr size_t kMaxRetries = 16;

size_t countStreams(const EntryPoint& entry) {
  WorkBudget budget(kBudget);
  Values values(budget);
  Evaluator evaluator(values, budget);
  size_t count = 1;
  for (const Instruction* instruction : entry.instructions()) {
    if (!instruction->is(spv::OpEmitStreamVertex) && !instruction->is(spv::OpEndStreamPrimitive)) {
      continue;
    }
    const std::optional<uint64_t> stream = values.bits(evaluator.constant(instruction->value(0)));
    if (stream && *stream < kMaxStreams) count = std::max<size_t>(count, *stream + 1);
  }
  return count;
}

struct Proof {
  EmitCounts counts;
  std::vector<Instruction*> specConstantsRead;
};

// A shader that cannot be followed, for whatever reason, has unknown counts.
class Prover {
 public:
  explicit Prover(const EntryPoint& entry)
      : entry_(entry), verticesPerPrimitive_(geometryOf(entry).verticesPerPrimitive) {
    (void)attempt([&] {
      streams_ = countStreams(entry);
      slice_.emplace(entry.function());
      return true;
    });
  }

  Proof prove(size_t limit, const InstructionSet& open = {}) const {
    Result<Proof> proof = attempt([&] { return walk(limit, open); });
    return proof ? std::move(*proof) : Proof{{std::vector<StreamCounts>(streams_)}};
  }

 private:
  Proof walk(size_t limit, const InstructionSet& open) const {
    if (!slice_) unsupported("the shader cannot be followed");
    WorkBudget budget(limit);
    Values values(budget);
    Evaluator evaluator(values, budget, open);
    Stepper stepper(*slice_, evaluator, values, budget, verticesPerPrimitive_);
    Path start{Tally(streams_)};
    for (Instruction* global : entry_.module().globals()) {
      if (slice_->tracks(global)) stepper.run(start, global);
    }
    const std::optional<Tally> tally =
        walkPaths(entry_.function(), std::move(start), *slice_, stepper, values, budget);
    if (!tally) unsupported("the shader never ends");
    return {tally->counts(), evaluator.specConstantsRead()};
  }

  EntryPoint entry_;
  Word verticesPerPrimitive_;
  size_t streams_ = 1;
  std::optional<Slice> slice_;
};

}  // namespace

EmitCounts countEmits(const EntryPoint& entry) { return Prover(entry).prove(kBudget).counts; }

std::vector<Instruction*> specConstantsBehindTotal(const EntryPoint& entry) {
  const Prover prover(entry);
  const Proof proof = prover.prove(kBudget);

  // A constant that was read may still not matter, as when it picks between two like branches. The
  // constants that the first proof did not read are open throughout: a new path might read them.
  InstructionSet open;
  for (const Instruction* global : entry.module().globals()) open.insert(global);
  for (const Instruction* constant : proof.specConstantsRead) open.erase(constant);

  std::vector<Instruction*> fixed;
  size_t retries = 0;
  for (Instruction* constant : proof.specConstantsRead) {
    open.insert(constant);
    if (retries++ < kMaxRetries && prover.prove(kBudget / kMaxRetries, open).counts.totalVertices ==
                                       proof.counts.totalVertices) {
      continue;
    }
    open.erase(constant);
    fixed.push_back(constant);
  }
  return fixed;
}

}  // namespace underpass::passes
