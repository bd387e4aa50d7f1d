// Instanced draws with a divisor, on drivers that have only VK_KHR_vertex_attribute_divisor.
#pragma once

#include "tests/render/stages/studio.h"

namespace underpass::test {

constexpr const char* kDivisorExt = VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME;
constexpr const char* kDivisorKhr = VK_KHR_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME;

// The test driver's items, by their supportsNonZeroFirstInstance.
constexpr const char* kAnyFirstInstance = "divisor_ext";
constexpr const char* kZeroFirstInstance = "divisor_first_instance";
constexpr uint32_t kMaxDivisor = 65535;

Stack divisorStack(const std::string& hide);

// Binding 0 advances with each vertex, 1 by the divisor and 2 with each instance. A point's column
// is 4 * InstanceIndex + VertexIndex % 4, its row is `push.a`, and its red is binding 1's element.
Recipe dividedPoints(uint32_t divisor);
// The same with dynamic vertex input, and the command that sets it.
Recipe dynamicPoints();
void setDivisor(Studio& s, uint32_t divisor);
// Binds the three vertex buffers, and indices.
void bindDividedBuffers(Studio& s);

enum class DrawForm : uint8_t {
  Direct,
  Indexed,
  Multi,
  MultiIndexed,
  Indirect,
  IndexedIndirect,
  IndirectCount,
  IndexedIndirectCount
};
constexpr int kDrawForms = 8;

// Draws four vertices of seven instances, in the form's row. All but the first two forms make two
// draws of it.
void drawInstances(Studio& s, DrawForm form, uint32_t firstInstance);

}  // namespace underpass::test
