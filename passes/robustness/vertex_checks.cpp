#include "passes/robustness/vertex_checks.h"

#include <bit>
#include <cstddef>

#include "passes/edit/device_address.h"
#include "passes/edit/guard.h"
#include "passes/edit/insert_code.h"
#include "passes/edit/locations.h"
#include "passes/edit/split_accesses.h"
#include "passes/robustness/places.h"

namespace underpass::passes {
namespace {

using namespace ir;

// Each has a bit for each location.
struct Masks {
  UintVariable outside;
  UintVariable withoutAlpha;
};

Instruction* pointerToWords(Module& module) {
  Instruction* array =
      module.add(Section::Globals, spv::OpTypeArray, nullptr,
                 {uintType(module), uintConstant(module, sizeof(VertexLimits) / sizeof(Word))});
  decorate(module, array, {spv::DecorationArrayStride, sizeof(Word)});
  Instruction* block = module.add(Section::Globals, spv::OpTypeStruct, nullptr, {array});
  decorate(module, block, {spv::DecorationBlock});
  module.add(Section::Decorations, spv::OpMemberDecorate, nullptr,
             {block, 0, spv::DecorationOffset, 0});
  module.add(Section::Decorations, spv::OpMemberDecorate, nullptr,
             {block, 0, spv::DecorationNonWritable});
  return pointerType(module, spv::StorageClassPhysicalStorageBuffer, block);
}

void findOutside(Builder& b, const EntryPoint& entry, const DrawInputs& inputs, Word location,
                 const Masks& masks) {
  Module& module = b.module();
  useDeviceAddresses(module);
  const Interface interface(entry);
  auto indexOf = [&](spv::BuiltIn builtIn) {
    return asIndex(b, b.load(builtInInput(b, interface, builtIn, intType(module))));
  };
  const Uint vertex = indexOf(spv::BuiltInVertexIndex);
  const Uint instance = indexOf(spv::BuiltInInstanceIndex);
  Instruction* input = addGlobalVariable(module, "underpass_vertex_limits", spv::StorageClassInput,
                                         vectorType(module, uintType(module), 4));
  decorate(module, input, {spv::DecorationLocation, location});
  Instruction* given = b.load(input);
  Instruction* isInside = b.apply(spv::OpLogicalAnd, vertex.isBelow({b, b.extract(given, 0)}),
                                  instance.isBelow({b, b.extract(given, 1)}));
  b.ifThen(b.apply(spv::OpLogicalNot, isInside), [&] {
    Instruction* limits = b.emit(spv::OpBitcast, pointerToWords(module),
                                 {b.vector({b.extract(given, 2), b.extract(given, 3)})});
    auto wordAt = [&](Uint index) {
      Instruction* pointer = b.access(limits, {index.of(0).value(), index.value()});
      return Uint(b, b.emit(spv::OpLoad, uintType(module), withAlignment({pointer}, sizeof(Word))));
    };
    auto member = [&](size_t offset) {
      return vertex.of(static_cast<Word>(offset / sizeof(Word)));
    };
    masks.withoutAlpha.set(wordAt(member(offsetof(VertexLimits, withoutAlpha))));
    const Uint perInstance = wordAt(member(offsetof(VertexLimits, perInstance)));
    // A loop, which no driver turns into loads that every vertex makes.
    const UintVariable next(module, "underpass_location");
    b.loopWhile(
        [&] { return next.get(b).isBelow(vertex.of(std::bit_width(inputs.limitedLocations))); },
        [&] {
          const Uint own = next.get(b);
          const Uint index = instance.orElse((perInstance >> own).has(1), vertex);
          const Uint limit = wordAt(member(offsetof(VertexLimits, ofLocation)) + own);
          masks.outside.set(masks.outside.get(b) |
                            own.of(0).orElse(index.isBelow(limit), own.of(1) << own));
          next.set(own + 1);
        });
  });
}

// Arrays and matrices, down to their vectors.
size_t depthOf(const Instruction* type) {
  size_t depth = 0;
  for (; type->is(spv::OpTypeArray) || type->is(spv::OpTypeMatrix); type = type->value(0)) ++depth;
  return depth;
}

void checkLoad(Module& module, const InterfaceItem& item, const Access& access,
               const Masks& masks) {
  Instruction* load = access.user();
  Builder b = Builder::before(module, load);
  Uint location(b, item.location.value_or(0));
  Uint component(b, item.component);
  Word locations = item.locationCount;
  const Instruction* type = item.type;
  for (Instruction* index : access.path) {
    if (type->is(spv::OpTypeVector)) {
      component = component + asIndex(b, index);
    } else {
      locations /= std::max(elementCount(module, type), 1U);
      location = location + asIndex(b, index) * locations;
    }
    type = type->value(0);
  }
  Guard guard{load, ((masks.outside.get(b) >> location) & 1).is(0)};
  Instruction* result = computableType(module, load->type());
  Instruction* scalar = scalarType(result);
  const Word count = componentCount(result);
  // Formats of 64 bits get no alpha.
  if (scalar->literal(0) <= 32 && indexValue(component.value()).value_or(3) + count > 3) {
    const Uint alpha = ((masks.withoutAlpha.get(b) >> location) & 1)
                           .orElse((component + (count - 1)).is(3), component.of(0));
    std::vector<Instruction*> components(count, nullConstant(module, scalar));
    components.back() = asNumber(alpha, scalar);
    guard.otherwise = b.vector(components);
  }
  chooseResult(module, guard);
}

}  // namespace

bool checkVertexInputs(const EntryPoint& entry, const Target& target, DrawInputs& inputs) {
  Module& module = entry.module();
  const Interface interface(entry);
  std::vector<InterfaceItem> attributes = interface.items();
  std::erase_if(attributes, [&](const InterfaceItem& item) {
    return item.isOutput || !item.location || inputs.takes(*item.location);
  });
  if (std::ranges::none_of(attributes, &InterfaceItem::read)) return true;
  const std::optional<Word> free =
      LocationAllocator({}, occupancy(module, interface, false), 4 * target.maxVertexAttributes)
          .take();
  uint64_t locations = 0;
  for (const InterfaceItem& item : attributes) {
    const uint64_t end = uint64_t{item.location.value_or(0)} + item.locationCount;
    if (!free || item.member || end > VertexLimits::kLocations) return false;
    locations |= (uint64_t{1} << end) - (uint64_t{1} << item.location.value_or(0));
  }
  inputs.limitsLocation = free;
  inputs.limitedLocations = static_cast<Word>(locations);

  const Masks masks{{module, "underpass_outside"}, {module, "underpass_without_alpha"}};
  for (const InterfaceItem& item : attributes) {
    for (const Access& access : splitAccesses(module, item.variable, depthOf(item.type))) {
      if (access.isLoad()) checkLoad(module, item, access, masks);
    }
  }
  runAtEntry(entry, "underpass_check_attributes",
             [&](Builder& b) { findOutside(b, entry, inputs, free.value_or(0), masks); });
  return true;
}

}  // namespace underpass::passes
