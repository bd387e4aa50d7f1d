// The oracle: a scene must look under the layer as it does on lavapipe's own clipper.
#pragma once

#include <functional>

#include "tests/support/scene.h"
#include "tests/support/stack.h"

namespace underpass::test {

// Whether the sample at this position, in pixels, may differ.
using Excuse = std::function<bool(float x, float y)>;

// The one tolerance of the rendering tests, for colours and depths.
bool isWithinRounding(float expected, float actual);

// Empty if coverage, counts, stores and captured values are equal, and colours and depths agree
// up to the rounding of interpolation.
std::string difference(const Picture& expected, const Picture& actual, const Excuse& excuse = {});

// Fails the test on a difference, and writes the two pictures side by side as a PNG.
void expectSame(const Picture& expected, const Picture& actual, const Excuse& excuse = {});

// Draws on a stack's shared device. Fails the test if the layer warns.
Picture renderOn(const Stack& stack, const Scene& scene);

// Draws natively. Fails the test unless something is drawn, and something else with every distance
// attribute set to 1: otherwise a comparison could pass with nothing clipped.
Picture renderReference(const Scene& scene);

// Compares the stack's picture with the reference, and returns it.
Picture expectAsNative(const Scene& scene, const Stack& stack = {}, const Excuse& excuse = {});

// Compares the stack's picture of a scene with the native one of a scene that spells the result
// out, and returns it. Fails the test if that draws nothing.
Picture expectAsSpelledOut(const Scene& spelledOut, const Scene& scene, const Stack& stack);

// Whether the fragment shader has a way to drop samples: kill, demote or a sample mask.
bool canDropSamples(const ReceivedPipeline& pipeline);

// Fails the test unless the driver got exactly the draw's stages, byte for byte.
void expectUntouched(const Draw& draw, const ReceivedPipeline& pipeline);

}  // namespace underpass::test
