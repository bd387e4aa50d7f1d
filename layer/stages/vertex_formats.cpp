#include "layer/stages/vertex_formats.h"

#include <algorithm>

#include "passes/prepass/contract.h"

namespace underpass::layer::stages {
namespace {

using namespace passes::prepass;

#include "layer/stages/formats.inc"

}  // namespace

const Format* findFormat(VkFormat format) {
  const Format* found = std::ranges::find(kFormats, format, &Format::format);
  return found == std::end(kFormats) ? nullptr : found;
}

}  // namespace underpass::layer::stages
