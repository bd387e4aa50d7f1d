#include "passes/prepass/vertex_fetch.h"

#include <bit>

#include "ir/annotations.h"
#include "ir/error.h"

namespace underpass::passes::prepass {
namespace {

using namespace ir;

constexpr Word kOne = std::bit_cast<Word>(1.0F);

// One element of a vertex buffer. One that is out of range reads as zeros.
class Element {
 public:
  Element(const Memory& readOnly, Instruction* source, Uint index)
      : b_(index.builder()),
        low_(b_, b_.extract(source, 0)),
        stride_(b_, b_.extract(source, 2)),
        isInside_(index.isBelow({b_, b_.extract(source, 3)})),
        memory_(readOnly.at(b_.vector({(low_ & ~Word{3}).value(), b_.extract(source, 1)}))),
        offset_((index * (stride_ & ((1U << kStrideBits) - 1))).orElse(isInside_, index.of(0))) {}

  // For a format that is not compiled in.
  Uint countedWord(Word i, Word absent) const {
    const Uint count = stride_ >> kStrideBits;
    Instruction* isGiven = count.of(i).isBelow(count);
    const Uint own = count.of(i).orElse(isGiven, count.of(0));
    return inside(memory_.loadWord((offset_ >> 2) + own)).orElse(isGiven, count.of(absent));
  }

  Uint bits(const VertexFormat& format, BitField field) {
    const Word index = field.first / 32;
    if (!words_.contains(index)) words_.emplace(index, inside(loadWord(format, index)));
    const Uint shifted = words_.at(index) >> field.first % 32;
    return field.width == 32 ? shifted : shifted & ((1U << field.width) - 1);
  }

 private:
  Uint inside(Uint word) const { return word.orElse(isInside_, word.of(0)); }

  Uint loadWord(const VertexFormat& format, Word index) const {
    if (format.isAligned) return memory_.loadWord((offset_ >> 2) + index);
    const Uint start = offset_ + (low_ & 3);
    const Uint shift = (start & 3) * 8;
    const Uint first = (start >> 2) + index;
    const Uint low = memory_.loadWord(first) >> shift;
    const Uint high = memory_.loadWord((first + 1).atMost((start + (format.bytes - 1)) >> 2)) << 1;
    return low | high << (shift.of(31) - shift);
  }

