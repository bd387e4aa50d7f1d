#include "passes/prepass/layout.h"

#include "ir/error.h"
#include "ir/grammar.h"
#include "ir/types.h"
#include "passes/edit/locations.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

constexpr Word kMaxSlots = Occupancy::kMaxLocations;

Place packed(Module& module, const InterfaceItem& item, Word key, Word most) {
  const Word length = item.type->is(spv::OpTypeArray) ? elementCount(module, item.type) : 0;
  if (length == 0 || length > most || !isFloat32(elementType(item.type))) {
    unsupported(spirv::enumerantName("BuiltIn", item.builtIn.value_or(0)) +
                " is not an array of up to " + std::to_string(most) + " floats");
  }
  return {key, 0, (length + 3) / 4, true};
}

Place plain(const InterfaceItem& item, Place place, Word components) {
  if (componentCount(item.type) != components || isComposite(scalarType(item.type)) ||
      wordsPerScalar(item.type) != 1) {
    malformed(spirv::enumerantName("BuiltIn", item.builtIn.value_or(0)) + " has the wrong type");
  }
  return place;
}

bool memberHas(const Instruction* type, Word member, spv::Decoration kind) {
  for (Instruction* annotation : type->annotations()) {
    if (annotation->is(spv::OpMemberDecorate) && Decoration{annotation}.member() == member &&
        Decoration{annotation}.kind() == kind) {
      return true;
    }
  }
  return false;
}

void collect(Module& module, Leaf leaf, std::vector<Leaf>& leaves) {
  const Instruction* type = leaf.type;
  if (!isComposite(type) || type->is(spv::OpTypeVector)) return leaves.push_back(leaf);
  for (Word i = 0; i < elementCount(module, type); ++i) {
    Leaf part = leaf;
    part.type = elementType(type, i);
    part.isFlat |= memberHas(type, i, spv::DecorationFlat);
    part.isLinear |= memberHas(type, i, spv::DecorationNoPerspective);
    collect(module, part, leaves);
    leaf.key += slotCount(module, part.type);
  }
}

}  // namespace

Word wordsPerScalar(Instruction* type) {
  const Instruction* scalar = scalarType(type);
  if (!scalar->is(spv::OpTypeInt) && !scalar->is(spv::OpTypeFloat)) {
    unsupported("an input or output holds " + scalar->describe());
  }
  return scalar->literal(0) == 64 ? 2 : 1;
}

Word slotCount(Module& module, Instruction* type) {
  uint64_t total = 0;
  if (type->is(spv::OpTypeStruct)) {
    for (Word i = 0; i < type->size() && total <= kMaxSlots; ++i) {
      total += slotCount(module, type->value(i));
    }
  } else if (type->is(spv::OpTypeArray) || type->is(spv::OpTypeMatrix)) {
    total = uint64_t{elementCount(module, type)} * slotCount(module, elementType(type));
  } else {
    total = (uint64_t{componentCount(type)} * wordsPerScalar(type) + 3) / 4;
  }
  if (total == 0 || total > kMaxSlots) unsupported("an input or output is empty or too large");
  return static_cast<Word>(total);
}

std::optional<Place> placeOf(Module& module, const InterfaceItem& item) {
  if (!item.builtIn) {
    if (!item.location || *item.location > kMaxSlots || item.component > 3) {
      malformed("an input or output has no valid location");
    }
    return Place{kFirstLocationKey + *item.location, item.component, slotCount(module, item.type)};
  }
  switch (*item.builtIn) {
    case spv::BuiltInPosition: return plain(item, {kPositionKey}, 4);
    case spv::BuiltInPointSize: return plain(item, kPointSizePlace, 1);
    case spv::BuiltInClipDistance: return packed(module, item, kClipKey, 8);
    case spv::BuiltInCullDistance: return packed(module, item, kCullKey, 8);
    case spv::BuiltInTessLevelOuter: return packed(module, item, kOuterLevelsKey, 4);
    case spv::BuiltInTessLevelInner: return packed(module, item, kInnerLevelsKey, 2);
    default: break;
  }
  if (!item.isOutput) return std::nullopt;
  switch (*item.builtIn) {
    case spv::BuiltInLayer: return plain(item, kLayerPlace, 1);
    case spv::BuiltInViewportIndex: return plain(item, kViewportPlace, 1);
    case spv::BuiltInPrimitiveId: return plain(item, kPrimitiveIdPlace, 1);
    case spv::BuiltInPrimitiveShadingRateKHR: return plain(item, {kShadingRateKey}, 1);
    default:
      unsupported("an emulated stage cannot write " +
                  spirv::enumerantName("BuiltIn", *item.builtIn));
  }
}

void Layout::add(const Place& place) {
  for (Word i = 0; i < place.slots; ++i) keys_.insert(place.key + i);
}

bool Layout::holds(const Place& place) const {
  return slotOf(place.key + place.slots) - slotOf(place.key) == place.slots;
}

bool Layout::touches(const Place& place) const {
  return slotOf(place.key + place.slots) != slotOf(place.key);
}

Word Layout::slotOf(Word key) const {
  return static_cast<Word>(std::distance(keys_.begin(), keys_.lower_bound(key)));
}

Word Leaf::words() const { return componentCount(type) * wordsPerScalar(type); }

std::vector<Leaf> leavesOf(Module& module, const InterfaceItem& item) {
  const std::optional<Place> place = placeOf(module, item);
  if (!place) return {};
  Leaf whole{place->key, place->component, item.type,
             item.decoration(spv::DecorationFlat).has_value(),
             item.decoration(spv::DecorationNoPerspective).has_value()};
  std::vector<Leaf> leaves;
  if (!place->isPacked) {
    collect(module, whole, leaves);
    return leaves;
  }
  whole.type = elementType(item.type);
  for (Word i = 0; i < elementCount(module, item.type); ++i) {
    whole.key = place->key + i / 4;
    whole.component = i % 4;
    leaves.push_back(whole);
  }
  return leaves;
}

}  // namespace underpass::passes::prepass
