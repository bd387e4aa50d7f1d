// Draws a cut-away planet natively and through the layer, and compares the two pictures.

#include "examples/common/comparison.h"
#include "examples/cutaway/planet.h"

int main(int argc, char** argv) {
  using namespace underpass::examples;
  return runComparison({.subject = "a cut-away planet",
                        .output = "demo.png",
                        .feature = "clip and cull distances",
                        .needs = hasDistances,
                        .emulate = "clip_distance,cull_distance",
                        .rewrite = "rewrote",
                        .draw = drawPlanet},
                       argc, argv);
}