  Builder& b_;
  Uint low_;
  Uint stride_;
  Instruction* isInside_;
  Memory memory_;
  Uint offset_;
  std::map<Word, Uint> words_;
};

Instruction* signExtended(Uint bits, Word width) {
  Builder& b = bits.builder();
  const Uint raised = bits << (32 - width);
  return b.apply(spv::OpShiftRightArithmetic, raised.value(), bits.of(32 - width).value());
}

// Lavapipe and SwiftShader multiply by the reciprocal, and invariance needs the same last bit.
Instruction* normalized(Builder& b, Instruction* value, Word bits) {
  const auto most = static_cast<float>(kNone >> (32 - bits));
  Instruction* result = b.apply(spv::OpFMul, value, floatConstant(b.module(), 1 / most));
  if (!b.module().hasCapability(spv::CapabilityFloatControls2)) {
    decorate(b.module(), result, {spv::DecorationNoContraction});
  }
  return result;
}

Instruction* fromSrgb(Builder& b, Instruction* encoded) {
  auto number = [&](float value) { return floatConstant(b.module(), value); };
  Instruction* dark = b.apply(spv::OpFDiv, encoded, number(12.92F));
  Instruction* raised = b.apply(spv::OpFAdd, encoded, number(0.055F));
  Instruction* base = b.apply(spv::OpFDiv, raised, number(1.055F));
  Instruction* light = b.glsl(GLSLstd450Pow, encoded->type(), {base, number(2.4F)});
  return b.select(b.compare(spv::OpFOrdLessThanEqual, encoded, number(0.04045F)), dark, light);
}

Instruction* decode(Element& element, const VertexFormat& format, Word component) {
  const Word width = format.fields[component].width;
  const Uint bits = element.bits(format, format.fields[component]);
  Builder& b = bits.builder();
  Instruction* real = floatType(b.module());
  auto ofUnsigned = [&] { return b.emit(spv::OpConvertUToF, real, {bits.value()}); };
  auto ofSigned = [&] { return b.emit(spv::OpConvertSToF, real, {signExtended(bits, width)}); };
  switch (format.kind) {
    case NumberKind::Unsigned: return bits.value();
    case NumberKind::Signed: return signExtended(bits, width);
    case NumberKind::Uscaled: return ofUnsigned();
    case NumberKind::Sscaled: return ofSigned();
    case NumberKind::Unorm: return normalized(b, ofUnsigned(), width);
    case NumberKind::Snorm:
      return b.glsl(GLSLstd450FMax, real,
                    {normalized(b, ofSigned(), width - 1), floatConstant(b.module(), -1)});
    case NumberKind::Srgb: {
      Instruction* encoded = normalized(b, ofUnsigned(), width);
      return component < 3 ? fromSrgb(b, encoded) : encoded;
    }
    case NumberKind::SharedExponent: {
      const Uint exponent = element.bits(format, {27, 5}) - 24;
      return b.glsl(GLSLstd450Ldexp, real,
                    {ofUnsigned(), b.bitcast(intType(b.module()), exponent.value())});
    }
    case NumberKind::Float: break;
  }
  if (width == 32) return bits.value();
  // Those of 10 and 11 bits are half floats without a sign and the last digits.
  const Uint half = width == 16 ? bits : bits << (15 - width);
  return b.extract(
      b.glsl(GLSLstd450UnpackHalf2x16, vectorType(b.module(), real, 2), {half.value()}), 0);
}

}  // namespace

VertexFetch::VertexFetch(const EntryPoint& vertex, std::span<const VertexFormat> formats) {
  Module& module = vertex.module();
  const Interface interface(vertex);
  for (const InterfaceItem& item : interface.items()) {
    if (item.isOutput || !item.read) continue;
    if (item.builtIn && placeOf(module, item)) malformed("a vertex shader reads a vertex output");
    for (const Leaf& leaf : leavesOf(module, item)) {
      for (Word word = leaf.component; word < leaf.component + leaf.words(); ++word) {
        layout_.add({leaf.key + word / 4});
        Attribute& attribute = attributes_[leaf.key + word / 4 - kFirstLocationKey];
        attribute.words = std::max(attribute.words, word % 4 + 1);
        attribute.isInteger = scalarType(leaf.type)->is(spv::OpTypeInt);
      }
    }
  }
  for (const VertexFormat& format : formats) {
    const auto found = attributes_.find(format.location);
    if (found != attributes_.end()) found->second.format = format;
  }
}

std::vector<Word> VertexFetch::locations() const {
  std::vector<Word> all;
  all.reserve(attributes_.size());
  for (const auto& [location, attribute] : attributes_) all.push_back(location);
  return all;
}

void VertexFetch::attachTo(DetachedStage& shader) {
  shader_ = &shader;
  const Memory& fetched = fetched_.emplace(shader.module(), "underpass_attributes", layout_.size());
  shader.redirect(false, [&](Builder& b, const Place& place, std::optional<Uint>) {
    return Record{fetched, {b, 0U}, layout_}.at(place);
  });
}

void VertexFetch::run(const InputAssembly& assembly, const Memory& readOnly, const Sources& sources,
                      Uint position, Uint instance) const {
  Builder& b = position.builder();
  const Uint vertex = assembly.vertexIndexAt(position);
  const Uint baseInstance = assembly[offsetof(Assembly, baseInstance)];
  Word number = 0;
  for (const auto& [location, attribute] : attributes_) {
    const auto& [words, isInteger, format] = attribute;
    Uint index = vertex;
    if (format && format->divisor) {
      index = *format->divisor == 0 ? baseInstance : baseInstance + instance / *format->divisor;
    }
    Element element(readOnly, sources(number), index);
    std::vector<Instruction*> components(4, uintConstant(b.module(), 0));
    for (Word i = 0; i < words; ++i) {
      const Word absent = i < 3 ? 0 : isInteger ? 1 : kOne;
      if (!format) {
        components[i] = element.countedWord(i, absent).value();
      } else if (format->fields[i].width == 0) {
        components[i] = uintConstant(b.module(), absent);
      } else {
        components[i] = b.bitcast(uintType(b.module()), decode(element, *format, i));
      }
    }
    fetched_->storeSlot({b, number++}, b.vector(components));
  }
  shader_->provide(b, spv::BuiltInVertexIndex, [&] { return vertex.value(); });
  shader_->provide(b, spv::BuiltInInstanceIndex, [&] { return (baseInstance + instance).value(); });
  shader_->provide(b, spv::BuiltInBaseInstance, [&] { return baseInstance.value(); });
  shader_->provide(b, spv::BuiltInBaseVertex,
                   [&] { return assembly[offsetof(Assembly, baseVertex)].value(); });
  shader_->provide(b, spv::BuiltInDrawIndex,
                   [&] { return assembly[offsetof(Assembly, drawIndex)].value(); });
  shader_->runShader(b);
}

}  // namespace underpass::passes::prepass
