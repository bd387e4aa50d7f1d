#pragma once

#include <string>

#include "examples/common/instance.h"
#include "tools/offscreen/image.h"

namespace underpass::examples {

using namespace offscreen;

// A picture that needs features which the layer can emulate.
struct Comparison {
  const char* feature;  // In words.
  Needs needs;
  const char* emulate;  // The layer's setting that forces the emulation.
  const char* rewrite;  // The layer must log a note that starts so.
  Image (*draw)(VkPhysicalDevice, uint32_t size, Route);  // A square, with four samples a pixel.
};

// A program's whole main function: draws each natively and through the layer, counts the pixels
// that differ, and writes all as one picture. A single pair lies side by side; of several, the
// native ones are the upper row.
int runComparisons(const std::vector<Comparison>& comparisons, const std::string& subject,
                   const std::string& defaultOutput, int argc, char** argv);

}  // namespace underpass::examples
