#pragma once

#include <vector>

#include "passes/distances/usage.h"

// Decides, without touching any module, how distances travel from one stage to the next.
namespace underpass::passes {

// One float of a varying.
struct Component {
  enum class Form {
    Exact,     // The distance, bit for bit.
    Bounded,   // A clip distance kept within a range where interpolation cannot overflow.
    CullFlag,  // 0 where a cull distance is negative, else 1.
  };

  DistanceKind kind;
  ir::Word index;
  Form form;
  bool tested = false;  // By the fragment shader's test.

  bool operator==(const Component&) const = default;
};

struct Varying {
  ir::Word location = 0;
  std::vector<Component> components;  // One to four.
  Interpolation interpolation;
  bool invariant = false;
  std::optional<ir::Word> stream;
  std::optional<Capture> capture;

  bool operator==(const Varying&) const = default;
};

// The varyings that stand for the distances between two stages.
using Link = std::vector<Varying>;

// Where the fragment shader's test has its varyings interpolated.
enum class Test { None, InPixel, AtOwnSample };

// Under sample shading, only inputs that are decorated Sample have a known position. They are also
// the only way to reach samples that were moved.
Test chooseTest(const StageUsage& producer, const StageUsage& fragment, const RasterState& raster);

// `consumer` is null when no stage follows. With a test, the producer feeds the rasterizer and the
// link carries what that needs. Fails when the varyings do not fit.
Link planLink(const StageUsage& producer, const StageUsage* consumer, Test test,
              const Target& target);

bool isTestedAtOwnSample(const Varying& varying);
bool testsAny(const Link& link, DistanceKind kind);

// How the fragment shader finds the samples that clipping keeps.
enum class CoverageMethod {
  Centre,    // One test for the whole invocation.
  AtSample,  // Interpolates at each covered sample.
  Gradient,  // Extrapolates from the centre to the standard sample positions.
};

CoverageMethod chooseCoverageMethod(const Link& link, Primitive primitive,
                                    std::optional<ir::Word> samples, const Target& target);

}  // namespace underpass::passes
