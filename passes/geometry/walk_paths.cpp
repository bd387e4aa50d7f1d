#include "passes/geometry/walk_paths.h"

#include <algorithm>
#include <deque>

namespace underpass::passes::geometry {
namespace {

using namespace ir;

// No instruction has this id.
constexpr Word kReturnValue = 0;
// A loop that paths keep leaving has an open bound. This lets a full set leave one by one.
constexpr size_t kMaxRoundsWithExits = 2 * PathSet::kMaxPaths;
// A loop that emits nothing is run for at most this fraction of the budget.
constexpr size_t kSilentLoopShare = 128;

struct Position {
  size_t block;
  size_t step;

  auto operator<=>(const Position&) const = default;
};

// One run of a loop, from its entry to its last round.
struct LoopRun {
  size_t spentBefore = 0;  // At the start of the round.
  size_t waitingBefore = 0;
  size_t roundsWithExits = 0;
  std::vector<Path> invariants;  // Once there are any, unrolling stops.
};

// What all runs of a loop have shown. Without it, nested loops would multiply their allowances.
struct LoopHistory {
  size_t spent = 0;
  bool hadOpenBound = false;
};

// All that a call depends on, but for the caller's facts.
using CallKey = std::tuple<const Function*, Tally, Bindings, Bindings>;

struct PendingCall {
  Path path;
  Position position;
  CallKey key;
  size_t factsUsedBefore;
};

struct Frame {
  const Function* function;
  const Slice::Body* body;
  // Always going on at the earliest position makes paths meet at merge blocks and back edges.
  std::map<Position, PathSet> waiting;
  size_t waitingCount = 0;  // Arrivals in `waiting` and `returned`.
  Position position{};
  std::vector<Path> running;
  PathSet returned;
  std::unordered_map<const Region*, LoopRun> loops;
  std::optional<PendingCall> call;
};

class Walker {
 public:
  Walker(const Slice& slice, Stepper& stepper, Values& values, WorkBudget& budget)
      : slice_(slice), stepper_(stepper), values_(values), budget_(budget) {}

  std::vector<Path> run(const Function* entry, Path start) {
    enter(entry, std::move(start));
    for (;;) {
      Frame& frame = frames_.back();
      if (!frame.running.empty()) {
        Path path = std::move(frame.running.back());
        frame.running.pop_back();
        advance(frame, std::move(path));
      } else if (!frame.waiting.empty()) {
        takeEarliest(frame);
      } else {
        std::vector<Path> outcomes = frame.returned.take();
        active_.erase(frame.function);
        frames_.pop_back();
        if (frames_.empty()) return outcomes;
        finishCall(frames_.back(), std::move(outcomes));
      }
    }
  }

 private:
  void enter(const Function* function, Path path) {
    if (!active_.insert(function).second) malformed(function->describe() + " calls itself");
    budget_.spend(16);
    frames_.push_back({.function = function, .body = &slice_.body(function)});
    wait(frames_.back(), {0, 0}, std::move(path));
  }

  void wait(Frame& frame, Position position, Path path) {
    ++frame.waitingCount;
    frame.waiting[position].add(values_, budget_, std::move(path));
  }

  void takeEarliest(Frame& frame) {
    auto earliest = frame.waiting.extract(frame.waiting.begin());
    frame.position = earliest.key();
    frame.waitingCount -= earliest.mapped().arrivals();
    frame.running = earliest.mapped().take();
    const Region* region = frame.body->regions.places()[frame.position.block].ofBody;
    if (region->isLoop && frame.position == Position{region->header, 0}) startRound(frame, region);
  }

  void startRound(Frame& frame, const Region* loop) {
    const auto [entry, isFirst] = frame.loops.try_emplace(loop);
    LoopRun& run = entry->second;
    LoopHistory& history = histories_[loop];
    if (!isFirst) {
      history.spent += budget_.spent() - run.spentBefore;
      run.roundsWithExits += frame.waitingCount > run.waitingBefore;
    }
    run.spentBefore = budget_.spent();
    run.waitingBefore = frame.waitingCount;
    if (isFirst) return;

    const bool hasOpenBound =
        run.roundsWithExits > (history.hadOpenBound ? 0 : kMaxRoundsWithExits);
    history.hadOpenBound |= hasOpenBound;
    const bool isLong = budget_.spent() > budget_.limit() / 2 ||
                        (!slice_.emits(loop) && history.spent > budget_.limit() / kSilentLoopShare);
    if (hasOpenBound || isLong || !run.invariants.empty()) widen(frame, loop, run.invariants);
  }

