#include "passes/streams/capture.h"

#include <array>

#include "ir/error.h"
#include "ir/types.h"

namespace underpass::passes::streams {

using namespace ir;

bool isCaptured(const EntryPoint& entry, const InterfaceItem& item) {
  if (!item.isOutput || !entry.mode(spv::ExecutionModeXfb)) return false;
  if (!item.decoration(spv::DecorationXfbBuffer)) return false;
  if (item.type->is(spv::OpTypeArray) && decoration(elementType(item.type), spv::DecorationBlock)) {
    unsupported("transform feedback from an emulated stage cannot capture an array of blocks");
  }
  return item.decoration(spv::DecorationOffset).has_value();
}

std::vector<Capture> capturesOf(const EntryPoint& entry, const Layout& layout) {
  const Interface interface(entry);
  std::array<Word, kCaptureBuffers> strides{};
  std::vector<Capture> captures;
  for (const InterfaceItem& item : interface.items()) {
    const Word binding = item.decoration(spv::DecorationXfbBuffer).value_or(0);
    const Word stream = item.decoration(spv::DecorationStream).value_or(0);
    if (binding >= kCaptureBuffers || stream >= kVertexStreams) {
      unsupported("transform feedback has only four buffers and streams");
    }
    if (const auto stride = item.decoration(spv::DecorationXfbStride)) strides[binding] = *stride;
    if (!isCaptured(entry, item)) continue;
    uint64_t offset = item.decoration(spv::DecorationOffset).value_or(0);
    for (const Leaf& leaf : leavesOf(entry.module(), item)) {
      if (scalarType(leaf.type)->literal(0) < 32) {
        unsupported("transform feedback from an emulated stage cannot capture 16-bit values");
      }
      if (wordsPerScalar(leaf.type) == 2) offset += offset % 8;
      captures.push_back({.address = offset,
                          .binding = binding,
                          .stream = stream,
                          .source = layout.wordOf({leaf.key, leaf.component}),
                          .size = leaf.words()});
      offset += uint64_t{4} * leaf.words();
    }
  }
  for (Capture& capture : captures) {
    capture.stride = strides[capture.binding];
    if (capture.address + uint64_t{4} * capture.size > capture.stride) {
      malformed("a captured output ends past its buffer's stride");
    }
  }
  return captures;
}

}  // namespace underpass::passes::streams
