#pragma once

#include <unordered_map>
#include <vector>

#include "ir/function.h"

namespace underpass::ir {

// A function's control-flow graph and dominator tree, as they were when this was made.
class Dominators {
 public:
  explicit Dominators(const Function* function);

  // The reachable blocks, each after its dominators: a preorder walk of the tree.
  const std::vector<Block*>& order() const { return order_; }
  bool isReachable(const Block* block) const { return node(block).enter != kNone; }
  // Each once, unreachable ones included.
  const std::vector<Block*>& predecessors(const Block* block) const {
    return node(block).predecessors;
  }
  // Null for the entry block and for unreachable ones.
  Block* immediateDominator(const Block* block) const { return node(block).dominator; }
  // Both must be reachable. A block dominates itself.
  bool dominates(const Block* a, const Block* b) const;
  // For each block, the blocks where its dominance ends.
  std::unordered_map<const Block*, std::vector<Block*>> frontiers() const;

 private:
  static constexpr size_t kNone = ~size_t{0};

  struct Node {
    std::vector<Block*> successors;
    std::vector<Block*> predecessors;
    Block* dominator = nullptr;
    size_t discovered = kNone;  // In a depth-first search of the graph.
    size_t enter = kNone;       // Its place in `order_`.
    size_t size = 1;            // Of its subtree.
  };

  const Node& node(const Block* block) const;
  void findDominators(const std::vector<Block*>& blocks, const std::vector<size_t>& parents);
  void numberTree(const std::vector<Block*>& blocks);

  std::unordered_map<const Block*, Node> nodes_;
  std::vector<Block*> order_;
};

}  // namespace underpass::ir
