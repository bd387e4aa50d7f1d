#include "passes/geometry/regions.h"

#include <algorithm>

#include "ir/error.h"

namespace underpass::passes::geometry {

using namespace ir;

Regions::Regions(const Function* function) {
  numberBlocks(function);
  nestRegions(function);
}

size_t Regions::numberOf(const Block* block) const {
  const auto found = numbers_.find(block);
  if (found == numbers_.end()) malformed("a block is used outside its function");
  return found->second;
}

const Regions::Place* Regions::find(const Block* block) const {
  const auto found = numbers_.find(block);
  return found == numbers_.end() ? nullptr : &places_[found->second];
}

// Reverse postorder. Visiting merge blocks and continue targets first puts them last.
void Regions::numberBlocks(const Function* function) {
  std::vector<std::pair<Block*, bool>> pending{{function->entryBlock(), false}};
  while (!pending.empty()) {
    const auto [block, isFinished] = pending.back();
    pending.pop_back();
    if (isFinished) places_.push_back({block});
    if (isFinished || !numbers_.emplace(block, 0).second) continue;
    if (block->function() != function) malformed("a block is used outside its function");
    pending.emplace_back(block, true);
    for (Block* successor : block->successors()) pending.emplace_back(successor, false);
    if (const Instruction* merge = block->merge()) {
      if (merge->is(spv::OpLoopMerge)) pending.emplace_back(merge->value(1)->asBlock(), false);
      pending.emplace_back(merge->value(0)->asBlock(), false);
    }
  }
  std::ranges::reverse(places_);
  for (size_t i = 0; i < places_.size(); ++i) numbers_[places_[i].block] = i;
}

void Regions::nestRegions(const Function* function) {
  struct Open {
    Region* region;
    size_t lowestTarget = SIZE_MAX;
    size_t highestTarget = 0;

    void leadsTo(size_t lowest, size_t highest) {
      lowestTarget = std::min(lowestTarget, lowest);
      highestTarget = std::max(highestTarget, highest);
    }
  };
  regions_.push_back({.function = function, .merge = places_.size()});
  std::vector<Open> open{{&regions_.back()}};

  for (size_t i = 0; i < places_.size(); ++i) {
    while (open.back().region->merge == i) {
      const Open closed = open.back();
      open.pop_back();
      Region& region = *closed.region;
      const size_t firstInside = region.isLoop ? region.header : region.header + 1;
      region.leaks = closed.lowestTarget < firstInside || closed.highestTarget > region.merge;
      open.back().leadsTo(closed.lowestTarget, closed.highestTarget);
    }

    Place& place = places_[i];
    Region* outer = open.back().region;
    const Instruction* merge = place.block->merge();
    const size_t end = merge ? numberOf(merge->value(0)->asBlock()) : 0;
    place.ofBody = outer;
    if (end > i && end <= outer->merge) {
      regions_.push_back({.parent = outer,
                          .function = function,
                          .header = i,
                          .merge = end,
                          .isLoop = merge->is(spv::OpLoopMerge)});
      open.push_back({&regions_.back()});
      outer->children.push_back(&regions_.back());
      if (regions_.back().isLoop) place.ofBody = &regions_.back();
    }

    Instruction* terminator = place.block->terminator();
    place.ofTerminator = open.back().region;
    open.back().region->terminators.push_back(terminator);
    if (terminator->is(spv::OpReturn) || terminator->is(spv::OpReturnValue)) {
      open.back().leadsTo(SIZE_MAX, SIZE_MAX);
    }
    for (const Block* successor : place.block->successors()) {
      open.back().leadsTo(numberOf(successor), numberOf(successor));
    }
  }
}

}  // namespace underpass::passes::geometry
