// Draws a cut-away planet natively and through the layer, and compares the two pictures.

#include "examples/cutaway/planet.h"

int main(int argc, char** argv) {
  using namespace underpass::examples;
  return runComparisons({kPlanet}, "a cut-away planet", "cutaway.png", argc, argv);
}
