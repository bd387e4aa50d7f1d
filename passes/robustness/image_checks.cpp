#include "passes/robustness/image_checks.h"

#include <bit>

#include "ir/effects.h"

namespace underpass::passes {
namespace {

using namespace ir;

// A view of OpTypeImage.
struct ImageType {
  const Instruction* type;

  Word dimension() const { return type->literal(1); }
  bool isArrayed() const { return type->literal(3) != 0; }
  bool isMultisampled() const { return type->literal(4) != 0; }
  bool isStorage() const { return type->literal(5) == 2; }
  bool hasLevels() const { return !isStorage() && !isMultisampled(); }
  Word axes() const { return dimension() == spv::Dim1D ? 1 : dimension() == spv::Dim3D ? 3 : 2; }
};

// What an instruction does to an image.
struct Use {
  Instruction* image = nullptr;       // Or a sampled image, or a pointer to an image.
  Instruction* coordinate = nullptr;  // Null unless it names one texel.
  Instruction* level = nullptr;
  Instruction* sample = nullptr;
  Instruction* offset = nullptr;
  bool isNonUniform = false;  // Known only for a pointer.
};

std::optional<ImageType> imageTypeOf(const Instruction* value) {
  const Instruction* type = value && value->hasType() ? value->type() : nullptr;
  if (type && type->is(spv::OpTypePointer)) type = type->value(1);
  if (type && type->is(spv::OpTypeSampledImage)) type = type->value(0);
  if (!type || !type->is(spv::OpTypeImage)) return std::nullopt;
  return ImageType{type};
}

// The operands follow the mask in the order of its bits.
void readOperands(const Instruction* it, size_t at, Use& use) {
  const Word mask = at < it->size() ? it->literal(at) : 0;
  auto operand = [&](Word bit) {
    return mask & bit ? it->value(at + 1 + std::popcount(mask & (bit - 1))) : nullptr;
  };
  use.level = operand(spv::ImageOperandsLodMask);
  use.offset = operand(mask & spv::ImageOperandsOffsetMask ? spv::ImageOperandsOffsetMask
                                                           : spv::ImageOperandsConstOffsetMask);
  use.sample = operand(spv::ImageOperandsSampleMask);
}

Use useBy(const Instruction* it) {
  Instruction* first = it->size() > 0 ? it->operand(0).value() : nullptr;
  if (!first || !first->hasType() || it->is(spv::OpCopyObject)) return {};
  if (isPointer(first)) first = withoutCopies(first);
  if (first->is(spv::OpImageTexelPointer)) {
    const bool hasSamples =
        imageTypeOf(first->value(0)) && imageTypeOf(first->value(0))->isMultisampled();
    return {first->value(0),
            first->value(1),
            nullptr,
            hasSamples ? first->value(2) : nullptr,
            nullptr,
            decoration(it->value(0), spv::DecorationNonUniform) ||
                decoration(first->value(0), spv::DecorationNonUniform)};
  }
  if (isPointer(first) || imageTypeOf(it) || it->is(spv::OpReturnValue)) return {};
  Use use{first};
  if (it->is(spv::OpImageFetch) || it->is(spv::OpImageRead) || it->is(spv::OpImageWrite) ||
      it->is(spv::OpImageSparseFetch) || it->is(spv::OpImageSparseRead)) {
    use.coordinate = it->value(1);
    readOperands(it, it->is(spv::OpImageWrite) ? 3 : 2, use);
  }
  return use;
}

// Asks the image for its size. Each query of one that may be null is guarded too, and then gives 0.
class Bounds {
 public:
  Bounds(Builder& b, const Use& use, ImageType type, Instruction* isPresent,
         std::vector<Guard>& guards)
      : b_(b), use_(use), type_(type), isPresent_(isPresent), guards_(guards), image_(use.image) {
    if (!isPointer(image_)) return;
    image_ = b.load(image_);
    if (use.isNonUniform) {
      decorate(b.module(), image_, {spv::DecorationNonUniform});
    }
  }

