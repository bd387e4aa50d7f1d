#include "passes/distances/coverage.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "ir/constants.h"
#include "ir/error.h"
#include "ir/types.h"
#include "passes/edit/insert_code.h"

namespace underpass::passes {
namespace {

using namespace ir;

// A sample this close to a cut, in pixels, counts as lying on it. That absorbs the rounding of
// interpolation, and is finer than the 1/256 to which rasterizers snap the vertices of a cut.
constexpr float kOnTheCut = 1.0F / 2048;

// Vulkan's standard sample locations, in sixteenths of a pixel: x in the high digit, y in the low.
std::span<const uint8_t> standardLocations(Word samples) {
  static constexpr uint8_t k2[] = {0xCC, 0x44};
  static constexpr uint8_t k4[] = {0x62, 0xE6, 0x2A, 0xAE};
  static constexpr uint8_t k8[] = {0x95, 0x7B, 0xD9, 0x53, 0x3D, 0x17, 0xBF, 0xF1};
  static constexpr uint8_t k16[] = {0x99, 0x75, 0x5A, 0xC7, 0x36, 0xAD, 0xDB, 0xB3,
                                    0x6E, 0x81, 0x42, 0x2C, 0x08, 0xF4, 0xEF, 0x10};
  switch (samples) {
    case 2: return k2;
    case 4: return k4;
    case 8: return k8;
    case 16: return k16;
    default: unsupported(std::to_string(samples) + " samples have no standard locations");
  }
}

class CoverageEmitter {
 public:
  CoverageEmitter(Builder& b, const CoverageInputs& inputs)
      : b_(b), module_(b.module()), inputs_(inputs) {}

  Coverage run() {
    Instruction* culled = nullptr;
    for (size_t i = 0; i < inputs_.link.size(); ++i) {
      const std::vector<Component>& components = inputs_.link[i].components;
      Instruction* varying = nullptr;
      for (Word c = 0; c < components.size(); ++c) {
        if (!components[c].tested) continue;
        if (!varying) varying = b_.load(inputs_.varyings[i]);
        Instruction* value = b_.extract(varying, c);
        if (components[c].kind == kCull) {
          culled = either(culled, isCulled(value));
        } else {
          Instruction* scale =
              isTestedAtOwnSample(inputs_.link[i]) ? inverseWForSamples() : fragCoord(3);
          planes_.push_back(makePlane(inputs_.varyings[i], c, times(value, scale)));
        }
      }
    }
    if (inputs_.method == CoverageMethod::Centre) {
      return {either(culled, isOutside([](const Plane& plane) { return plane.value; })), nullptr};
    }

    Instruction* maskType = arrayType(module_, intType(module_), 1);
    Instruction* maskInput = builtInInput(b_, inputs_.interface, spv::BuiltInSampleMask, maskType);
    Instruction* mask = b_.bitcast(uintType(module_), b_.load(b_.element(maskInput, 0)));
    if (culled) mask = b_.select(culled, integer(0), mask);
    mask = inputs_.method == CoverageMethod::AtSample ? clipAtSamples(mask) : clipByGradient(mask);
    return {b_.compare(spv::OpIEqual, mask, integer(0)), mask};
  }

 private:
  // A clip distance divided by w, which keeps its sign and makes it linear on the screen.
  struct Plane {
    Instruction* varying;
    Word component;
    Instruction* value;
    Instruction* dx;
    Instruction* dy;
    Instruction* slack;
    Instruction* tieBreak;
  };

  Instruction* number(float value) { return floatConstant(module_, value); }
  Instruction* integer(Word value) { return uintConstant(module_, value); }
  Instruction* absolute(Instruction* x) { return b_.glsl(GLSLstd450FAbs, x->type(), {x}); }
  Instruction* times(Instruction* x, Instruction* y) { return b_.apply(spv::OpFMul, x, y); }
  Instruction* plus(Instruction* x, Instruction* y) { return b_.apply(spv::OpFAdd, x, y); }
  Instruction* either(Instruction* x, Instruction* y) {
    return x && y ? b_.apply(spv::OpLogicalOr, x, y) : (x ? x : y);
  }

  Instruction* fragCoord(Word component) {
    if (!fragCoord_) {
      Instruction* type = vectorType(module_, floatType(module_), 4);
      fragCoord_ = b_.load(builtInInput(b_, inputs_.interface, spv::BuiltInFragCoord, type));
    }
    return b_.extract(fragCoord_, component);
  }

  // For a distance that is taken at a sample. FragCoord may be taken outside the primitive, where
  // 1/w can be zero or negative.
  Instruction* inverseWForSamples() {
    Instruction* inverseW = fragCoord(3);
    if (inputs_.target.dividesSamplesByCentreW) return inverseW;
    Instruction* size = absolute(inverseW);
    return b_.glsl(GLSLstd450FMax, size->type(), {size, b_.apply(spv::OpFwidth, inverseW)});
  }

