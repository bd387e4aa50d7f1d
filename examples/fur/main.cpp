// Draws a furry creature natively and through the layer, and compares the two pictures.

#include "examples/common/comparison.h"
#include "examples/fur/creature.h"

int main(int argc, char** argv) {
  using namespace underpass::examples;
  const Needs needs = [](const VkPhysicalDeviceFeatures& has) { return has.geometryShader != 0; };
  return runComparison({.subject = "a furry creature",
                        .output = "fur.png",
                        .feature = "geometry shaders",
                        .needs = needs,
                        .emulate = "geometry_shader",
                        .rewrite = "rewrote geometry shader",
                        .draw = drawCreature},
                       argc, argv);
}