  Instruction* contain(Uint word) {
    b_.module().addCapability(spv::CapabilityImageQuery);
    const Word count = type_.axes() + type_.isArrayed();
    Instruction* size = nullptr;
    if (type_.hasLevels()) {
      Uint level = use_.level ? asIndex(b_, use_.level) : word.of(0);
      require(
          b_.compare(spv::OpUGreaterThanEqual, level.value(), (word >> kLeastLevelShift).value()));
      if (indexValue(level.value()) != 0U) {
        Instruction* exists = level.isBelow({b_, query(spv::OpImageQueryLevels, 1)});
        require(exists);
        level = level.orElse(exists, level.of(0));
      }
      size = query(spv::OpImageQuerySizeLod, count, level.value());
    } else {
      size = query(spv::OpImageQuerySize, count);
    }
    if (use_.sample) {
      require(asIndex(b_, use_.sample).isBelow({b_, query(spv::OpImageQuerySamples, 1)}));
    }
    const bool isCube = type_.dimension() == spv::DimCube;
    for (Word i = 0; i < (isCube ? 3 : count); ++i) {
      const Uint limit = i < count ? Uint(b_, b_.extract(size, i)) : word.of(1);
      Uint at = asIndex(b_, b_.extract(use_.coordinate, i));
      if (use_.offset && i < type_.axes()) at = at + asIndex(b_, b_.extract(use_.offset, i));
      require(at.isBelow(isCube && i == 2 ? limit * 6 : limit));
    }
    return all_;
  }

 private:
  void require(Instruction* condition) {
    all_ = all_ ? b_.apply(spv::OpLogicalAnd, all_, condition) : condition;
  }

  Instruction* query(spv::Op op, Word count, Instruction* level = nullptr) {
    Module& module = b_.module();
    Instruction* answer = b_.emit(op, vectorType(module, uintType(module), count),
                                  level ? Args{image_, level} : Args{image_});
    if (isPresent_) guards_.push_back({answer, isPresent_});
    return answer;
  }

  Builder& b_;
  const Use& use_;
  ImageType type_;
  Instruction* isPresent_;
  std::vector<Guard>& guards_;
  Instruction* image_;
  Instruction* all_ = nullptr;
};

// Zero, with a 1 in each component that has a bit in `ones`.
Instruction* texelOutside(Builder& b, const Instruction* read, Uint ones) {
  Module& module = b.module();
  const bool isSparse = read->type()->is(spv::OpTypeStruct);
  Instruction* type = isSparse ? read->type()->value(1) : read->type();
  std::vector<Instruction*> components;
  components.reserve(componentCount(type));
  for (Word i = 0; i < componentCount(type); ++i) {
    components.push_back(asNumber((ones >> i) & 1, scalarType(type)));
  }
  Instruction* texel = b.vector(components);
  if (!isSparse) return texel;
  return b.emit(spv::OpCompositeConstruct, read->type(),
                {nullConstant(module, read->type()->value(0)), texel});
}

}  // namespace

void ImageChecks::check(Instruction* it, std::vector<Guard>& guards) {
  const Use use = useBy(it);
  const std::optional<ImageType> type = imageTypeOf(use.image);
  if (!type || type->dimension() > spv::DimBuffer) return;
  const bool isBuffer = type->dimension() == spv::DimBuffer;
  const bool isRobust = !isBuffer           ? checks_.images
                        : type->isStorage() ? checks_.storageBuffers
                                            : checks_.uniformBuffers;
  const bool checksRange = isRobust && use.coordinate;
  const std::optional<Place> place =
      checksRange || hasNulls_ ? places_.find(use.image) : std::nullopt;
  if (!place) return;
  Builder b = Builder::before(places_.module(), it);
  const Uint word(b, place->word);
  Instruction* isPresent = hasNulls_ ? word.of(0).isBelow(word) : nullptr;
  if (!checksRange) return guards.push_back({it, isPresent});

  Guard guard{it, isBuffer
                      ? asIndex(b, b.extract(use.coordinate, 0)).isBelow(word >> kTexelCountShift)
                      : Bounds(b, use, *type, isPresent, guards).contain(word)};
  if (it->hasType() && !isPointer(it->value(0))) {
    guard.otherwise = texelOutside(b, it, isBuffer ? (word & 1) << 3 : word);
  }
  guards.push_back(guard);
}

}  // namespace underpass::passes
