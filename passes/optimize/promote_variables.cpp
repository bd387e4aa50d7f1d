#include "passes/optimize/promote_variables.h"

#include <unordered_map>
#include <unordered_set>

#include "ir/access.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/dominators.h"
#include "ir/effects.h"
#include "ir/limits.h"
#include "ir/types.h"

namespace underpass::passes {
namespace {

using namespace ir;

bool isPlainData(const Instruction* type) {
  constexpr size_t kMaxParts = 256;
  std::vector<const Instruction*> parts{type};
  for (size_t i = 0; i < parts.size(); ++i) {
    const Instruction* part = parts[i];
    if (parts.size() > kMaxParts) return false;
    if (part->is(spv::OpTypeStruct)) {
      for (size_t member = 0; member < part->size(); ++member) parts.push_back(part->value(member));
    } else if (isComposite(part)) {
      if (part->is(spv::OpTypeArray) && !indexValue(part->value(1))) return false;
      parts.push_back(part->value(0));
    } else if (!part->is(spv::OpTypeBool) && !part->is(spv::OpTypeInt) &&
               !part->is(spv::OpTypeFloat)) {
      return false;
    }
  }
  return true;
}

class Promoter {
 public:
  Promoter(Module& module, Function* function)
      : module_(module), function_(function), dominators_(function) {}

  bool run() {
    for (Instruction* instruction : function_->entryBlock()->body()) {
      if (instruction->is(spv::OpVariable)) consider(instruction);
    }
    if (variables_.empty()) return false;
    findStores();
    placePhis();
    rename();

    bool changed = false;
    for (const Variable& variable : variables_) {
      if (!variable.promoted) continue;
      eraseUnusedChains(variable.declaration);
      std::vector<Instruction*> debugUsers;
      for (Instruction* user : variable.declaration->users()) debugUsers.push_back(user);
      for (Instruction* user : debugUsers) user->erase();
      variable.declaration->erase();
      changed = true;
    }
    return changed;
  }

 private:
  struct Variable {
    Instruction* declaration;
    Instruction* current;
    std::vector<Block*> stores;
    const Block* lastOverwrite = nullptr;
    bool crossesBlocks = false;
    bool promoted = true;
  };
  struct Target {
    size_t variable;
    Args indices;
  };
  struct Phi {
    size_t variable;
    Instruction* instruction;
    Args incoming;
  };

  std::optional<Args> literalPath(const Instruction* variable, const Path& path) {
    Args indices;
    const Instruction* type = pointeeType(variable);
    for (const Instruction* step : path) {
      const std::optional<Word> index = indexValue(step);
      if (!index || *index >= elementCount(module_, type)) return std::nullopt;
      type = elementType(type, *index);
      indices.emplace_back(*index);
    }
    return indices;
  }

  void consider(Instruction* variable) {
    if (!isPlainData(pointeeType(variable)) || variable->isPinned()) return;
    std::vector<std::pair<const Instruction*, Target>> targets;
    for (const Access& access : accessesOf(variable)) {
      const Instruction* user = access.user();
      const bool isPlain = access.isLoad() ? user->size() == 1 && !user->isPinned()
                                           : access.isStore() && user->size() == 2;
      if (!isPlain || user->function() != function_) return;
      std::optional<Args> indices = literalPath(variable, access.path);
      if (!indices) return;
      targets.emplace_back(user, Target{variables_.size(), std::move(*indices)});
    }
    targets_.insert(targets.begin(), targets.end());
    Instruction* initial =
        variable->size() > 1 ? variable->value(1) : undefined(module_, pointeeType(variable));
    variables_.push_back({variable, initial});
  }

  void findStores() {
    for (Block* block : dominators_.order()) {
      for (const Instruction* instruction : block->body()) {
        const auto found = targets_.find(instruction);
        if (found == targets_.end()) continue;
        Variable& variable = variables_[found->second.variable];
        const bool isStore = instruction->is(spv::OpStore);
        if (isStore && found->second.indices.empty()) variable.lastOverwrite = block;
        variable.crossesBlocks |= variable.lastOverwrite != block;
        if (isStore) variable.stores.push_back(block);
      }
    }
  }

