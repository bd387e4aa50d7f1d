#include "passes/distances/plan.h"

#include <algorithm>

#include "ir/error.h"

namespace underpass::passes {
namespace {

using ir::Word;
using Form = Component::Form;

constexpr size_t kComponentsPerLocation = 4;

class Packer {
 public:
  explicit Packer(bool sparing) : sparing_(sparing) {}

  // Transform feedback takes exactly the array's floats, so these share with nothing else.
  void addCaptured(DistanceKind kind, const DistanceArray& source, Capture capture,
                   const Interpolation& interpolation) {
    for (Word i = 0; i < source.length; ++i, capture.offset += sizeof(float)) {
      if (i % kComponentsPerLocation == 0) {
        link_.push_back({0, {}, interpolation, source.invariant, source.stream, capture});
      }
      link_.back().components.push_back({kind, i, Form::Exact});
    }
  }

  void add(Component wanted, const DistanceArray& source, const Interpolation& interpolation) {
    if (Component* existing = find(wanted, interpolation)) {
      existing->tested |= wanted.tested;
      return;
    }
    auto open = std::ranges::find_if(link_, [&](const Varying& varying) {
      return varying.components.size() < kComponentsPerLocation && !varying.capture &&
             varying.interpolation == interpolation && varying.stream == source.stream;
    });
    if (open == link_.end())
      open = link_.insert(open, {0, {}, interpolation, false, source.stream});
    open->components.push_back(wanted);
    open->invariant |= source.invariant;
  }

  Link take() { return std::move(link_); }

 private:
  Component* find(const Component& wanted, const Interpolation& interpolation) {
    for (Varying& varying : link_) {
      if (varying.interpolation != interpolation) continue;
      for (Component& component : varying.components) {
        const bool serves =
            component.form == wanted.form ||
            (sparing_ && component.form == Form::Exact && wanted.form == Form::Bounded);
        if (serves && component.kind == wanted.kind && component.index == wanted.index) {
          return &component;
        }
      }
    }
    return nullptr;
  }

  bool sparing_;  // Tests an exact value where there is one, and risks its overflow.
  Link link_;
};

Link pack(const StageUsage& producer, const StageUsage* consumer, Test test, bool sparing) {
  const bool isLast = !consumer || consumer->stage == spv::ExecutionModelFragment;
  const PerKind<DistanceArray> wanted =
      consumer ? consumer->inputs.arrays : PerKind<DistanceArray>{};
  Packer packer(sparing);
  for (const DistanceKind kind : kDistanceKinds) {
    const DistanceArray& source = producer.outputs.arrays[kind];
    if (isLast && source.capture) {
      packer.addCaptured(kind, source, *source.capture, wanted[kind].interpolation);
    }
  }
  for (const DistanceKind kind : kDistanceKinds) {
    const DistanceArray& source = producer.outputs.arrays[kind];
    // A control shader may read what its other invocations wrote.
    const bool readsBack = producer.stage == spv::ExecutionModelTessellationControl && source.read;
    const Word count = readsBack ? source.length : std::min(source.length, wanted[kind].length);
    for (Word i = 0; source.written && i < count; ++i) {
      packer.add({kind, i, Form::Exact}, source, wanted[kind].interpolation);
    }
  }
  for (const DistanceKind kind : kDistanceKinds) {
    const DistanceArray& source = producer.outputs.arrays[kind];
    for (Word i = 0; test != Test::None && i < source.length; ++i) {
      if (!(source.mayBeNegative >> i & 1)) continue;
      packer.add({kind, i, kind == kClip ? Form::Bounded : Form::CullFlag, true}, source,
                 {.sample = test == Test::AtOwnSample});
    }
  }
  return packer.take();
}

// Built-ins count against the limits, so the application has paid for its own distances already.
// Only what goes beyond them can break a limit that it kept.
void checkGrowth(const SideUsage& side, Word added, uint64_t vertices, Word limit) {
  const Word total = side.taken.components() - side.distanceCount() + added;
  if (added > side.distanceCount() && total * vertices > limit) {
    ir::unsupported("no free varying for the clip and cull distances: they bring the shader to " +
                    std::to_string(total * vertices) + " components, and the device allows " +
                    std::to_string(limit));
  }
}

Link place(Link link, const StageUsage& producer, const StageUsage* consumer,
           const Target& target) {
  const Word outputLimit = producer.stage == spv::ExecutionModelMeshEXT
                               ? target.maxMeshOutputComponents
                               : target.outputLimit(producer.stage);
  const Word inputLimit = consumer ? target.inputLimit(consumer->stage) : outputLimit;
  LocationAllocator allocator(producer.outputs.taken,
                              consumer ? consumer->inputs.taken : Occupancy{},
                              std::min(outputLimit, inputLimit));
  Word added = 0;
  for (Varying& varying : link) {
    const std::optional<Word> location = allocator.take();
    if (!location) {
      ir::unsupported("no free varying for the clip and cull distances: they need " +
                      std::to_string(link.size()) + " of the device's " +
                      std::to_string(allocator.limit()) +
                      " locations, free in this stage's outputs and the next one's inputs");
    }
    varying.location = *location;
    added += static_cast<Word>(varying.components.size());
  }
  checkGrowth(producer.outputs, added, 1, outputLimit);
  if (producer.stage == spv::ExecutionModelGeometry) {
    checkGrowth(producer.outputs, added, producer.outputVertices,
                target.maxGeometryTotalComponents);
  }
  return link;
}

}  // namespace

Test chooseTest(const StageUsage& producer, const StageUsage& fragment, const RasterState& raster) {
  if (raster.movesSamples && producer.outputs.arrays[kClip].mayBeNegative) return Test::AtOwnSample;
  const bool shadesSamples = raster.sampleShading || fragment.shadesSamples;
  return shadesSamples && raster.samples != 1U ? Test::AtOwnSample : Test::InPixel;
}

Link planLink(const StageUsage& producer, const StageUsage* consumer, Test test,
              const Target& target) {
  ir::Result<Link> roomy = ir::attempt(
      [&] { return place(pack(producer, consumer, test, false), producer, consumer, target); });
  return roomy ? *roomy : place(pack(producer, consumer, test, true), producer, consumer, target);
}

bool isTestedAtOwnSample(const Varying& varying) {
  return varying.interpolation.sample &&
         std::ranges::any_of(varying.components, &Component::tested);
}

bool testsAny(const Link& link, DistanceKind kind) {
  for (const Varying& varying : link) {
    for (const Component& component : varying.components) {
      if (component.tested && component.kind == kind) return true;
    }
  }
  return false;
}

CoverageMethod chooseCoverageMethod(const Link& link, Primitive primitive,
                                    std::optional<Word> samples, const Target& target) {
  // Points and culled primitives go or stay as a whole.
  if (samples == 1U || primitive == Primitive::Points || !testsAny(link, kClip) ||
      std::ranges::any_of(link, isTestedAtOwnSample)) {
    return CoverageMethod::Centre;
  }
  if (samples > 32U) ir::unsupported("clipping with more than 32 samples");
  // This needs no loop and no feature, and lavapipe 22.3 cannot interpolate lines at a sample.
  if (samples && *samples <= 16 && target.standardSampleLocations) return CoverageMethod::Gradient;
  if (!target.interpolateAtSample) {
    ir::unsupported(
        "clipping each sample needs sampleRateShading, or a fixed sample count with the standard "
        "sample locations");
  }
  return CoverageMethod::AtSample;
}

}  // namespace underpass::passes
