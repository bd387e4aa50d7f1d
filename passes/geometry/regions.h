#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "ir/function.h"

namespace underpass::passes::geometry {

// A selection, a loop or a whole function: the blocks from `header` up to, but without, `merge`.
// Of a selection's header it holds only the branch.
struct Region {
  const Region* parent = nullptr;  // Null for the function.
  const ir::Function* function = nullptr;
  size_t header = 0;
  size_t merge = 0;
  bool isLoop = false;
  // It has another exit than its merge block: a return, or a break or continue of an outer region.
  bool leaks = false;
  std::vector<const Region*> children;
  std::vector<ir::Instruction*> terminators;  // Without those of its children.
};

// Numbers a function's blocks so that each region is a range and only back edges lead backwards.
// Where control flow is not structured there are fewer regions, and `leaks` still holds.
class Regions {
 public:
  struct Place {
    ir::Block* block;
    const Region* ofBody;
    const Region* ofTerminator;
  };

  explicit Regions(const ir::Function* function);
  Regions(const Regions&) = delete;
  Regions& operator=(const Regions&) = delete;

  const std::vector<Place>& places() const { return places_; }
  size_t numberOf(const ir::Block* block) const;
  // Null for a block that nothing leads to.
  const Place* find(const ir::Block* block) const;

 private:
  void numberBlocks(const ir::Function* function);
  void nestRegions(const ir::Function* function);

  std::vector<Place> places_;
  std::unordered_map<const ir::Block*, size_t> numbers_;
  std::deque<Region> regions_;
};

}  // namespace underpass::passes::geometry
