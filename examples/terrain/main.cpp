// Draws an island natively and through the layer, and compares the two pictures.

#include "examples/terrain/island.h"

int main(int argc, char** argv) {
  using namespace underpass::examples;
  return runComparisons({kIsland}, "an island", "terrain.png", argc, argv);
}
