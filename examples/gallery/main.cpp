// Draws a picture for each emulation, natively and through the layer, and compares them.

#include "examples/cutaway/planet.h"
#include "examples/fur/creature.h"
#include "examples/gallery/knots.h"
#include "examples/gallery/views.h"
#include "examples/terrain/island.h"

int main(int argc, char** argv) {
  using namespace underpass::examples;
  return runComparisons({kPlanet, kKnots, kCreature, kIsland, kViews}, "every emulation",
                        "demo.png", argc, argv);
}
