#include "ir/interface.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "ir/access.h"
#include "ir/constants.h"
#include "ir/error.h"
#include "ir/limits.h"
#include "ir/types.h"

namespace underpass::ir {
namespace {

// Far past any device's limit; counts stop growing here, so they cannot overflow.
constexpr uint64_t kManyLocations = 1 << 16;

class LocationCounter {
 public:
  explicit LocationCounter(Module& module) : module_(module) {}

  Word count(Instruction* type) {
    if (const auto found = known_.find(type); found != known_.end()) return found->second;
    uint64_t total = 1;
    if (type->is(spv::OpTypeStruct)) {
      total = 0;
      for (size_t i = 0; i < type->size(); ++i) total += count(type->value(i));
    } else if (type->is(spv::OpTypeArray) || type->is(spv::OpTypeMatrix)) {
      total = uint64_t{elementCount(module_, type)} * count(elementType(type));
    } else if (componentCount(type) > 2 && scalarType(type)->size() > 0 &&
               scalarType(type)->literal(0) == 64) {
      total = 2;
    }
    return known_[type] = static_cast<Word>(std::min(total, kManyLocations));
  }

 private:
  Module& module_;
  std::unordered_map<const Instruction*, Word> known_;
};

bool hasMemberDecoration(const Instruction* type, spv::Decoration kind) {
  for (Instruction* annotation : type->annotations()) {
    if (annotation->is(spv::OpMemberDecorate) && Decoration{annotation}.kind() == kind) return true;
  }
  return false;
}

bool isBlock(const Instruction* type) {
  return type->is(spv::OpTypeStruct) && (decoration(type, spv::DecorationBlock) ||
                                         hasMemberDecoration(type, spv::DecorationBuiltIn) ||
                                         hasMemberDecoration(type, spv::DecorationLocation));
}

// Built-ins with a value per vertex. The others are not arrayed in any stage.
bool isVertexAttribute(Word builtIn) {
  return builtIn == spv::BuiltInPosition || builtIn == spv::BuiltInPointSize ||
         builtIn == spv::BuiltInClipDistance || builtIn == spv::BuiltInCullDistance;
}

void splitIntoMembers(std::vector<InterfaceItem>& items) {
  const InterfaceItem whole = items.front();
  const Instruction* block = whole.type;
  items.assign(block->size(), whole);
  for (Word i = 0; i < block->size(); ++i) {
    items[i].member = i;
    items[i].type = block->value(i);
  }
  for (Instruction* annotation : block->annotations()) {
    const std::optional<Word> member = annotatedMember(annotation);
    if (!member || *member >= items.size()) continue;
    if (annotation->is(spv::OpMemberName)) items[*member].name = nameIn(annotation);
    if (Decoration::matches(annotation)) items[*member].decorations.push_back({annotation});
  }
}

// Counts accesses in the `reachable` functions, or with null in all.
void markAccesses(std::span<InterfaceItem> items,
                  const std::unordered_set<const Function*>* reachable) {
  if (items.empty()) return;
  const size_t memberDepth = items[0].perVertex ? 1 : 0;
  bool allRead = false;
  bool allWritten = items[0].variable->size() > 1;
  for (const Access& access : accessesOf(items[0].variable)) {
    if (reachable && !reachable->contains(access.user()->function())) continue;
    const bool toMember = items[0].member && access.path.size() > memberDepth;
    const std::optional<Word> member = toMember ? indexValue(access.path[memberDepth]) : 0;
    if (!member || *member >= items.size()) malformed("an interface block has no such member");
    (toMember ? items[*member].read : allRead) |= access.mayRead();
    (toMember ? items[*member].written : allWritten) |= access.mayWrite();
  }
  for (InterfaceItem& item : items) {
    item.read |= allRead;
    item.written = item.isOutput && (item.written || allWritten);
  }
}

std::vector<InterfaceItem> declaredItems(Module& module, Instruction* variable, bool perVertex) {
  Instruction* type = perVertex ? elementType(pointeeType(variable)) : pointeeType(variable);
  std::vector<InterfaceItem> items{{.variable = variable,
                                    .isOutput = storageClass(variable) == spv::StorageClassOutput,
                                    .type = type,
                                    .perVertex = perVertex}};
  if (isBlock(type)) {
    splitIntoMembers(items);
  } else {
    items[0].name = nameOf(variable);
  }

  std::vector<Decoration> inherited;
  for (Instruction* annotation : variable->annotations()) {
    if (Decoration::matches(annotation)) inherited.push_back({annotation});
  }
  LocationCounter counter(module);
  std::optional<Word> next = decoration(variable, spv::DecorationLocation);
  for (InterfaceItem& item : items) {
    if (item.decorations.size() + inherited.size() > kMaxItemDecorations) {
      unsupported(variable->describe() + " has too many decorations");
    }
    const std::optional<Word> own = item.decoration(spv::DecorationLocation);
    item.decorations.insert(item.decorations.end(), inherited.begin(), inherited.end());
    item.builtIn = item.decoration(spv::DecorationBuiltIn);
    if (item.builtIn) continue;
    item.location = own ? own : next;
    item.component = item.decoration(spv::DecorationComponent).value_or(0);
    item.locationCount = counter.count(item.type);
    if (item.location) next = *item.location + item.locationCount;
  }
  return items;
}

}  // namespace

std::optional<Word> InterfaceItem::decoration(spv::Decoration kind) const {
  for (const Decoration& candidate : decorations) {
    if (candidate.kind() == kind) return candidate.parameter();
  }
  return std::nullopt;
}

bool isPerVertex(spv::ExecutionModel stage, const Instruction* variable) {
  const Instruction* type = pointeeType(variable);
  if (!type->is(spv::OpTypeArray) && !type->is(spv::OpTypeRuntimeArray)) return false;
  const bool isOutput = storageClass(variable) == spv::StorageClassOutput;
  if (stageName(stage) == "mesh") return isOutput;
  if (stage == spv::ExecutionModelFragment) {
    return decoration(variable, spv::DecorationPerVertexKHR).has_value();
  }
  const std::optional<Word> builtIn = decoration(variable, spv::DecorationBuiltIn);
  if ((builtIn && !isVertexAttribute(*builtIn)) || decoration(variable, spv::DecorationPatch) ||
      hasMemberDecoration(elementType(type), spv::DecorationPatch)) {
    return false;
  }
  return stage == spv::ExecutionModelTessellationControl ||
         (!isOutput && (stage == spv::ExecutionModelTessellationEvaluation ||
                        stage == spv::ExecutionModelGeometry));
}

bool isInterfaceVariable(const Instruction* value) {
  return value->is(spv::OpVariable) && isPointer(value) &&
         (storageClass(value) == spv::StorageClassInput ||
          storageClass(value) == spv::StorageClassOutput);
}

std::vector<InterfaceItem> itemsOf(Module& module, Instruction* variable, bool perVertex) {
  std::vector<InterfaceItem> items = declaredItems(module, variable, perVertex);
  markAccesses(items, nullptr);
  return items;
}

Interface::Interface(const EntryPoint& entry) {
  const std::vector<Function*> tree = callTree(entry.function());
  const std::unordered_set<const Function*> reachable(tree.begin(), tree.end());
  // Some producers leave variables that they use out of the list, and drivers forgive that.
  const std::vector<Instruction*> listed = entry.interfaceList();
  const std::unordered_set<const Instruction*> isListed(listed.begin(), listed.end());

  for (Instruction* variable : entry.module().globals()) {
    if (!isInterfaceVariable(variable)) continue;
    bool belongs = isListed.contains(variable);
    for (const Operand* use : variable->uses()) {
      if (belongs) break;
      belongs = !use->isRaw() && reachable.contains(use->user()->function());
    }
    if (!belongs) continue;

    std::vector<InterfaceItem> items =
        declaredItems(entry.module(), variable, isPerVertex(entry.stage(), variable));
    markAccesses(items, &reachable);
    std::ranges::move(items, std::back_inserter(items_));
    if (items_.size() > kMaxExpansion) unsupported("the shader has too many inputs and outputs");
  }
}

const InterfaceItem* Interface::find(spv::BuiltIn builtIn, bool isOutput) const {
  const InterfaceItem* found = nullptr;
  for (const InterfaceItem& item : items_) {
    if (item.builtIn != builtIn || item.isOutput != isOutput) continue;
    // A lone variable may stand beside an unused member of the default block.
    if (item.read || item.written) return &item;
    if (!found) found = &item;
  }
  return found;
}

}  // namespace underpass::ir
