#include "passes/robustness/places.h"

#include "ir/access.h"
#include "ir/error.h"
#include "ir/limits.h"
#include "passes/edit/split_accesses.h"

namespace underpass::passes {
namespace {

using namespace ir;

constexpr Word kMost = UINT32_MAX;

bool isArray(const Instruction* type) {
  return type->is(spv::OpTypeArray) || type->is(spv::OpTypeRuntimeArray);
}

bool isImage(const Instruction* type) {
  return type->is(spv::OpTypeImage) || type->is(spv::OpTypeSampledImage);
}

bool isDescriptorArray(const Instruction* value) {
  return value->is(spv::OpVariable) && !value->block() && isArray(pointeeType(value));
}

Instruction* packedType(Module& module) { return vectorType(module, uintType(module), 2); }

Uint offsetOf(Builder& b, const Place& place) {
  const Uint fixed(b, static_cast<Word>(std::min<uint64_t>(place.offset, kMost)));
  return place.moreOffset ? addSaturating(fixed, {b, place.moreOffset}) : fixed;
}

Uint bytesOf(Uint index, Word stride) {
  return index.atMost(kMost / std::max(stride, 1U)) * stride;
}

// The number of elements may be negative. A place before the buffer counts as one far behind it.
Uint moveBy(Uint offset, Instruction* elements, Word stride) {
  Builder& b = offset.builder();
  Instruction* isBack =
      b.compare(spv::OpSLessThan, elements, nullConstant(b.module(), elements->type()));
  const Uint bytes =
      bytesOf(asIndex(b, b.glsl(GLSLstd450SAbs, elements->type(), {elements})), stride);
  return offset.of(kMost)
      .orElse(offset.isBelow(bytes), offset - bytes)
      .orElse(isBack, addSaturating(offset, bytes));
}

}  // namespace

const DescriptorTable* tableOf(const Robustness& robustness, const Instruction* variable) {
  const std::optional<Word> set = decoration(variable, spv::DecorationDescriptorSet);
  if (!set || *set >= robustness.tables.size()) return nullptr;
  const std::optional<DescriptorTable>& table = robustness.tables[*set];
  return table ? &*table : nullptr;
}

Instruction* withoutCopies(Instruction* value) {
  for (size_t i = 0; value->is(spv::OpCopyObject); ++i, value = value->value(0)) {
    if (i == kMaxTypeDepth) unsupported("a pointer is copied too often");
  }
  return value;
}

bool isBufferPointer(const Instruction* type) {
  return type->is(spv::OpTypePointer) && (type->literal(0) == spv::StorageClassUniform ||
                                          type->literal(0) == spv::StorageClassStorageBuffer);
}

Uint asIndex(Builder& b, Instruction* index) {
  Module& module = b.module();
  if (const std::optional<uint64_t> bits = scalarBits(index)) {
    return {b, static_cast<Word>(std::min<uint64_t>(*bits, kMost))};
  }
  if (!index->type()->is(spv::OpTypeInt)) malformed("an index is not an integer");
  const Word width = index->type()->literal(0);
  if (width == 32) return {b, b.bitcast(uintType(module), index)};
  if (width > 32) {
    index = b.glsl(GLSLstd450UMin, index->type(),
                   {index, scalarConstant(module, index->type(), kMost)});
  }
  return {b, b.emit(spv::OpSConvert, uintType(module), {index})};
}

Instruction* asNumber(Uint value, Instruction* type) {
  Builder& b = value.builder();
  if (type->is(spv::OpTypeFloat)) return b.emit(spv::OpConvertUToF, type, {value.value()});
  return type->literal(0) == 32 ? b.bitcast(type, value.value())
                                : b.emit(spv::OpSConvert, type, {value.value()});
}

Uint addSaturating(Uint a, Uint b) { return a + b.atMost(a.of(kMost) - a); }

Places::Places(const EntryPoint& entry, const Robustness& robustness,
               const std::vector<Instruction*>& variables)
    : entry_(entry), robustness_(robustness) {
  // A whole array has no one word that a call could hand on.
  for (Instruction* variable : variables) {
    if (isDescriptorArray(variable) && std::ranges::any_of(accessesOf(variable), [](auto& it) {
          return it.path.empty() && it.user()->is(spv::OpFunctionCall);
        })) {
      splitAccesses(module(), variable, 0);
    }
  }
}

const MemberLayout& Places::memberOf(const Instruction* structure, Word index) {
  const auto [found, isNew] = members_.try_emplace(structure, structure->size());
  std::vector<MemberLayout>& members = found->second;
  if (index >= members.size()) malformed("a struct has no such member");
  if (!isNew) return members[index];
  for (Instruction* annotation : structure->annotations()) {
    if (!Decoration::matches(annotation)) continue;
    const Decoration it{annotation};
    const Word number = it.member().value_or(kMost);
    if (number >= members.size()) continue;
    MemberLayout& member = members[number];
    if (it.kind() == spv::DecorationOffset) member.offset = it.parameter();
    if (it.kind() == spv::DecorationMatrixStride) member.matrix.stride = it.parameter();
    member.matrix.isRowMajor |= it.kind() == spv::DecorationRowMajor;
  }
  return members[index];
}

Word Places::strideOf(const Instruction* type, MatrixLayout matrix) {
  if (isArray(type)) return decoration(type, spv::DecorationArrayStride).value_or(0);
  const bool isMatrix = type->is(spv::OpTypeMatrix);
  if (isMatrix != matrix.isRowMajor) return matrix.stride;
  return (isMatrix ? type->value(0) : type)->value(0)->literal(0) / 8;
}

bool Places::isFollowed(const Instruction* type) const {
  return isBufferPointer(type) || isImage(type) ||
         (type->is(spv::OpTypePointer) && isImage(type->value(1)));
}

Instruction* Places::tableVariable(const Instruction* variable) {
  const DescriptorTable& table = *tableOf(robustness_, variable);
  Instruction*& made = tables_[&table];
  if (made) return made;
  Module& module = this->module();
  Instruction* array = module.add(
      Section::Globals, spv::OpTypeArray, nullptr,
      {vectorType(module, uintType(module), 4), uintConstant(module, (table.words + 3) / 4)});
  decorate(module, array, {spv::DecorationArrayStride, 16});
  Instruction* block = module.add(Section::Globals, spv::OpTypeStruct, nullptr, {array});
  auto decorateMember = [&](const Args& args) {
    module.add(Section::Decorations, spv::OpMemberDecorate, nullptr, args);
  };
  decorateMember({block, 0, spv::DecorationOffset, 0});
  const bool isStorage = table.isStorageBuffer();
  if (isStorage) decorateMember({block, 0, spv::DecorationNonWritable});
  const bool hasOwnClass = isStorage && module.header().version >= spirvVersion(1, 3);
  decorate(module, block,
           {isStorage && !hasOwnClass ? spv::DecorationBufferBlock : spv::DecorationBlock});
  const Word set = decoration(variable, spv::DecorationDescriptorSet).value_or(0);
  made = addGlobalVariable(module, "underpass_descriptors" + std::to_string(set),
                           hasOwnClass ? spv::StorageClassStorageBuffer : spv::StorageClassUniform,
                           block);
  decorate(module, made, {spv::DecorationDescriptorSet, set});
  decorate(module, made, {spv::DecorationBinding, table.binding});
  return made;
}

std::optional<Place> Places::ofDescriptor(Builder& b, Instruction* variable, Uint element) {
  const DescriptorTable* table = tableOf(robustness_, variable);
  const std::optional<Word> binding = decoration(variable, spv::DecorationBinding);
  const std::optional<Word> first = table && binding ? table->firstWordOf(*binding) : std::nullopt;
  if (!first) return std::nullopt;
  const Uint index = element + *first;
  const Instruction* block = pointeeType(variable);
  if (isArray(block)) block = block->value(0);
  // Apart, since compilers differ in the order of arguments, and so would the ids.
  Instruction* const path[] = {index.of(0).value(), (index / 4).value(), (index % 4).value()};
  return Place{.word = b.load(b.access(tableVariable(variable), {path[0], path[1], path[2]})),
               .isStorage = storageClass(variable) == spv::StorageClassStorageBuffer ||
                            decoration(block, spv::DecorationBufferBlock)};
}

std::optional<Place> Places::find(Instruction* value) {
  if (const auto found = places_.find(value); found != places_.end()) return found->second;
  if (!value->is(spv::OpVariable) || !isFollowed(value->type()) || isDescriptorArray(value)) {
    return std::nullopt;
  }
  Builder b = Builder::atStart(module(), function_->entryBlock());
  const std::optional<Place> place = ofDescriptor(b, value, {b, 0U});
  if (place) places_.emplace(value, *place);
  return place;
}

void Places::descend(Builder& b, Place& place, Instruction*& type, Instruction* index) {
  const Instruction* outer = type;
  const Uint number = asIndex(b, index);
  const std::optional<Word> fixed = indexValue(number.value());
  type = elementType(outer, fixed.value_or(0));
  if (outer->is(spv::OpTypeStruct)) {
    const MemberLayout& member = memberOf(outer, fixed.value_or(kMost));
    place.offset += member.offset;
    place.matrix = member.matrix;
    return;
  }
  const Word stride = std::max(strideOf(outer, place.matrix), 1U);
  const bool isRuntime = outer->is(spv::OpTypeRuntimeArray);
  if (isRuntime || !fixed) {
    place.runtimeIndex = isRuntime ? index : nullptr;
    place.runtimeArray = outer;
  }
  if (fixed) {
    place.offset = std::min<uint64_t>(place.offset + uint64_t{*fixed} * stride, kMost);
    return;
  }
  const Uint bytes = bytesOf(number, stride);
  place.moreOffset =
      (place.moreOffset ? addSaturating({b, place.moreOffset}, bytes) : bytes).value();
}

void Places::defineChain(Instruction* chain) {
  if (!isFollowed(chain->type())) return;
  Builder b = Builder::before(module(), chain);
  Instruction* base = withoutCopies(chain->value(0));
  Instruction* type = pointeeType(base);
  std::optional<Place> place = find(base);
  size_t next = 1;
  if (chain->is(spv::OpPtrAccessChain) || chain->is(spv::OpInBoundsPtrAccessChain)) {
    if (!place) return;
    const Uint moved = moveBy(offsetOf(b, *place), chain->value(next++),
                              decoration(base->type(), spv::DecorationArrayStride).value_or(0));
    place->offset = 0;
    place->moreOffset = moved.value();
    place->runtimeIndex = nullptr;
  } else if (isDescriptorArray(base) && next < chain->size()) {
    place = ofDescriptor(b, base, asIndex(b, chain->value(next++)));
    type = type->value(0);
  }
  if (!place) return;
  for (; next < chain->size(); ++next) descend(b, *place, type, chain->value(next));
  places_.emplace(chain, *place);
}

Instruction* Places::pack(Builder& b, Instruction* value) {
  const std::optional<Place> place = find(value);
  if (!place) return b.vector({Uint(b, kMost).value(), Uint(b, 0U).value()});
  return b.vector({place->word, offsetOf(b, *place).value()});
}

void Places::unpack(Builder& b, const Instruction* value, Instruction* packed) {
  places_[value] = {
      .word = b.extract(packed, 0), .moreOffset = b.extract(packed, 1), .isStorage = true};
}

Instruction* Places::carrierOf(const Instruction* holder) {
  Instruction*& carrier = carriers_[holder];
  if (carrier) return carrier;
  // Nothing recurses, so one for each is enough.
  return carrier = addGlobalVariable(module(), "underpass_place", spv::StorageClassPrivate,
                                     packedType(module()));
}

void Places::define(Instruction* it) {
  auto before = [&] { return Builder::before(module(), it); };
  auto holderOf = [&](Instruction* pointer) {
    if (!pointer->is(spv::OpVariable))
      unsupported("a pointer into a buffer is kept in a composite");
    return carrierOf(pointer);
  };
  auto isFollowedValue = [&](const Instruction* value) { return isFollowed(value->type()); };
  auto receive = [&](Instruction* carrier) {
    Builder b = Builder::before(module(), it->next());
    unpack(b, it, b.load(carrier));
  };
  auto send = [&](Instruction* carrier, Instruction* value) {
    Builder b = before();
    b.store(carrier, pack(b, value));
  };
  switch (it->op()) {
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpPtrAccessChain:
    case spv::OpInBoundsPtrAccessChain: return defineChain(it);
    case spv::OpLoad:
      if (isBufferPointer(it->type())) return receive(holderOf(it->value(0)));
      [[fallthrough]];
    case spv::OpCopyObject:
    case spv::OpSampledImage:
    case spv::OpImage:
      if (!isFollowedValue(it)) return;
      if (const std::optional<Place> place = find(it->value(0))) places_.emplace(it, *place);
      return;
    case spv::OpStore:
      if (isBufferPointer(it->value(1)->type())) send(holderOf(it->value(0)), it->value(1));
      return;
    case spv::OpReturnValue:
      if (isFollowedValue(function_)) send(carrierOf(function_), it->value(0));
      return;
    case spv::OpFunctionCall:
      for (const Operand& argument : it->operands(1)) {
        if (!isFollowedValue(argument.value())) continue;
        send(carrierOf(Call{it}.parameterFor(argument)), argument.value());
      }
      if (isFollowedValue(it)) receive(carrierOf(it->value(0)));
      return;
    case spv::OpSelect:
      if (isFollowedValue(it)) {
        Builder b = before();
        unpack(b, it,
               b.emit(spv::OpSelect, packedType(module()),
                      {b.splat(it->value(0), 2), pack(b, it->value(1)), pack(b, it->value(2))}));
      }
      return;
    case spv::OpPhi:
      if (isFollowedValue(it)) {
        Instruction* phi = before().emit(spv::OpPhi, packedType(module()));
        Builder b = Builder::atStart(module(), it->block());
        unpack(b, it, phi);
        phis_.emplace_back(it, phi);
      }
      return;
    default: return;
  }
}

void Places::refuseUnknownUse(const Instruction* it) const {
  for (const Operand& operand : it->operands()) {
    const Instruction* value = operand.value();
    if (value && (places_.contains(value) || tableOf(robustness_, value))) {
      unsupported(it->describe() + " is newer than this build and may access a descriptor");
    }
  }
}

void Places::follow(const std::function<void(Instruction*)>& visit) {
  for (Function* function : callTree(entry_.function())) {
    function_ = function;
    places_.clear();
    const std::vector<Instruction*> instructions = function->instructions();
    for (const Instruction* parameter : function->parameters()) {
      if (!isFollowed(parameter->type())) continue;
      Builder b = Builder::atStart(module(), function->entryBlock());
      unpack(b, parameter, b.load(carrierOf(parameter)));
    }
    for (Instruction* it : instructions) {
      if (it->isUnknown()) {
        refuseUnknownUse(it);
        continue;
      }
      visit(it);
      define(it);
    }
    for (const auto& [given, own] : std::exchange(phis_, {})) {
      Args args = given->args();
      for (size_t i = 0; i + 1 < args.size(); i += 2) {
        Builder b = Builder::before(module(), given->value(i + 1)->asBlock()->terminator());
        args[i] = pack(b, given->value(i));
      }
      module().rewrite(own, spv::OpPhi, args);
    }
  }
}

}  // namespace underpass::passes
