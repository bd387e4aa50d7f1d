#pragma once

#include "passes/geometry/evaluator.h"
#include "passes/geometry/regions.h"

namespace underpass::passes::geometry {

bool endsPrimitive(const ir::Instruction* instruction);
// For all we know it emits or ends the invocation: it is new to this build, or has no place here.
bool isOpaque(const ir::Instruction* instruction);

// The part of a call tree that can affect what is emitted. The rest need not be run at all.
class Slice {
 public:
  explicit Slice(ir::Function* entry);

  struct Body {
    explicit Body(const ir::Function* function) : regions(function) {}

    struct Block {
      std::vector<ir::Instruction*> phis;
      std::vector<ir::Instruction*> steps;  // Without the terminator.
      std::vector<ir::Word> temporaries;    // The ids of results that no other block uses, sorted.
    };

    Regions regions;
    std::vector<Block> blocks;        // In the order of `regions`.
    std::vector<ir::Word> variables;  // Their ids, sorted.
    std::vector<ir::Instruction*> callers;
  };

  const Body& body(const ir::Function* function) const { return bodies_.at(function); }
  bool contains(const ir::Instruction* instruction) const { return needed_.contains(instruction); }
  bool contains(const Region* region) const { return neededRegions_.contains(region); }
  // Can it emit or end a primitive, in itself or by a call?
  bool emits(const Region* region) const { return emitting_.contains(region); }
  // Is every write to this variable in the slice, and understood?
  bool tracks(const ir::Instruction* variable) const { return tracked_.contains(variable); }

 private:
  const Regions::Place* placeOf(const ir::Instruction* instruction) const;
  const Region* regionOf(const ir::Instruction* instruction) const;
  void markEmitting(const Region* region);
  void need(ir::Instruction* instruction);
  void needRegion(const Region* region);
  void needValue(ir::Instruction* value);
  void needMemory(ir::Instruction* pointer);
  void needInputsOf(ir::Instruction* instruction);
  void listSteps(Body& body) const;

  std::unordered_map<const ir::Function*, Body> bodies_;
  InstructionSet needed_;
  InstructionSet neededResults_;  // Functions whose return value matters.
  std::unordered_map<const ir::Instruction*, size_t> groups_;  // Of pointers that may alias.
  InstructionSet tracked_;
  std::unordered_set<const Region*> neededRegions_;
  std::unordered_set<const Region*> emitting_;
  std::vector<ir::Instruction*> pending_;
  std::vector<const Region*> pendingRegions_;
  std::vector<ir::Instruction*> pendingReturns_;
};

}  // namespace underpass::passes::geometry
