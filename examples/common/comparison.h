#pragma once

#include <functional>
#include <string>

#include "examples/common/image.h"
#include "examples/common/instance.h"

namespace underpass::examples {

// A picture that needs features which the layer can emulate.
struct Comparison {
  std::string subject;  // For the help text.
  std::string output;   // The default file.
  std::string feature;  // In words.
  Needs needs;
  const char* emulate;  // The layer's setting that forces the emulation.
  std::string rewrite;  // The layer must log a note that starts so.
  std::function<Image(VkPhysicalDevice, uint32_t size)> draw;
};

// A program's whole main function: draws natively and through the layer, writes the two pictures
// side by side and counts the pixels that differ.
int runComparison(const Comparison& comparison, int argc, char** argv);

}  // namespace underpass::examples