  // Replaces the running paths by what holds in every round so far. Those that add nothing end.
  void widen(Frame& frame, const Region* loop, std::vector<Path>& invariants) {
    const std::vector<Path> before = invariants;
    for (const Path& path : frame.running) {
      const auto same = slice_.emits(loop)
                            ? invariants.begin()
                            : std::ranges::find(invariants, path.tally, &Path::tally);
      if (same == invariants.end()) {
        invariants.push_back(path);
      } else {
        same->widen(values_, path);
      }
    }
    frame.running.clear();
    for (size_t i = 0; i < invariants.size(); ++i) {
      budget_.spend(2 * invariants[i].cost());
      if (i >= before.size() || invariants[i] != before[i]) frame.running.push_back(invariants[i]);
    }
  }

  void advance(Frame& frame, Path path) {
    const size_t block = frame.position.block;
    const std::vector<Instruction*>& steps = frame.body->blocks[block].steps;
    for (size_t step = frame.position.step; step < steps.size(); ++step) {
      Instruction* instruction = steps[step];
      if (instruction->is(spv::OpFunctionCall)) return call(frame, {block, step}, std::move(path));
      if (choosesBetweenNumbers(path, instruction)) {
        const Value condition = stepper_.read(path, instruction->value(0));
        for (const bool holds : {true, false}) {
          Path chosen = path;
          chosen.results.set(instruction->id(), stepper_.read(path, instruction->value(2 - holds)));
          chosen.assume(values_, condition, holds);
          wait(frame, {block, step + 1}, std::move(chosen));
        }
        return;
      }
      stepper_.run(path, instruction);
    }
    leaveBlock(frame, std::move(path));
  }

  // Such a selection is a branch in all but name.
  bool choosesBetweenNumbers(const Path& path, const Instruction* instruction) {
    auto isNumber = [&](size_t operand) {
      return values_.bits(stepper_.read(path, instruction->value(operand))).has_value();
    };
    return instruction->is(spv::OpSelect) && instruction->value(0)->hasType() &&
           instruction->value(0)->type()->is(spv::OpTypeBool) && !isNumber(0) && isNumber(1) &&
           isNumber(2);
  }

  void leaveBlock(Frame& frame, Path path) {
    const Regions::Place& place = frame.body->regions.places()[frame.position.block];
    const Region* region = place.ofTerminator;
    if (region->parent && region->header == frame.position.block && !region->leaks &&
        !slice_.contains(region)) {
      return follow(frame, frame.body->regions.places()[region->merge].block, std::move(path));
    }

    const Instruction* terminator = place.block->terminator();
    switch (terminator->op()) {
      case spv::OpBranch: return follow(frame, terminator->value(0), std::move(path));
      case spv::OpBranchConditional:
        if (followIf(frame, stepper_.read(path, terminator->value(0)), terminator->value(1),
                     path)) {
          follow(frame, terminator->value(2), std::move(path));
        }
        return;
      case spv::OpSwitch: return followCases(frame, terminator, std::move(path));
      case spv::OpReturn:
      case spv::OpReturnValue: {
        const bool hasValue = terminator->is(spv::OpReturnValue) && slice_.contains(terminator);
        const Value value = hasValue ? stepper_.read(path, terminator->value(0)) : kUnknown;
        path.results = {};
        path.results.set(kReturnValue, value);
        path.memory.forget(frame.body->variables);
        ++frame.waitingCount;
        return frame.returned.add(values_, budget_, std::move(path));
      }
      case spv::OpUnreachable: return;
      default: unsupported(terminator->describe() + " is not understood");
    }
  }

  // Sends a copy of `path` on if the condition may hold, and leaves `path` as the case where it
  // does not. Returns whether that case is possible.
  bool followIf(Frame& frame, Value condition, Instruction* target, Path& path) {
    const std::optional<uint64_t> known = values_.bits(condition);
    if (known == 0U) return true;
    Path taken = path;
    taken.assume(values_, condition, true);
    follow(frame, target, std::move(taken));
    path.assume(values_, condition, false);
    return !known;
  }

  void followCases(Frame& frame, const Instruction* terminator, Path path) {
    budget_.spend(terminator->size() / 8);
    const Value selector = stepper_.read(path, terminator->value(0));
    if (const std::optional<uint64_t> known = values_.bits(selector)) {
      return follow(frame, branchTarget(terminator, *known), std::move(path));
    }
    const Word width = terminator->value(0)->type()->literal(0);
    const uint64_t mask = width < 64 ? (uint64_t{1} << width) - 1 : ~uint64_t{0};
    const size_t words = width > 32 ? 2 : 1;
    for (size_t i = 2; i < terminator->size(); i += words + 1) {
      budget_.spend(1);
      const uint64_t high = words == 2 ? terminator->literal(i + 1) : 0;
      const Value label = values_.scalar((high << 32 | terminator->literal(i)) & mask);
      const Value matches = stepper_.refine(path, values_.equality(selector, label));
      if (!followIf(frame, matches, terminator->value(i + words), path)) return;
    }
    follow(frame, terminator->value(1), std::move(path));
  }