  // The flag is 0 at negative vertices and 1 at the others. It vanishes over a whole quad only if
  // every vertex is negative; on an edge between two negative ones it still has a slope.
  Instruction* isCulled(Instruction* flag) {
    Instruction* isZero = b_.compare(spv::OpFOrdEqual, flag, number(0));
    Instruction* slope = b_.apply(spv::OpFwidth, flag);
    return b_.apply(spv::OpLogicalAnd, isZero, b_.compare(spv::OpFUnordEqual, slope, number(0)));
  }

  Plane makePlane(Instruction* varying, Word component, Instruction* value) {
    Plane plane{varying, component, value};
    plane.dx = b_.apply(spv::OpDPdx, plane.value);
    plane.dy = b_.apply(spv::OpDPdy, plane.value);
    Instruction* steepnessX = absolute(plane.dx);
    Instruction* steepness = plus(steepnessX, absolute(plane.dy));
    plane.slack = times(steepness, number(kOnTheCut));
    // The rasterizer's top-left rule: a sample on the cut goes with the side to its right, or below
    // it if the cut is level. So d and -d share no sample and miss none, and a constant 0 is drawn.
    Instruction* isLevel = b_.compare(spv::OpFOrdLessThanEqual, steepnessX, plane.slack);
    plane.tieBreak = b_.select(isLevel, plane.dy, plane.dx);
    return plane;
  }

  Instruction* isOutside(const std::function<Instruction*(const Plane&)>& valueOf) {
    Instruction* outside = nullptr;
    for (const Plane& plane : planes_) {
      Instruction* value = valueOf(plane);
      Instruction* onCut = b_.compare(spv::OpFOrdLessThanEqual, absolute(value), plane.slack);
      Instruction* side = b_.select(onCut, plane.tieBreak, value);
      outside = either(outside, b_.compare(spv::OpFOrdLessThan, side, number(0)));
    }
    return outside;
  }

  Instruction* without(Instruction* mask, Instruction* bit, Instruction* condition) {
    Instruction* cleared = b_.apply(spv::OpBitwiseAnd, mask, b_.apply(spv::OpNot, bit));
    return b_.select(condition, cleared, mask);
  }

  // Visiting the mask's bits needs no sample count, and does not turn on sample shading.
  Instruction* clipAtSamples(Instruction* mask) {
    module_.addCapability(spv::CapabilityInterpolationFunction);
    Instruction* kept = b_.localVariable(mask->type());
    Instruction* unvisited = b_.localVariable(mask->type());
    b_.store(kept, mask);
    b_.store(unvisited, mask);
    Instruction* inverseW = inverseWForSamples();
    auto anyLeft = [&] {
      Instruction* left = b_.load(unvisited);
      return b_.compare(spv::OpINotEqual, left, integer(0));
    };
    b_.loopWhile(anyLeft, [&] {
      Instruction* left = b_.load(unvisited);
      // Lanes that have left the loop find -1, and lavapipe fetches their sample's position too.
      Instruction* lowest = b_.glsl(GLSLstd450FindILsb, intType(module_), {left});
      Instruction* sample =
          b_.glsl(GLSLstd450SMax, lowest->type(), {lowest, intConstant(module_, 0)});
      Instruction* bit = b_.apply(spv::OpShiftLeftLogical, integer(1), sample);
      b_.store(unvisited, b_.apply(spv::OpBitwiseXor, left, bit));

      const Instruction* lastVarying = nullptr;
      Instruction* interpolated = nullptr;
      Instruction* outside = isOutside([&](const Plane& plane) {
        if (plane.varying != lastVarying) {
          interpolated = b_.glsl(GLSLstd450InterpolateAtSample, pointeeType(plane.varying),
                                 {plane.varying, sample});
        }
        lastVarying = plane.varying;
        return times(b_.extract(interpolated, plane.component), inverseW);
      });
      b_.store(kept, without(b_.load(kept), bit, outside));
    });
    return b_.load(kept);
  }

  // Without sample shading, inputs are taken where FragCoord is.
  Instruction* clipByGradient(Instruction* mask) {
    auto withinPixel = [&](Word axis) {
      return b_.glsl(GLSLstd450Fract, floatType(module_), {fragCoord(axis)});
    };
    Instruction* x = withinPixel(0);
    Instruction* y = withinPixel(1);
    Word bit = 1;
    for (const uint8_t location : standardLocations(inputs_.samples)) {
      Instruction* toX = b_.apply(spv::OpFSub, number(static_cast<float>(location >> 4) / 16), x);
      Instruction* toY = b_.apply(spv::OpFSub, number(static_cast<float>(location & 15) / 16), y);
      Instruction* outside = isOutside([&](const Plane& plane) {
        Instruction* moved = plus(plane.value, times(plane.dx, toX));
        return plus(moved, times(plane.dy, toY));
      });
      mask = without(mask, integer(bit), outside);
      bit <<= 1;
    }
    return mask;
  }

  Builder& b_;
  Module& module_;
  const CoverageInputs& inputs_;
  Instruction* fragCoord_ = nullptr;
  std::vector<Plane> planes_;
};

}  // namespace

Coverage emitCoverage(Builder& b, const CoverageInputs& inputs) {
  return CoverageEmitter(b, inputs).run();
}

}  // namespace underpass::passes
