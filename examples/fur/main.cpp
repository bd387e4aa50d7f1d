// Draws a furry creature natively and through the layer, and compares the two pictures.

#include "examples/fur/creature.h"

int main(int argc, char** argv) {
  using namespace underpass::examples;
  return runComparisons({kCreature}, "a furry creature", "fur.png", argc, argv);
}