  void follow(Frame& frame, Instruction* target, Path path) {
    const Regions& regions = frame.body->regions;
    const size_t from = frame.position.block;
    const size_t to = regions.numberOf(target->asBlock());
    const Region* region = regions.places()[to].ofBody;
    if (to > from && region->isLoop && region->header == to) frame.loops.erase(region);

    // Phis all read before any of them writes.
    std::vector<std::pair<Word, Value>> incoming;
    for (const Instruction* phi : frame.body->blocks[to].phis) {
      budget_.spend(1 + phi->size() / 16 + path.cost() / 32);
      Value value = kUnknown;
      for (size_t i = 0; i < phi->size(); i += 2) {
        if (phi->value(i + 1) != regions.places()[from].block) continue;
        value = stepper_.read(path, phi->value(i));
      }
      incoming.emplace_back(phi->id(), value);
    }
    path.results.forget(frame.body->blocks[from].temporaries);
    for (const auto& [id, value] : incoming) path.results.set(id, value);
    wait(frame, {to, 0}, std::move(path));
  }

  void call(Frame& frame, Position position, Path path) {
    const Instruction* instruction = frame.body->blocks[position.block].steps[position.step];
    budget_.spend(instruction->size() + 2 * path.cost());
    const Function* callee = instruction->value(0)->asFunction();
    Path inside{.tally = path.tally, .memory = path.memory, .facts = path.facts};
    size_t argument = 1;
    for (const Instruction* parameter : callee->parameters()) {
      Instruction* value = instruction->value(argument++);
      if (slice_.contains(parameter))
        inside.results.set(parameter->id(), stepper_.read(path, value));
    }

    CallKey key{callee, inside.tally, inside.results, inside.memory};
    if (const auto found = knownCalls_.find(key); found != knownCalls_.end()) {
      Path outcome = found->second;
      outcome.facts = path.facts;
      return resume(frame, position, path, std::move(outcome));
    }
    frame.call = {std::move(path), position, std::move(key), stepper_.factsUsed()};
    enter(callee, std::move(inside));
  }

  void finishCall(Frame& frame, std::vector<Path> outcomes) {
    if (!frame.call) internalError("a function returned that was not called");
    PendingCall& call = *frame.call;
    // Remembering outcomes keeps a call tree from being walked as the tree that it unfolds to.
    if (outcomes.size() == 1 && stepper_.factsUsed() == call.factsUsedBefore &&
        isRepeatable(outcomes[0].results, {}) &&
        isRepeatable(outcomes[0].memory, call.path.memory)) {
      knownCalls_.emplace(std::move(call.key), outcomes[0]);
    }
    for (Path& outcome : outcomes) resume(frame, call.position, call.path, std::move(outcome));
  }

  bool isRepeatable(const Bindings& after, const Bindings& before) const {
    return std::ranges::all_of(after.entries(), [&](const Bindings::Entry& entry) {
      return values_[entry.second].isRepeatable || before[entry.first] == entry.second;
    });
  }

  void resume(Frame& frame, Position position, const Path& caller, Path outcome) {
    const Value result = outcome.results[kReturnValue];
    outcome.results = caller.results;
    outcome.results.set(frame.body->blocks[position.block].steps[position.step]->id(), result);
    wait(frame, {position.block, position.step + 1}, std::move(outcome));
  }

  const Slice& slice_;
  Stepper& stepper_;
  Values& values_;
  WorkBudget& budget_;
  std::deque<Frame> frames_;  // Not the machine's stack: calls may nest deeply.
  InstructionSet active_;
  std::unordered_map<const Region*, LoopHistory> histories_;
  std::map<CallKey, Path> knownCalls_;
};

}  // namespace

std::optional<Tally> walkPaths(const Function* entry, Path start, const Slice& slice,
                               Stepper& stepper, Values& values, WorkBudget& budget) {
  const std::vector<Path> ends =
      Walker(slice, stepper, values, budget).run(entry, std::move(start));
  if (ends.empty()) return std::nullopt;
  Tally tally = ends[0].tally;
  for (const Path& end : ends) tally.join(end.tally);
  return tally;
}

}  // namespace underpass::passes::geometry
