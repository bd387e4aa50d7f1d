#include "ir/dominators.h"

#include <numeric>

#include "ir/error.h"
#include "ir/limits.h"

namespace underpass::ir {

Dominators::Dominators(const Function* function) {
  for (Block* block : function->blocks()) {
    for (Block* successor : nodes_[block].successors = block->successors()) {
      std::vector<Block*>& predecessors = nodes_[successor].predecessors;
      if (predecessors.empty() || predecessors.back() != block) predecessors.push_back(block);
    }
  }

  std::vector<Block*> blocks;
  std::vector<size_t> parents;
  std::vector<std::pair<Block*, size_t>> pending{{function->entryBlock(), 0}};
  while (!pending.empty()) {
    const auto [block, parent] = pending.back();
    pending.pop_back();
    Node& current = nodes_[block];
    if (current.discovered != kNone) continue;
    current.discovered = blocks.size();
    blocks.push_back(block);
    parents.push_back(parent);
    for (Block* successor : current.successors) pending.emplace_back(successor, current.discovered);
  }
  findDominators(blocks, parents);
  numberTree(blocks);
}

// Lengauer and Tarjan's algorithm with path compression. The simpler iterative one is quadratic on
// a long run of early exits.
void Dominators::findDominators(const std::vector<Block*>& blocks,
                                const std::vector<size_t>& parents) {
  const size_t count = blocks.size();
  std::vector<size_t> semi(count);
  std::iota(semi.begin(), semi.end(), 0);
  std::vector<size_t> best = semi;
  std::vector<size_t> ancestor(count, kNone);
  std::vector<size_t> dominator(count, 0);
  std::vector<std::vector<size_t>> waiting(count);
  std::vector<size_t> path;

  auto lowestOnPath = [&](size_t start) {
    for (size_t v = start; ancestor[v] != kNone && ancestor[ancestor[v]] != kNone;) {
      path.push_back(v);
      v = ancestor[v];
    }
    for (; !path.empty(); path.pop_back()) {
      const size_t v = path.back();
      if (semi[best[ancestor[v]]] < semi[best[v]]) best[v] = best[ancestor[v]];
      ancestor[v] = ancestor[ancestor[v]];
    }
    return best[start];
  };

  for (size_t w = count - 1; w > 0; --w) {
    for (const Block* predecessor : node(blocks[w]).predecessors) {
      const size_t v = node(predecessor).discovered;
      if (v != kNone) semi[w] = std::min(semi[w], semi[lowestOnPath(v)]);
    }
    waiting[semi[w]].push_back(w);
    ancestor[w] = parents[w];
    for (const size_t v : waiting[parents[w]]) {
      const size_t u = lowestOnPath(v);
      dominator[v] = semi[u] < semi[v] ? u : parents[w];
    }
    waiting[parents[w]].clear();
  }
  for (size_t w = 1; w < count; ++w) {
    if (dominator[w] != semi[w]) dominator[w] = dominator[dominator[w]];
    nodes_[blocks[w]].dominator = blocks[dominator[w]];
  }
}

// A dominator is always discovered before the blocks that it dominates.
void Dominators::numberTree(const std::vector<Block*>& blocks) {
  for (size_t i = blocks.size() - 1; i > 0; --i) {
    const Node& child = nodes_[blocks[i]];
    nodes_[child.dominator].size += child.size;
  }
  order_.resize(blocks.size());
  std::vector<size_t> nextFree(blocks.size());
  for (size_t i = 0; i < blocks.size(); ++i) {
    Node& current = nodes_[blocks[i]];
    current.enter = 0;
    if (current.dominator) {
      size_t& place = nextFree[nodes_[current.dominator].discovered];
      current.enter = place;
      place += current.size;
    }
    nextFree[i] = current.enter + 1;
    order_[current.enter] = blocks[i];
  }
}

const Dominators::Node& Dominators::node(const Block* block) const {
  const auto found = nodes_.find(block);
  if (found == nodes_.end()) malformed("a block is used outside its function");
  return found->second;
}

bool Dominators::dominates(const Block* a, const Block* b) const {
  const Node& above = node(a);
  return node(b).enter - above.enter < above.size;
}

std::unordered_map<const Block*, std::vector<Block*>> Dominators::frontiers() const {
  std::unordered_map<const Block*, std::vector<Block*>> result;
  // Each block of a loop nest borders on every loop around it, so the total can be quadratic.
  size_t room = kMaxExpansion + 4 * order_.size();
  for (Block* join : order_) {
    for (const Block* runner : predecessors(join)) {
      if (!isReachable(runner)) continue;
      for (; runner != immediateDominator(join); runner = immediateDominator(runner)) {
        std::vector<Block*>& frontier = result[runner];
        if (!frontier.empty() && frontier.back() == join) break;
        if (room-- == 0) unsupported(join->function()->describe() + " nests loops too deeply");
        frontier.push_back(join);
      }
    }
  }
  return result;
}

}  // namespace underpass::ir