  void placePhis() {
    auto frontiers = dominators_.frontiers();
    size_t work = 0;
    for (size_t index = 0; index < variables_.size(); ++index) {
      Variable& variable = variables_[index];
      if (!variable.crossesBlocks) continue;
      // Many variables and many joins multiply; past the limit the rest stay in memory.
      variable.promoted = work < kMaxExpansion;
      std::unordered_set<const Block*> joins;
      for (size_t i = 0; variable.promoted && i < variable.stores.size(); ++i) {
        for (Block* join : frontiers[variable.stores[i]]) {
          if (!joins.insert(join).second) continue;
          work += dominators_.predecessors(join).size();
          variable.stores.push_back(join);
          Instruction* phi = module_.create(spv::OpPhi, pointeeType(variable.declaration));
          join->body().insert(join->body().front(), phi);
          phis_[join].push_back({index, phi});
        }
      }
    }
  }

  void rename() {
    struct Scope {
      const Block* block;
      size_t undoSize;
    };
    std::vector<Scope> scopes;
    auto undoTo = [&](size_t size) {
      for (; undo_.size() > size; undo_.pop_back()) {
        variables_[undo_.back().first].current = undo_.back().second;
      }
    };
    for (Block* block : dominators_.order()) {
      for (; !scopes.empty() && !dominators_.dominates(scopes.back().block, block);
           scopes.pop_back()) {
        undoTo(scopes.back().undoSize);
      }
      scopes.push_back({block, undo_.size()});
      renameIn(block);
    }
    for (Block* block : function_->blocks()) {
      undoTo(0);
      if (!dominators_.isReachable(block)) renameIn(block);
    }
    for (const auto& [block, phis] : phis_) {
      for (const Phi& phi : phis) module_.rewrite(phi.instruction, spv::OpPhi, phi.incoming);
    }
  }

  void assign(size_t index, Instruction* value) {
    undo_.emplace_back(index, variables_[index].current);
    variables_[index].current = value;
  }

  void renameIn(Block* block) {
    for (const Phi& phi : phis_[block]) assign(phi.variable, phi.instruction);
    for (Instruction* instruction : block->body()) {
      const auto found = targets_.find(instruction);
      if (found != targets_.end() && variables_[found->second.variable].promoted) {
        replaceAccess(instruction, found->second);
      }
    }
    for (const Block* successor : block->successors()) {
      for (Phi& phi : phis_[successor]) {
        if (!phi.incoming.empty() && phi.incoming.back().value == block) break;
        phi.incoming.emplace_back(variables_[phi.variable].current);
        phi.incoming.emplace_back(block);
      }
    }
  }

  void replaceAccess(Instruction* access, const Target& target) {
    Instruction* whole = variables_[target.variable].current;
    auto withPath = [&](spv::Op op, Instruction* type, Args args) {
      args.insert(args.end(), target.indices.begin(), target.indices.end());
      return Builder::before(module_, access).emit(op, type, args);
    };
    const bool isPart = !target.indices.empty();
    if (access->is(spv::OpLoad)) {
      access->replaceUsesWith(isPart ? withPath(spv::OpCompositeExtract, access->type(), {whole})
                                     : whole);
    } else {
      Instruction* value = access->value(1);
      assign(target.variable,
             isPart ? withPath(spv::OpCompositeInsert, whole->type(), {value, whole}) : value);
    }
    access->erase();
  }

  Module& module_;
  Function* function_;
  Dominators dominators_;
  std::vector<Variable> variables_;
  std::unordered_map<const Instruction*, Target> targets_;
  std::unordered_map<const Block*, std::vector<Phi>> phis_;
  std::vector<std::pair<size_t, Instruction*>> undo_;
};

}  // namespace

bool promoteVariables(Module& module) {
  bool changed = false;
  for (Function* function : module.functions()) {
    if (!function->blocks().empty()) changed |= Promoter(module, function).run();
  }
  return changed;
}

}  // namespace underpass::passes
